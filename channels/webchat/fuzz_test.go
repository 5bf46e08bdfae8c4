package webchat

import (
	"html"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels/markup"
)

func FuzzHTMLHasOnlyOurTagsAroundTheWords(f *testing.F) {
	ours := regexp.MustCompile(`</?(strong|em|s|code|pre|blockquote)>|</a>|<a href="(https?|mailto|tel):[^"<>]*" target="_blank" rel="noopener noreferrer">`)
	f.Add(`**a <b onclick="c">** [d](https://a.example/"><e) [f](javascript:g) &lt;`)
	f.Add("> https://a.example/(x)?a=1&b\n\n```\n</pre>\n```")
	f.Fuzz(func(t *testing.T, markdown string) {
		require.Equal(t, html.EscapeString(markup.Parse(markdown).Plain), ours.ReplaceAllString(string(toHTML(markdown)), ""))
	})
}
