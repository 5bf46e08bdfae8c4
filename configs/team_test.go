package configs_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/configs"
)

const threeAgents = `
providers: {p: {base_url: "http://localhost", prices: {cheap: {input: 1, output: 2}}}}
agents:
  a: {model: p/cheap, purpose: one}
  b: {model: p/cheap, fallback_model: p/dear, purpose: two}
  s: {model: offline, purpose: three, context: summary}
`

func TestAMistakeInATeamIsOneProblem(t *testing.T) {
	hours := func(text string) string { return "teams: {t: {members: [a], escalation: {hours: {" + text + "}}}}" }
	schedule := func(keys string) string { return "schedules: {s: {team: a, message: hi, " + keys + "}}" }
	for text, want := range map[string]string{
		"teams: {t: {members: [t]}}":                                                                           `1:23: this member makes a cycle`,
		"teams: {t: {members: [s, a]}}":                                                                        "1:9: the lead has context: summary",
		"teams: {t: {members: [a, b], strategy: debate}}":                                                      "1:22: the debate strategy needs at least 3 members",
		"teams: {t: {members: [a, b], edges: [{from: a, to: s}]}}":                                             `1:52: unknown member "s"`,
		"teams: {t: {members: [a, b], edges: [{from: a, to: a}]}}":                                             "1:52: this edge leads from a member to itself",
		"teams: {t: {members: [a, b], edges: [{from: a, to: b}, {from: a, to: b}]}}":                           "1:56: an earlier edge joins the same members",
		"teams: {t: {members: [a, b], edges: [{from: a, to: b}], strategy: sequential}}":                       "1:37: only a handoff, router or coordinator team follows edges",
		"teams: {t: {members: [a], parallel: 11}}":                                                             "1:37: parallel is over the gateway's max_parallel, 10",
		"teams: {t: {members: [u], limits: {daily_spend: 5}}, u: {members: [b]}}":                              `1:49: daily_spend needs a price for the fallback_model of agent "b"`,
		"teams: {t: {members: [a, u]}, u: {members: [b]}}":                                                     `1:31: team "u" has no purpose`,
		"teams: {t: {members: [a], webhook: crm}}":                                                             `1:36: unknown webhook "crm"`,
		"teams: {t: {members: [a], escalation: {channel: c, chat: '1'}}}\nchannels: {c: {type: web, team: t}}": "1:49: on a web chat only the customer can write first",
		"teams: {t: {members: [a], escalation: {chat: '1'}}}":                                                  "1:27: the escalation has a chat and no channel",
		"teams: {t: {members: [u]}, u: {members: [a], project: acme}}":                                         `1:23: this member belongs to the project "acme"`,
		"teams: {t: {members: [a], project: '${P:-acme}'}}":                                                    `1:36: "project" is not a project's name`,
		"teams: {t: {members: [a], project: x}}\nchannels: {c: {type: web, team: t}}":                          `2:33: this team belongs to the project "x"`,
		"channels: {api: {type: web, team: a}}":                                                                `1:12: the channel ID "api" is taken`,
		"channels: {c: {type: web, team: s}}":                                                                  "1:33: an agent with context: summary never sees",
		"webhooks: {w: {url: nowhere}}":                                                                        `1:21: "url" is not a URL`,
		hours("lunes: 9-17"):                                                                                   `"lunes" names no days`,
		hours("mon: 9-5"):                                                                                      "these hours are unclear",
		hours("mon: 9-25"):                                                                                     "these hours are unclear",
		hours("mon-tue: 9-17, tue-wed: 8-12"):                                                                  "Tuesday has hours twice",
		hours("daily: closed"):                                                                                 "staff are never in",
		schedule("cron: '61 * * * *'"):                                                                         "1:45: this is not a cron schedule",
		schedule("cron: '0 0 30 2 *'"):                                                                         "that date never comes",
		schedule("cron: 'TZ=UTC'"):                                                                             "a time zone goes in the key timezone",
		schedule("cron: '@daily', deliver: {channel: c, to: '1'}"):                                             `unknown channel "c"`,
		"teams: {t1: {members: [t2]}, t2: {members: [t3]}, t3: {members: [t4]}, t4: {members: [t5]}, t5: {members: [t6]}, t6: {members: [a]}}": "1:23: teams are nested over 5 deep",
	} {
		if got := problems(t, text+threeAgents, nil); assert.Len(t, got, 1, text) {
			assert.Contains(t, got[0], want, text)
		}
	}
}

