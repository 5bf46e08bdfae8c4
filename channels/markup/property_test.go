package markup_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/channels/markup"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.checks", "1000")
	m.Run()
}

// Greek letters stand for the model's words: no syntax, URL or language name that is generated here holds one.
var fragments = []string{
	"α", "βγ", "δ ", " ε", "ζ. ", "7", "go", "😀", "👩‍👩‍👧", "。", "\xff", "\x00", "\u00a0", " ", "  ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "\r",
	"*", "**", " *", " **", "* ", "_", "__", "~", "~~", " ~~", "`", "```", "\n```\n", "\\", "# ", "> ", "- ", "+ ", "1. ", "2027) ", "---", "===",
	"[", "]", "![", "(", ")", "](", "]: ", "](https://a.example)", "](tel:1 \"η\")", "](θ)", "<", ">", "<div>", "<!--", "&amp;", "\"",
	"|", " | ", "\n-|-\n", "\n|-|-|-|\n", ":",
}

var markdown = rapid.Custom(func(t *rapid.T) string {
	lines := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 30), 0, 8).Draw(t, "fragments")
	return strings.Join(slices.Concat(lines...), "")
})

func only(keep func(rune) bool, s string) []rune {
	return slices.DeleteFunc([]rune(s), func(r rune) bool { return !keep(r) })
}

func requireWellFormed(t require.TestingT, text markup.Text) {
	require.True(t, utf8.ValidString(text.Plain))
	var open []markup.Span
	previous := 0
	for _, span := range text.Spans {
		require.True(t, previous <= span.Start && span.Start < span.End && span.End <= len(text.Plain), "%v is out of place", span)
		require.True(t, utf8.ValidString(text.Plain[span.Start:span.End]))
		open = slices.DeleteFunc(open, func(outer markup.Span) bool { return outer.End <= span.Start })
		for _, outer := range open {
			require.LessOrEqual(t, span.End, outer.End, "spans cross")
			require.NotContains(t, []markup.Style{span.Style, markup.Code, markup.CodeBlock}, outer.Style)
		}
		open, previous = append(open, span), span.Start
	}
}

func TestEveryWordArrivesInOrderUnderWellFormedSpans(t *testing.T) {
	isGreek := func(r rune) bool { return unicode.Is(unicode.Greek, r) }
	rapid.Check(t, func(t *rapid.T) {
		input := markdown.Draw(t, "markdown")
		text := markup.Parse(input)
		requireWellFormed(t, text)
		require.Equal(t, strings.TrimSpace(input) == "", strings.TrimSpace(text.Plain) == "")

		written, shown := string(only(isGreek, input)), string(only(isGreek, text.Plain))
		if !strings.Contains(input, "-|") {
			require.Equal(t, written, shown)
		}
		for _, letter := range written { // a table may repeat and reorder
			require.GreaterOrEqual(t, strings.Count(shown, string(letter)), strings.Count(written, string(letter)))
		}
	})
}

func TestSpellingOutLinksKeepsSpansWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := markup.Parse(markdown.Draw(t, "markdown"))
		spelled := text.SpellOut(func(string) bool { return true })
		requireWellFormed(t, spelled)
		for _, span := range text.Spans {
			require.Contains(t, spelled.Plain, strings.TrimPrefix(span.URL, "tel:"))
		}
	})
}

// styledRune is a visible character, and the spans over it without their positions.
type styledRune struct {
	r     rune
	spans []markup.Span
}

func styledRunes(texts ...markup.Text) (runes []styledRune) {
	for _, text := range texts {
		for i, r := range text.Plain {
			styled := styledRune{r: r}
			for _, span := range text.Spans {
				if span.Start <= i && i < span.End {
					span.Start, span.End = 0, 0
					styled.spans = append(styled.spans, span)
				}
			}
			if !unicode.IsSpace(r) {
				runes = append(runes, styled)
			}
		}
	}
	return runes
}

func TestPartsFitAndHoldEveryCharacterWithItsStyles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := markup.Parse(markdown.Draw(t, "markdown"))
		requireSplits(t, text, rapid.IntRange(2, 200).Draw(t, "units"), rapid.IntRange(7, 10).Draw(t, "spans"))
	})
}

func requireSplits(t require.TestingT, text markup.Text, maxUnits, maxSpans int) {
	parts := text.Split(maxUnits, maxSpans)
	for _, part := range parts {
		requireWellFormed(t, part)
		require.NotEmpty(t, strings.TrimSpace(part.Plain))
		require.Len(t, utf16.Encode([]rune(part.Plain)), markup.Units(part.Plain))
		require.LessOrEqual(t, markup.Units(part.Plain), maxUnits)
		require.LessOrEqual(t, len(part.Spans), maxSpans)
	}
	require.Equal(t, styledRunes(text), styledRunes(parts...))
}
