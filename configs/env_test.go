package configs_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"switchboard/configs"
)

func TestVariablesExpandInsideAValue(t *testing.T) {
	env := variables{"A": "one", "EMPTY": "", "YAML": "x\nlisten: [${A}] # *y"}
	for written, want := range map[string]string{
		"${A} and ${A}":        "one and one",
		"${A:-two}":            "one",
		"${UNSET:-http://a:1}": "http://a:1",
		"${EMPTY:-two}":        "two",
		"a${EMPTY}${UNSET:-}b": "ab",
		"$${A}":                "${A}",
		"$5, $$ or $A":         "$5, $$ or $A",
		"${YAML}":              env["YAML"],
		"fine # ${UNSET}":      "fine",
	} {
		config := load(t, "agents:\n  a:\n    model: offline\n    purpose: "+written, env)
		assert.Equal(t, want, config.Agents["a"].Purpose, written)
	}
}

func TestVariablesGiveNumbersAndDurations(t *testing.T) {
	config := load(t, team(`limits: {max_hops: "${HOPS}", timeout: "${WAIT:-90}s", max_iterations: "${UNSET:-}"}`), variables{"HOPS": "0"})
	limits := config.Teams["t"].Limits
	assert.Zero(t, limits.MaxHops)
	assert.Equal(t, 90*time.Second, limits.Timeout)
	assert.Equal(t, 25, limits.MaxIterations)
}

func TestTheProcessWinsOverTheDotenvFile(t *testing.T) {
	t.Setenv("CONFIGS_BOTH", "process")
	const text = "CONFIGS_SAVED='a$B'\r\n# a comment\r\nexport CONFIGS_BOTH=file"
	for _, saved := range []string{text, "\uFEFF" + text, utf16(t, unicode.LittleEndian, text)} {
		dir := t.TempDir()
		save(t, dir, ".env", saved)
		env, err := configs.Environment(filepath.Join(dir, "f.yaml"))
		require.NoError(t, err)

		for name, want := range map[string]string{"CONFIGS_SAVED": "a$B", "CONFIGS_BOTH": "process", "CONFIGS_NEITHER": ""} {
			value, set := env(name)
			assert.Equal(t, want, value)
			assert.Equal(t, want != "", set)
		}
	}
}

func TestTheDotenvFileIsOptional(t *testing.T) {
	t.Setenv("CONFIGS_SET", "process")
	env, err := configs.Environment(filepath.Join(t.TempDir(), "f.yaml"))
	require.NoError(t, err)
	value, _ := env("CONFIGS_SET")
	assert.Equal(t, "process", value)
}

func TestABadDotenvLineIsNamedButNotShown(t *testing.T) {
	for _, line := range []string{`KEY="hushhush`, "sk-hushhush\nB=hushhush", "hushhush"} {
		dir := t.TempDir()
		path := save(t, dir, ".env", "A=hushhush\n\n"+line)
		_, err := configs.Environment(filepath.Join(dir, "f.yaml"))
		assert.EqualError(t, err, path+":3: this line sets no variable; write NAME=value, and close any quote")
	}
}

func TestVariablesCannotFillMemory(t *testing.T) {
	dir := t.TempDir()
	_, err := configs.Load(save(t, dir, "f.yaml", agent("purpose: '"+strings.Repeat("${A}", 1000)+"'")), variables{"A": strings.Repeat("x", 1<<20)}.lookup)
	assert.ErrorContains(t, err, "variables add more than 8 MiB")

	save(t, dir, ".env", "A=x\n"+strings.Repeat("B=$A${A}\nexport A=\"$B\n$B\"\n", 12))
	_, err = configs.Environment(filepath.Join(dir, "f.yaml"))
	assert.ErrorContains(t, err, "repeat each other to more than 8 MiB")
}
