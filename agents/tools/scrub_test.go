package tools_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents/tools"
	"switchboard/secrets"
)

func TestSecretsAreMaskedInTheFormsThatServersEcho(t *testing.T) {
	scrubber := tools.NewScrubber("https://h/x?api_key=a%2Bb%2Fc&t=Zq81kd02Lp", tools.Values{
		"Authorization": "Bearer letmein", "X-Shop": "own&secret/1", "DATABASE": "postgres://app:hunter@db/shop",
	})
	for _, echo := range []string{"a%2Bb%2Fc", "a+b/c", "Zq81kd02Lp", "letmein", "Bearer letmein", "hunter",
		"own&secret/1", `own\u0026secret/1`, `own&secret\/1`, "own&amp;secret/1", "own%26secret%2F1"} {
		assert.Equal(t, "<[secret]>", scrubber.Text("<"+echo+">"), echo)
	}
}

func TestOrdinarySettingsStayInResults(t *testing.T) {
	scrubber := tools.NewScrubber("https://h/x?status=confirmed&v=2026-01-01&limit=10&keyword=bike&token=", tools.Values{
		"Accept": "application/json", "BASE": "https://shop.example/api/v1", "DOCS": "/srv/shop/docs",
	})
	const text = "confirmed 2026-01-01 10 bike token application/json https://shop.example/api/v1/a /srv/shop/docs/b"
	assert.Equal(t, text, scrubber.Text(text))
}

func FuzzASecretInAnyTextIsMasked(f *testing.F) {
	f.Add("a+b/c&d", "before ", " after")
	f.Add("abab", "ab", "ab")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		if len(secret) < 4 || strings.ContainsAny(secret, "[]*") || strings.Contains(secrets.Secret(secret).String(), secret) {
			return // too short to be masked, or a part of the mask
		}
		scrubber := tools.NewScrubber("", tools.Values{"Token": secrets.Secret(secret)})
		assert.NotContains(t, scrubber.Text(before+secret+after), secret)
		assert.NotContains(t, string(scrubber.File([]byte(before+secret+after))), secret)
	})
}
