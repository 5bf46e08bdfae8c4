package texts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/texts"
)

func TestEveryTextIsShippedInEnglishAndSpanish(t *testing.T) {
	for _, key := range texts.Keys() {
		english, spanish := texts.Catalogue{}.Text(key, "en"), texts.Catalogue{}.Text(key, "es")
		assert.NotEmpty(t, english, key)
		assert.NotEqual(t, english, spanish, key)
	}
}

func TestTheCustomersLanguageComesBeforeTheTeams(t *testing.T) {
	team := texts.Catalogue{Language: "es", Overrides: map[texts.Key]texts.Translations{
		texts.Intro:    {"de": "Hallo", "pt-br": "Oi"},
		texts.Fallback: {texts.Every: "Call us", "de": "Ruf an"},
	}}
	for _, c := range []struct {
		key            texts.Key
		customer, want string
	}{
		{texts.Intro, "en-GB", "Hello! How can we help you today?"},
		{texts.Intro, "", "¡Hola! ¿En qué podemos ayudarte hoy?"},
		{texts.Intro, "fr", "¡Hola! ¿En qué podemos ayudarte hoy?"},
		{texts.Intro, "de-AT", "Hallo"},
		{texts.Intro, "pt_BR", "Oi"},
		{texts.Fallback, "en", "Call us"},
		{texts.Fallback, "de", "Ruf an"},
	} {
		assert.Equal(t, c.want, team.Text(c.key, c.customer), "%s for %q", c.key, c.customer)
	}
}
