package markup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/channels/markup"
)

func split(markdown string, maxUnits int) (parts []string) {
	for _, part := range markup.Parse(markdown).Split(maxUnits, 100) {
		parts = append(parts, tagged(part))
	}
	return parts
}

func TestTextIsCutAtTheBestBoundaryThatFits(t *testing.T) {
	for name, want := range map[string]struct{ first, gap, second string }{
		"paragraph":             {"One two three", "\n\n", "a\nb. c d e f"},
		"line":                  {"One two three", "\n", "a. b c d e f"},
		"sentence":              {"One two three!", " ", "a b c d e f"},
		"sentence, unspaced":    {"一二三四五六七八九十一二。", "", "一二三四五六七八九十"},
		"word":                  {"One two three four", " ", "five six"},
		"word that just fits":   {"One two three fourth", " ", "five"},
		"not far too early":     {"Hi\n\nOne two three", " ", "fourteen"},
		"before a long word":    {"See", " ", "https://a.example/xy"},
		"inside a longer word":  {"abcdefghijklmnopqrst", "", "uvw"},
		"keeping an indent":     {"1. One two three", "\n", "   2. four"},
		"dropping a wide space": {"One", strings.Repeat(" ", 100), "two"},
	} {
		assert.Equal(t, []string{want.first, want.second}, split(want.first+want.gap+want.second, 20), name)
	}
}

func TestAnEmojiIsNeverCut(t *testing.T) {
	for _, emoji := range []string{"😀", "👍🏽", "👩‍👩‍👧‍👦", "🇪🇸", "1️⃣", "e\u0301"} {
		for limit := 11; limit < 35; limit++ {
			for _, part := range split(strings.Repeat(emoji, 40), limit) {
				assert.Equal(t, strings.Repeat(emoji, len(part)/len(emoji)), part)
			}
		}
	}
}

func TestSpansGoOnInTheNextPart(t *testing.T) {
	assert.Equal(t, []string{"a {b:bb {link https://a.example:cc}}", "{b:{link https://a.example:dd} ee} f"},
		split("a **bb [cc dd](https://a.example) ee** f", 8))
	assert.Equal(t, []string{"{pre go:one()}", "{pre go:\ttwo()}"}, split("```go\none()\n\ttwo()\n```", 8))
}

func TestTooManySpansStartANewPart(t *testing.T) {
	hundred := strings.TrimSpace(strings.Repeat("• {b:a}\n", 100))
	assert.Equal(t, []string{hundred, hundred, "• {b:a}"}, split(strings.Repeat("- **a**\n", 201), 4096))
}

func TestBlankInputHasNoParts(t *testing.T) {
	for _, blank := range []string{"", " \n\t\r\n", "\u00a0\u3000"} {
		assert.Empty(t, split(blank, 4096))
	}
}
