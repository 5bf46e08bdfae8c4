package configs_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
)

// problems is the lines of the error, without the file's name.
func problems(t *testing.T, text string, env variables) []string {
	t.Helper()
	path := save(t, t.TempDir(), "f.yaml", text)
	_, err := configs.Load(path, env.lookup)
	require.Error(t, err)
	lines := strings.Split(strings.TrimPrefix(err.Error(), "read the configuration: "), "\n")
	for i, line := range lines {
		require.True(t, strings.HasPrefix(line, path+":"), line)
		lines[i] = strings.ReplaceAll(strings.TrimPrefix(line, path+":"), filepath.Dir(path), "DIR")
	}
	return lines
}

func team(keys string) string     { return "teams: {t: {members: [a], " + keys + "}}" + oneAgent }
func agent(keys string) string    { return "agents: {a: {model: offline, " + keys + "}}" }
func channel(keys string) string  { return "channels: {c: {team: a, " + keys + "}}" + oneAgent }
func provider(keys string) string { return "providers: {p: {" + keys + "}}" + oneAgent }

func TestOneMistakeIsOneProblemWithItsPlaceAndItsFix(t *testing.T) {
	env := variables{"EMPTY": "", "WORD": "many"}
	for _, c := range []struct{ text, want string }{
		// Syntax.
		{"log:\n\tlevel: info", "2:1: YAML does not allow a tab here; indent with spaces"},
		{"data_dir: \"a\tb\"\nlog:", "1:11: there is a tab inside this value; write a space"},
		{"data_dir: a\tb\nlog:", "1:11: there is a tab inside this value"},
		{"data_dir: 'open\nlog:", "1:11: this quote is never closed"},
		{`data_dir: "C:\Users"`, "1:14: a backslash inside double quotes starts an escape"},
		{"data_dir: note: this", "1:11: this value runs into a colon; put it in quotes"},
		{"data_dir: @shop", "1:11: a value cannot start with this character"},
		{"data_dir: > shop\n", "1:11: text follows | or >"},
		{"data_dir:shop\nlog:", `1:1: this line is not "key: value"`},
		{"log:\n  level: info\n format: json", "3:2: this does not fit with what comes before it"},
		{"log: {level: info", "1:6: keys in { } lack a comma or a brace"},
		{"log: [info", "1:6: a list in [ ] lacks a comma or a bracket"},
		{"log: {level: ${LEVEL}}", `1:14: a variable inside { } or [ ] needs quotes; put the whole value in them, as in "${NAME}"`},
		{"log:\n---\nlog:", "3:1: a second document starts here"},
		{"- a", `1:1: the file is not made of "key: value" lines`},
		{"log:\n# caf\xe9", "2:6: this is not UTF-8 text; save the file as UTF-8"},
		{"redis: !secret url" + oneAgent, "1:8: a value that starts with ! is a YAML tag"},
		{"log: &a {<<: *a}" + oneAgent, "1:14: this alias has no anchor above it"},
		{"log: {<<: info}" + oneAgent, "1:11: << merges only keys"},

		// Keys.
		{"", "1:1: the file has no agents; add at least one agent"},
		{"agnets: {a: {model: offline}}\nteams: {t: {members: [a]}}", `1:1: unknown key "agnets"; did you mean "agents"?`},
		{"agents: {a: {moddel: offline}}", `1:14: unknown key "moddel"; did you mean "model"?`},
		{"log: {colour: red}" + oneAgent, `1:7: unknown key "colour"; use one of: `},
		{"log: {sk-1a2b3c}" + oneAgent, "1:7: unknown key [not shown]"},
		{"# a\r\n# b\r\nlog:\r\nlog:" + oneAgent, `4:1: the key "log" is already on line 3; keep one of them`},
		{"agents:\n  a:\n", `2:3: "a" has no model; name one as provider/model`},
		{"agents: {the shop: {model: offline}}", `1:10: "the shop" is not a valid ID`},
		{"agents: {a/b: {model: offline}}", `1:10: "a/b" is not a valid ID`},
		{"agents: {..: {model: offline}}", `1:10: ".." is not a valid ID`},

		// Values.
		{"agents: [a]\nteams: {t: {members: [a]}}", `1:9: "agents" takes a block of keys, not a list`},
		{"agents: {a: offline}", `1:13: "a" takes a block of keys, not a single value`},
		{"teams: {t: {members: a}}" + oneAgent, `1:22: "members" takes a list, not a single value; write it as [first, second]`},
		{agent("name: {b: c}"), `1:36: "name" takes a single value, not a block of keys`},
		{agent("temperature: '0,7'"), "1:43: temperature is not a number; write it with a point"},
		{agent("temperature: NaN"), "1:43: temperature is out of range; use 0 to 2"},
		{team("idle_reset: 30"), "1:39: idle_reset is not a duration; write a number and a unit"},
		{team("limits: {max_hops: 1.5}"), "1:46: max_hops is not a whole number"},
		{team("limits: {max_hops: '${WORD}'}"), "1:46: max_hops is not a whole number (from ${WORD})"},
		{team("limits: {max_hops: -1}"), "1:46: max_hops is out of range; use 0 to 100"},
		{team("limits: {max_tokens: 0}"), "1:48: max_tokens is out of range"},
		{team("limits: {max_tokens: 99999999999999999999}"), "1:48: max_tokens is out of range"},
		{channel("type: web, debounce: 2m"), "1:46: debounce is out of range; use 0s to 1m"},
		{"listen: 8080" + oneAgent, `1:9: "listen" is not an address to listen on; write host:port`},
		{"listen: localhost:80800" + oneAgent, `1:9: "listen" is not an address`},
		{"redis: localhost:6379" + oneAgent, `1:8: "redis" is not a Redis URL`},
		{provider("base_url: api.example/v1"), `1:27: "base_url" is not the URL of an API`},
		{provider("base_url: 'http://a', api_key: two words"), `1:48: "api_key" is not a credential`},
		{"agents: {a: {model: gpt}}", `1:21: "model" is not a model; write provider/model`},
		{channel("type: telegram, token: abc"), `1:48: "token" is not a Telegram bot token`},
		{channel("type: web, token: a/b"), `1:43: "token" is not fit for a web address`},
		{team("language: Spanish"), `1:37: "language" is not a language tag`},
		{team("messages: {intro: {es: a, ES: b}}"), `1:53: the key "ES" is already here in another spelling`},
		{"data_dir: ${NOWHERE}" + oneAgent, "1:11: the variable NOWHERE is not set; set it in the environment"},
		{"data_dir: ${A:-${WORD}}" + oneAgent, "1:11: a ${ starts no variable"},
		{"data_dir: ${oops" + oneAgent, "1:11: a ${ starts no variable"},

		// Names.
		{"agents: {sales: {model: offline}}\nteams: {t: {members: [slaes], default_agent: sales}}", `2:23: unknown member "slaes"; did you mean "sales"?`},
		{"teams: {t: {members: [a, a]}}\n" + agent("purpose: p"), `1:26: member "a" is listed twice`},
		{"teams: {t: {members: ['']}}" + oneAgent, `1:23: an item of "members" is empty`},
		{"teams: {t: {members: []}}" + oneAgent, `1:22: "t" has no members`},
		{"teams: {a: {members: [a]}}" + oneAgent, `1:9: "a" is also the ID of the agent on line 2`},
		{team("default_agent: aa"), `1:42: unknown default agent "aa"; did you mean "a"?`},
		{"teams: {t: {members: [a], default_agent: b}}\nagents: {a: &a {model: offline}, b: *a}", `1:42: the default agent "b" is not in this team`},
		{team("strategy: handof"), `1:37: unknown strategy "handof"; did you mean "handoff"?`},
		{team("timezone: Madrid"), `1:37: unknown time zone "Madrid"; did you mean "Europe/Madrid"?`},
		{team("timezone: America/New York"), `1:37: unknown time zone "America/New York"; did you mean "America/New_York"?`},
		{team("timezone: Local"), `1:37: unknown time zone "Local"`},
		{team("messages: {falback: a}"), `1:38: unknown message "falback"; did you mean "fallback"?`},
		{agent("knowledge: [prices]"), `1:42: unknown knowledge "prices"; none is defined`},
		{"providers: {openai: {base_url: 'http://a'}}\nagents: {a: {model: opnai/m}}", `2:21: unknown provider "opnai"; did you mean "openai"?`},
		{channel("type: telegarm, token: '1:a'"), `1:31: unknown type "telegarm"; did you mean "telegram"?`},
		{channel("token: '1:a'"), `1:12: "c" has no type; use one of: telegram, web`},
		{channel("type: web, api_url: 'http://a'"), `1:36: unknown key "api_url"`},
		{"channels: {c: {type: web, team: aa}}" + oneAgent, `1:33: unknown team "aa"; did you mean "a"?`},

		// What a team needs in order to work.
		{"agents:\n  a: {model: offline, purpose: p}\n  b: {model: offline}\nteams: {t: {members: [a, b]}, u: {members: [b, a]}}", `3:3: agent "b" has no purpose`},
		{
			"agents:\n  a: {model: offline, purpose: Sells bikes}\n  b: {model: offline, purpose: sells  bikes}\nteams: {t: {members: [a, b]}}",
			`3:32: agent "b" has the same purpose as its teammate "a"`,
		},
		{"providers: {p: {base_url: 'https://a.example'}}\n" + agent("fallback_model: p/m"), `1:13: provider "p" has no api_key`},
		{"providers: {p: {base_url: 'https://a.example', api_key: '${EMPTY}'}}\nagents: {a: {model: p/m}}", `1:57: provider "p" has no api_key (from ${EMPTY})`},
		{"providers: {p: {base_url: 'https://a.example', api_key: '${KEY}'}}\nagents: {a: {model: p/m}}", "1:57: the variable KEY is not set"},
		{"knowledge: {k: {paths: [prices]}}" + oneAgent, "1:25: this file or folder does not exist; create it, or correct the path, which starts from DIR"},
		{"knowledge: {k: {paths: [f.yaml/a]}}" + oneAgent, "1:25: this path cannot be read: not a directory"},
		{channel("type: telegram, token: '${EMPTY}'"), `1:48: "c" has no token (from ${EMPTY}); give the bot's token`},
		{"channels:\n  c: &c {type: telegram, team: a, token: '1:a'}\n  d: {<<: *c, token: '1:a'}" + oneAgent, `3:22: channel "d" has the same token as "c"`},
	} {
		t.Run(c.want, func(t *testing.T) {
			got := problems(t, c.text, env)
			require.Len(t, got, 1)
			assert.True(t, strings.HasPrefix(got[0], c.want), got[0])
		})
	}
}

