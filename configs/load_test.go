package configs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
	"switchboard/secrets"
	"switchboard/texts"
)

// oneAgent is the least that a file needs. Tests add it at the end, to keep their line numbers.
const oneAgent = "\nagents: {a: {model: offline}}\n"

type variables map[string]string

func (v variables) lookup(name string) (string, bool) {
	value, ok := v[name]
	return value, ok
}

func save(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func load(t *testing.T, text string, env variables) *configs.Config {
	t.Helper()
	config, err := configs.Load(save(t, t.TempDir(), "f.yaml", text), env.lookup)
	require.NoError(t, err)
	return config
}

var exampleVariables = variables{"OPENAI_API_KEY": "sk-example", "TELEGRAM_BOT_TOKEN": "12:ab"}

func saveExample(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, configs.Example()))
	return filepath.Join(dir, "switchboard.yaml")
}

func TestTheExampleLoadsWithAKeyAndAToken(t *testing.T) {
	path := saveExample(t)
	config, err := configs.Load(path, exampleVariables.lookup)
	require.NoError(t, err)

	assert.Equal(t, configs.Host{Listen: "127.0.0.1:8080", DataDir: filepath.Join(filepath.Dir(path), "data")}, config.Host)
	assert.Equal(t, configs.ModelRef("openai/gpt-4.1-mini"), config.Agents["admin"].Model)
	assert.Equal(t, []string{filepath.Join(filepath.Dir(path), "knowledge", "sales")}, config.Knowledge["sales"].Paths)
	assert.Len(t, config.Teams, 1)
	assert.Equal(t, []string{"sales", "workshop", "admin"}, config.Teams["shop"].Members)
	assert.Equal(t, 24*time.Hour, config.Teams["shop"].IdleReset)
	assert.Equal(t, map[string]configs.Channel{
		"telegram": {Type: "telegram", Team: "shop", LeadOnly: true, Telegram: &configs.Telegram{
			Token: "12:ab", APIURL: "https://api.telegram.org", Mode: "polling", Groups: "off",
		}},
		"site": {Type: "web", Team: "shop", LeadOnly: true, Web: &configs.Web{Title: "Bike shop"}},
	}, config.Channels)
}

func TestTheExampleNeedsNoKeyForTheOfflineModel(t *testing.T) {
	env := variables{"SWITCHBOARD_MODEL": "offline", "OPENAI_API_KEY": "", "TELEGRAM_BOT_TOKEN": "12:ab"}
	config, err := configs.Load(saveExample(t), env.lookup)
	require.NoError(t, err)
	assert.Equal(t, configs.Offline, config.Agents["sales"].Model)
}

func TestAChannelThatIsLeftOutNeedsNoToken(t *testing.T) {
	config, err := configs.LoadOnly(saveExample(t), variables{"OPENAI_API_KEY": "sk-example"}.lookup, "site")
	require.NoError(t, err)
	assert.Len(t, config.Channels, 1)
	assert.Contains(t, config.Channels, "site")
}

func TestDefaultsAreFilledIn(t *testing.T) {
	config := load(t, `
providers: {local: {base_url: "http://localhost:11434/v1/"}}
teams: {t: {members: [a]}}`+oneAgent, nil)

	assert.Equal(t, configs.Log{Level: "info", Format: "text"}, config.Log)
	assert.Equal(t, configs.Agent{Name: "a", Model: configs.Offline, Context: "full"}, config.Agents["a"])
	assert.Equal(t, configs.Provider{
		BaseURL: "http://localhost:11434/v1", Timeout: 45 * time.Second, MaxConcurrent: 10_000, Stream: "auto", MaxTokensField: "max_tokens",
	}, config.Providers["local"])
	assert.Equal(t, configs.Team{
		Name: "t", Strategy: "handoff", Members: []string{"a"}, DefaultAgent: "a", Timezone: "UTC", TakeoverTimeout: 2 * time.Hour, ApproveFrom: "critical", Language: "en",
		Messages: map[texts.Key]texts.Translations{}, Pass: "all", MaxStalls: 3, Predict: true,
		Interaction: configs.Interaction{Mode: "supervised", InputTimeout: 10 * time.Minute, MaxAutonomousResponses: 5},
		Limits: configs.Limits{
			MaxHops: 3, MaxTasks: 6, MaxIterations: 25, MaxTokens: 200_000, Timeout: 2 * time.Minute,
			TurnsPerMinute: 30, DailyTokens: 50_000_000, WindowChars: 24_000, ToolResultChars: 8000,
		},
	}, config.Teams["t"])
}

