package configs_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"switchboard/configs"
)

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestAFileLoadsTheSameHoweverItIsSaved(t *testing.T) {
	path := saveExample(t)
	want, err := configs.Load(path, exampleVariables.lookup)
	require.NoError(t, err)
	raw, err := os.ReadFile(path)
	require.NoError(t, err)
	var document any
	require.NoError(t, yaml.Unmarshal(raw, &document))
	asJSON := func(indent string) string {
		encoded, err := json.MarshalIndent(document, "", indent)
		require.NoError(t, err)
		return string(encoded)
	}

	text := string(raw)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, saved := range map[string]string{
		"with a BOM":               "\uFEFF" + text,
		"with CRLF":                crlf,
		"as UTF-16 LE":             utf16(t, unicode.LittleEndian, crlf),
		"as UTF-16 BE":             utf16(t, unicode.BigEndian, crlf),
		"with tabs on blank lines": strings.ReplaceAll(text, "\n\n", "\n\t\n"),
		"with no last line break":  strings.TrimSpace(text),
		"between document marks":   "%YAML 1.2\n---\n" + text + "...\n",
		"as JSON":                  asJSON("  "),
		"as JSON with tabs":        asJSON("\t"),
	} {
		got, err := configs.Load(save(t, filepath.Dir(path), "saved.yaml", saved), exampleVariables.lookup)
		require.NoError(t, err, name)
		assert.EqualExportedValues(t, want, got, name)
	}
}

func TestATextIsKeptAsWritten(t *testing.T) {
	for _, text := range []string{"007", "0x1F", "1.10", "1e3", "+34600", "123456789012345678901234567890", "no", "off", "True", "2027-01-02", "ventas_日本"} {
		config := load(t, strings.ReplaceAll("agents:\n  ID:\n    model: offline\n    purpose: ID\nteams: {t: {members: [ID]}}", "ID", text), nil)
		assert.Equal(t, text, config.Agents[text].Purpose)
		assert.Equal(t, text, config.Teams["t"].DefaultAgent)
	}
}

func TestAnUnquotedTokenIsKeptWhole(t *testing.T) {
	for _, text := range []string{channel("type: telegram, token: 0012:34"), "channels:\n  c:\n    type: telegram\n    team: a\n    token: 0012:34" + oneAgent} {
		assert.Equal(t, "0012:34", string(load(t, text, nil).Channels["c"].Telegram.Token))
	}
}

func TestABlockOfTextKeepsItsTabs(t *testing.T) {
	config := load(t, "agents:\n  a:\n    model:\toffline\t# why\n    instructions: | # how\n      bike\tprice\n", nil)
	assert.Equal(t, "bike\tprice\n", config.Agents["a"].Instructions)
}

func TestANumberIsDecimalHoweverItIsWritten(t *testing.T) {
	for _, text := range []string{"1000000", "1_000_000", "01000000", `"1000000"`} {
		assert.Equal(t, 1_000_000, load(t, team("limits: {turns_per_minute: "+text+"}"), nil).Teams["t"].Limits.TurnsPerMinute, text)
	}
}

func TestEmptySectionsAreAsIfAbsent(t *testing.T) {
	got := load(t, "listen:\nlog:\nproviders: {}\nknowledge: ~\nchannels:\nteams:\n  t:\n    members: [a]\n    limits:\n    messages:"+oneAgent, nil)
	want := load(t, "teams: {t: {members: [a]}}"+oneAgent, nil)
	want.DataDir = got.DataDir
	assert.EqualExportedValues(t, want, got)
}

func TestAKeyOfItsOwnWinsOverAMergedOne(t *testing.T) {
	config := load(t, `
x-first: &first {model: offline, name: First, purpose: shared}
x-second: &second {name: Second, instructions: &text Be brief}
agents:
  a:
    purpose: own
    <<: [*first, *second]
  b: {<<: *first, instructions: *text}`, nil)

	assert.Equal(t, configs.Agent{Context: "full", Name: "First", Purpose: "own", Instructions: "Be brief", Model: configs.Offline}, config.Agents["a"])
	assert.Equal(t, configs.Agent{Context: "full", Name: "First", Purpose: "shared", Instructions: "Be brief", Model: configs.Offline}, config.Agents["b"])
}

func TestAnyTextSurvivesJSONAndAVariable(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		text := "x" + strings.ReplaceAll(rapid.String().Draw(rt, "text"), "\uFFFD", "")
		written, err := json.Marshal(strings.ReplaceAll(text, "${", "$${"))
		require.NoError(rt, err)
		path := save(t, dir, "f.yaml", agent("purpose: "+string(written)+", instructions: '${TEXT}'"))

		config, err := configs.Load(path, variables{"TEXT": text}.lookup)
		require.NoError(rt, err)
		assert.Equal(rt, text, config.Agents["a"].Purpose)
		assert.Equal(rt, text, config.Agents["a"].Instructions)
	})
}
