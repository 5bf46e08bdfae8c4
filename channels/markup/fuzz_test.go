package markup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels/markup"
)

func FuzzMarkdownIsParsedSplitAndWrittenWithinLimits(f *testing.F) {
	f.Add("# A\n\n**b *c*** ~~d~~ `e` [f](https://a.example) 2*3*4", uint8(5))
	f.Add("> - a\n>   1. b\n\n```go\n\tc 👩‍👩‍👧\n```", uint8(0))
	f.Add("a | b\n-|-\n[c](tel:1) | \xff\n", uint8(40))
	f.Fuzz(func(t *testing.T, markdown string, room uint8) {
		text := markup.Parse(markdown)
		requireWellFormed(t, text)
		requireSplits(t, text, 2+int(room), 7)
		for _, message := range markup.WhatsApp(markdown) {
			require.NotEmpty(t, strings.TrimSpace(message))
			require.LessOrEqual(t, markup.Units(message), markup.WhatsAppUnits)
		}
	})
}