func TestAZeroThatIsWrittenIsKept(t *testing.T) {
	config := load(t, "agents: {a: {model: offline, temperature: 0}}\nteams: {t: {members: [a], limits: {max_hops: 0}}}", nil)
	assert.Zero(t, config.Teams["t"].Limits.MaxHops)
	assert.Equal(t, new(0.0), config.Agents["a"].Temperature)
}

func TestTheNameOfTheOutputCapFollowsTheHost(t *testing.T) {
	for settings, want := range map[string]string{
		"base_url: https://api.openai.com/v1":                               "max_completion_tokens",
		"base_url: https://shop.openai.azure.com/openai/v1":                 "max_completion_tokens",
		"base_url: https://proxy.example/api.openai.com":                    "max_tokens",
		"base_url: https://api.openai.com/v1, max_tokens_field: max_tokens": "max_tokens",
	} {
		assert.Equal(t, want, load(t, "providers: {p: {"+settings+"}}"+oneAgent, nil).Providers["p"].MaxTokensField, settings)
	}
}

func TestAServerOfOnesOwnNeedsNoKey(t *testing.T) {
	for _, url := range []string{"http://models.example/v1", "https://127.0.0.1:8443", "https://[::1]", "https://10.0.0.5", "https://vllm"} {
		config := load(t, "providers: {p: {base_url: '"+url+"'}}\nagents: {a: {model: p/m}}", nil)
		assert.Empty(t, config.Providers["p"].APIKey)
	}
}

func TestAnAgentOnItsOwnOrOnAChannelIsATeamOfOne(t *testing.T) {
	config := load(t, `
agents:
  inside: {model: offline, purpose: one}
  named: {model: offline, purpose: two, name: Named}
  alone: {model: offline}
teams: {t: {members: [inside, named]}}
channels: {site: {type: web, team: named}}`, nil)

	assert.NotContains(t, config.Teams, "inside")
	assert.Equal(t, "alone", config.Teams["alone"].DefaultAgent)
	assert.Equal(t, []string{"named"}, config.Teams["named"].Members)
	assert.Equal(t, config.Teams["t"].Limits, config.Teams["named"].Limits)
	assert.Equal(t, "Named", config.Channels["site"].Web.Title)
}

func TestAMessageIsOneTextOrOnePerLanguage(t *testing.T) {
	config := load(t, "teams: {t: {members: [a], language: pt_BR, messages: {intro: Hi, reset: {pt-BR: Pronto, no: Ferdig}}}}"+oneAgent, nil)
	assert.Equal(t, texts.Language("pt-br"), config.Teams["t"].Language)
	assert.Equal(t, map[texts.Key]texts.Translations{
		texts.Intro: {texts.Every: "Hi"},
		texts.Reset: {"pt-br": "Pronto", "no": "Ferdig"},
	}, config.Teams["t"].Messages)
}

func TestAModelsOwnNameMayHoldSlashes(t *testing.T) {
	provider, model := configs.ModelRef("router/meta/llama").Split()
	assert.Equal(t, "router", provider)
	assert.Equal(t, "meta/llama", model)
}

func TestTheHostLoadsWithoutTheOtherVariables(t *testing.T) {
	env := variables{"REDIS_URL": "redis://cache:6379/1", "SWITCHBOARD_DATA_DIR": "/srv/data", "SWITCHBOARD_ADMIN_TOKEN": "0123456789abcdef\n"}
	host, err := configs.LoadHost(saveExample(t), env.lookup)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:8080", host.Listen)
	assert.Equal(t, "/srv/data", host.DataDir)
	assert.Equal(t, secrets.Secret("redis://cache:6379/1"), host.Redis)
	assert.Equal(t, secrets.Secret("0123456789abcdef"), host.AdminToken)
}

func TestAMisspeltHostKeyDoesNotLeadToAnotherStore(t *testing.T) {
	_, err := configs.LoadHost(save(t, t.TempDir(), "f.yaml", "redsi: redis://cache"), variables{}.lookup)
	assert.ErrorContains(t, err, `f.yaml:1:1: unknown key "redsi"; did you mean "redis"?`)
}

func TestAMissingFileCanBeToldFromABadOne(t *testing.T) {
	_, err := configs.Load(filepath.Join(t.TempDir(), "none.yaml"), variables{}.lookup)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
