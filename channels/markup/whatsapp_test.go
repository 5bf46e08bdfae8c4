package markup_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/channels/markup"
)

func TestMarkdownBecomesWhatsAppFormatting(t *testing.T) {
	for markdown, want := range map[string]string{
		"**Open** today":                        "*Open* today",
		"*soon*, ~~never~~ and `now`":           "_soon_, ~never~ and `now`",
		"***both***":                            "_*both*_",
		"# Prices\n\n- one\n- two":              "*Prices*\n\n• one\n• two",
		"**two\nlines**":                        "*two*\n*lines*",
		"> **a**\n>\n> b":                       "> *a*\n\n> b",
		"```go\nx := 1\n  y()\n```":             "```x := 1\n  y()```",
		"> ```\n> a\n> b\n> ```":                "```a\nb```",
		"[our shop](https://shop.example)":      "our shop (https://shop.example)",
		"**bike**s":                             "bikes",
		"**26*2.1 tyres**":                      "26*2.1 tyres",
		"2*3*4, my_user_name and <b>5 < 6</b>!": "2*3*4, my_user_name and <b>5 < 6</b>!",
	} {
		assert.Equal(t, []string{want}, markup.WhatsApp(markdown), markdown)
	}
	assert.Empty(t, markup.WhatsApp(" \n"))
}

func TestWhatsAppMarkersCloseAndReopenAcrossASplit(t *testing.T) {
	messages := markup.WhatsApp("**" + strings.Repeat("😀 word ", 1000) + "end**")
	require.Len(t, messages, 3)
	for _, message := range messages {
		assert.Regexp(t, `^\*[^\s*][^*]+[^\s*]\*$`, message)
	}
}

func TestWhatsAppCountsMarkersTowardsTheLimit(t *testing.T) {
	assert.Len(t, markup.WhatsApp("**"+strings.Repeat("a", 4094)+"**"), 1)
	assert.Len(t, markup.WhatsApp("**"+strings.Repeat("a", 4095)+"**"), 2)
}

func TestWhatsAppMessagesFitAndHoldEveryCharacter(t *testing.T) {
	visible := func(r rune) bool { return !unicode.IsSpace(r) }
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Repeat(markdown.Draw(t, "markdown"), rapid.SampledFrom([]int{1, 1, 1, 40}).Draw(t, "repeats"))
		messages := markup.WhatsApp(input)
		for _, message := range messages {
			require.NotEmpty(t, strings.TrimSpace(message))
			require.LessOrEqual(t, markup.Units(message), markup.WhatsAppUnits)
		}
		owed := only(visible, markup.Parse(input).SpellOut(func(string) bool { return true }).Plain)
		for _, r := range only(visible, strings.Join(messages, "")) {
			if len(owed) > 0 && r == owed[0] {
				owed = owed[1:]
			} else if !strings.ContainsRune("*_~`>", r) {
				t.Fatalf("%q is neither the next character nor a marker", r)
			}
		}
		require.Empty(t, string(owed))
	})
}