func TestEveryProblemIsListedInFileOrder(t *testing.T) {
	got := problems(t, `channels:
  site: {type: web, team: shpo}
teams:
  shop: {members: [a], idle_reset: 5}
agents:
  a: {model: offline, naem: A}
redis: ${REDIS}`, variables{"SWITCHBOARD_ADMIN_TOKEN": "short"})

	assert.Equal(t, []string{
		" SWITCHBOARD_ADMIN_TOKEN has fewer than 16 characters; set a longer one, or unset it and the gateway makes one",
		`2:27: unknown team "shpo"; did you mean "shop"?`,
		"4:36: idle_reset is not a duration; write a number and a unit (ms, s, m or h), such as 30s or 24h",
		`6:23: unknown key "naem"; did you mean "name"?`,
		"7:8: the variable REDIS is not set; set it in the environment, or in a .env file beside this one",
	}, got)
}

func TestNoProblemShowsASecret(t *testing.T) {
	env := variables{"KEY": "hushhush", "SWITCHBOARD_ADMIN_TOKEN": "hushhush"}
	for _, text := range []string{
		provider("api_key:sk-hushhush"),
		provider("api_key: 'sk-hushhush"),
		provider("api_key: *hushhush"),
		provider("api_key: !hushhush x"),
		provider("api_key: [hushhush]"),
		provider("api_key: hushhush, api_key: hushhush"),
		provider("api_key: '${KEY:=hushhush}'"),
		provider("base_url: 'https://me:hushhush@a.example'"),
		provider("sk-hushhush1a2b"),
		"providers: {p: hushhush}",
		"providers: {api_key:hushhush}",
		"redis: |hushhush\n",
		"redis: redis://me:hushhush%@cache",
		"redis: hushhush\n\tlog:",
		channel("type: telegram, token: hushhush"),
		channel("type: '${KEY}'"),
		"channels: {c: {type: web, team: '12:hushhush'}}",
		"agents: {a: {model: '${KEY}/m', knowledge: ['${KEY}'], temperature: '${KEY}'}}",
		"knowledge: {k: {paths: ['${KEY}', 'f.yaml/${KEY}']}}",
	} {
		assert.NotContains(t, strings.Join(problems(t, text, env), "\n"), "hush", text)
	}
}

func TestAFileBeyondALimitIsRefused(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("x-0: &a0 [a, a]\n")
	for i := range 200 {
		fmt.Fprintf(&bomb, "x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("# padding\n", 110_000), "the file is over 1 MiB"},
		{"[" + strings.Repeat("a,", 20_000) + "]", "over 30000 keys, values and marks"},
		{strings.Repeat("[", 20_000), "nested over 32 levels"},
		{strings.Repeat("- ", 20_000), "nested over 32 levels"},
		{strings.Repeat("k", 100_000) + ": a", "this key is over 200 bytes"},
		{bomb.String(), "aliases make the file larger than 8 MiB"},
		{"x-a: &a " + strings.Repeat("a", 500_000) + "\nx-b: [" + strings.Repeat("*a,", 100) + "]", "aliases make the file larger"},
	} {
		got := problems(t, c.text, nil)
		require.Len(t, got, 1)
		assert.Contains(t, got[0], c.want)
	}
}

func TestTheListOfProblemsIsBounded(t *testing.T) {
	got := problems(t, "teams: {t: {members: ["+strings.Repeat("nobody,", 5000)+"]}}"+oneAgent, nil)
	require.Len(t, got, 101)
	assert.Contains(t, got[100], "stopped at 100 problems")
}