func TestOpeningHoursGiveTheNextMomentThatStaffAreIn(t *testing.T) {
	config := load(t, team(`escalation: {hours: {weekdays: "9-13, 4-8pm", Wednesday: closed, sat: [10am to noon, "22:00–02:30"]}}`), nil)
	madrid, err := time.LoadLocation("Europe/Madrid")
	require.NoError(t, err)
	opens := config.Teams["t"].Escalation.Hours.Opens(madrid)
	for now, want := range map[string]string{ // the 22nd is a Monday, and the clocks go forward on the 28th
		"22 08:59": "22 09:00", "22 12:59": "22 12:59", "22 13:00": "22 16:00", "23 20:00": "25 09:00",
		"27 12:00": "27 22:00", "28 01:59": "28 01:59", "28 04:00": "29 09:00",
	} {
		at, err := time.ParseInLocation("2006-01-02 15:04", "2027-03-"+now, madrid)
		require.NoError(t, err)
		assert.Equal(t, want, opens(at.UTC()).In(madrid).Format("02 15:04"), now)
	}
	load(t, "teams:\n  t:\n    members: [a]\n    escalation:\n      hours:\n        mon-fri: 09:00-13:30, 16:00-20:00"+oneAgent, nil)
	assert.Nil(t, load(t, team("escalation: {}"), nil).Teams["t"].Escalation.Hours.Opens(madrid))
}

func TestAScheduleRunsInItsTeamsZoneAndAtTheSameMomentEverywhere(t *testing.T) {
	config := load(t, `schedules:
  morning: {cron: "0 9 * * MON-FRI", team: t, message: hi}
  often: {cron: "@every 10m", team: a, message: hi}
`+team("timezone: Asia/Tokyo"), nil)
	friday := time.Date(2027, 3, 26, 3, 4, 5, 0, time.UTC)
	assert.Equal(t, time.Date(2027, 3, 29, 0, 0, 0, 0, time.UTC), config.Schedules["morning"].Next(friday).UTC())
	assert.Equal(t, time.Date(2027, 3, 26, 3, 10, 0, 0, time.UTC), config.Schedules["often"].Next(friday))
}

func TestAnyTextSurvivesAnExport(t *testing.T) {
	dir := t.TempDir()
	pieces := rapid.SampledFrom([]string{"a", "é b", "\n", "\n\n", " ", "\t", "#", ": ", "${X}", "$", "{", "null", "007", `"`, `\`, "\r", "\u0085", "😀", "\uFFFD", "\x00", "-", "---"})
	rapid.Check(t, func(rt *rapid.T) {
		text := "x"
		for _, piece := range rapid.SliceOf(pieces).Draw(rt, "pieces") {
			text += piece
		}
		text = rapid.SampledFrom([]string{text, text + "a\n", text[1:] + "x"}).Draw(rt, "text")
		quoted, err := json.Marshal(text)
		require.NoError(rt, err)
		document := fmt.Appendf(nil, `{"model":"offline","instructions":%s,"examples":[%[1]s]}`, quoted)
		exported := configs.Export(map[string]configs.Definition{"007": {Kind: configs.AgentKind, Document: document}})

		config, err := configs.Load(save(t, dir, "f.yaml", string(exported)), variables{}.lookup)
		require.NoError(rt, err)
		require.Equal(rt, text, config.Agents["007"].Instructions)
		require.Equal(rt, []string{text}, config.Agents["007"].Examples)
	})
}
