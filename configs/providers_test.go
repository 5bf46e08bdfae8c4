package configs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
	"switchboard/presets"
	"switchboard/secrets"
)

func usedProvider(keys string) string {
	return "providers: {p: {" + keys + "}}\nagents: {a: {model: p/m}}"
}

func TestAPresetFillsInWhatTheFileLeavesOut(t *testing.T) {
	for keys, want := range map[string][3]string{
		"preset: openai, api_key: k":                        {"https://api.openai.com/v1", "responses", "max_completion_tokens"},
		"preset: openai, api_key: k, api: chat":             {"https://api.openai.com/v1", "chat", "max_completion_tokens"},
		"preset: openai, base_url: 'http://proxy/v1'":       {"http://proxy/v1", "responses", "max_completion_tokens"},
		"base_url: 'https://api.openai.com/v1', api_key: k": {"https://api.openai.com/v1", "", "max_completion_tokens"},
		"base_url: 'http://proxy/v1', api: responses":       {"http://proxy/v1", "responses", "max_tokens"},
		"preset: ollama": {"http://127.0.0.1:11434/v1", "", "max_tokens"},
		"preset: vllm, base_url: 'https://gpu.example/v1'":     {"https://gpu.example/v1", "", "max_tokens"},
		"base_url: 'https://a.example', headers: {api-key: k}": {"https://a.example", "", "max_tokens"},
	} {
		got := load(t, usedProvider(keys), nil).Providers["p"]

		assert.Equal(t, want, [3]string{got.BaseURL, got.API, got.MaxTokensField}, keys)
	}
}

func TestAKnownServiceIsRecognisedByItsAddress(t *testing.T) {
	for address, preset := range map[string]string{
		"https://API.DeepSeek.com":        "deepseek",
		"https://api.mistral.ai/v1":       "mistral",
		"https://notopenrouter.ai/v1":     "",
		"https://api.groq.com.example/v1": "",
	} {
		got := load(t, provider("base_url: '"+address+"'"), nil).Providers["p"]

		assert.Equal(t, presets.Named(preset).Dialect, got.Dialect, address)
	}
}

func TestAProviderHasHeadersAndPrices(t *testing.T) {
	got := load(t, provider(`preset: groq, headers: {X-Team: "${TEAM}"},
  prices: {meta/llama-3.3: {input: 0.5, output: 0}, big: {input: 2, cached: 0, output: 8}}`), variables{"TEAM": "shop"}).Providers["p"]

	assert.Equal(t, map[string]secrets.Secret{"X-Team": "shop"}, got.Headers)
	assert.Equal(t, map[string]configs.Price{"meta/llama-3.3": {Input: 0.5}, "big": {Input: 2, Cached: new(0.0), Output: 8}}, got.Prices)
}

func TestAProviderTakesThousandsOfCallsAtOnceUnlessCapped(t *testing.T) {
	assert.Equal(t, 10_000, load(t, provider("preset: vllm"), nil).Providers["p"].MaxConcurrent)
	assert.Equal(t, 4, load(t, provider("preset: vllm, max_concurrent: 4"), nil).Providers["p"].MaxConcurrent)
}

func TestAMistakeInAProviderIsOneProblemWithItsPlace(t *testing.T) {
	for keys, want := range map[string]string{
		"preset: opnai":                                     `1:25: unknown preset "opnai"; did you mean "openai"?`,
		"preset: [groq]":                                    `1:25: "preset" takes a single value`,
		"preset: azure, api_key: k":                         `1:13: "p" has no base_url; give the address of your own azure API`,
		"api_key: k":                                        `1:13: "p" has no base_url; give the address of the API, or a preset`,
		"preset: groq":                                      `1:13: provider "p" has no api_key`,
		"preset: vllm, max_concurrent: 0":                   `1:47: max_concurrent is out of range`,
		"preset: vllm, api: response":                       `1:36: unknown api "response"; did you mean "responses"?`,
		"preset: vllm, headers: {a b: c}":                   `1:41: "a b" is not the name of a header`,
		"preset: vllm, headers: {Host: c}":                  `1:41: the gateway sets the header "Host" itself`,
		"preset: vllm, headers: {a: b, A: c}":               `1:47: the header "A" is already here`,
		`preset: vllm, headers: {a: "hush\n"}`:              `1:44: the header "a" holds a line break`,
		"preset: vllm, prices: {m: {input: 1}}":             `1:40: "m" has no output`,
		"preset: vllm, prices: {m: {input: -1, output: 1}}": `1:51: input is out of range`,
	} {
		got := problems(t, usedProvider(keys), nil)

		require.Len(t, got, 1, keys)
		assert.Contains(t, got[0], want)
		assert.NotContains(t, got[0], "hush")
	}
}
