package configs_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/configs"
)

func FuzzAnyFileLoadsOrIsRefusedByName(f *testing.F) {
	f.Add(team("limits: {max_hops: 1}, messages: {intro: {es: a}}"))
	f.Add("x-a: &a {model: p/m, knowledge: [k]}\nagents:\n  a: *a\n  b:\n    <<: [*a]\n    ? name\n    : !!str |\n      ${A:-b}\n")
	f.Add(channel("type: telegram, token: '1:a'"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		config, err := configs.Load(save(t, dir, "f.yaml", text), variables{}.lookup)
		if err != nil {
			require.ErrorContains(t, err, "f.yaml:")
			return
		}
		require.NotEmpty(t, config.Teams)
		for _, team := range config.Teams {
			require.Contains(t, team.Members, team.DefaultAgent)
		}
	})
}

func FuzzAnExportLoadsAsItsFileDid(f *testing.F) {
	f.Add(team("limits: {max_hops: 1, timeout: 90s}, messages: {intro: {es: 'no'}}, escalation: {hours: {mon-fri: 9-17}}"))
	f.Add("x-a: &a {model: offline, purpose: '007'}\nagents:\n  a: *a\n  b:\n    <<: *a\n    instructions: |\n      ${A:-b} $${C}\n\n      end\n")
	f.Add("tools: {t: {type: http, description: d, method: POST, url: 'http://a.example/{id}', parameters: {properties: {id: {enum: [1, '1', null]}}}}}" + oneAgent)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		config, err := configs.Load(save(t, dir, "f.yaml", text), variables{}.lookup)
		if err != nil {
			return
		}
		exported := string(config.Export(config.Definitions()))
		again, err := configs.Load(save(t, dir, "f.yaml", exported), variables{}.lookup)
		require.NoError(t, err, exported)
		require.EqualExportedValues(t, config, again, exported)
	})
}

func FuzzADotenvFileIsReadOrRefusedWithoutBeingQuoted(f *testing.F) {
	for _, seed := range []string{"A=1\nexport B=\"$A\n${A}\" # c", "A='open", "no value", "A: $(b)\r\n", "=", "A= #"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		save(t, dir, ".env", text+"\nTOKEN=a-secret")
		if _, err := configs.Environment(filepath.Join(dir, "f.yaml")); err != nil {
			require.ErrorContains(t, err, dir+string(os.PathSeparator)+".env")
			require.NotContains(t, err.Error(), "a-secret")
		}
	})
}

func FuzzHoursThatLoadOpenWithinAWeek(f *testing.F) {
	f.Add("mon-fri", "9-13, 16:00-20:30", uint32(0))
	f.Add("sat to mon and wed", "22:00–02:00", uint32(1806192000)) // the night on which Madrid's clocks go forward
	f.Add("daily", "noon-midnight; 2-5am", uint32(1824940800))
	f.Add("weekends", "24h", uint32(1799000000))
	dir := f.TempDir()
	madrid, err := time.LoadLocation("Europe/Madrid")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, days, shifts string, unix uint32) {
		text := team("escalation: {hours: {" + strconv.Quote(days) + ": " + strconv.Quote(shifts) + "}}")
		config, err := configs.Load(save(t, dir, "f.yaml", text), variables{}.lookup)
		if err != nil || strings.Contains(text, "${") || len(config.Teams["t"].Escalation.Hours) == 0 {
			return
		}
		opens, now := config.Teams["t"].Escalation.Hours.Opens(madrid), time.Unix(int64(unix), 0)
		next := opens(now)
		require.WithinRange(t, next, now, now.Add(8*24*time.Hour))
		require.True(t, opens(next).Equal(next), "staff are not in at %s", next)
	})
}
