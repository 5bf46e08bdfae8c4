package webchat

import (
	"html"
	"html/template"
	"regexp"
	"strings"
	"sync"

	"switchboard/channels/markup"
)

var tags = map[markup.Style]string{
	markup.Bold: "strong", markup.Italic: "em", markup.Strikethrough: "s", markup.Code: "code",
	markup.CodeBlock: "pre", markup.Quote: "blockquote", markup.Link: "a",
}

// bareURL is a web address in running text, without the punctuation after it. Chat apps link these by themselves.
var bareURL = sync.OnceValue(func() *regexp.Regexp {
	const part, bracketed = `[^\s\p{Z}<>"“”«»，。()\[\]`, `|\([^\s<>"()]*\)`
	return regexp.MustCompile(`https?://(?:` + part + `]` + bracketed + `)*(?:` + part + `.,;:!?'’…*]` + bracketed + `)`)
})

// toHTML renders Markdown for an element that keeps line breaks. Every character of it is escaped,
// and the only elements are those in tags.
func toHTML(markdown string) template.HTML {
	if markdown == "" {
		return ""
	}
	text := markup.Parse(markdown)
	w := htmlWriter{plain: text.Plain, spans: text.Spans}
	w.write(len(text.Plain), true)
	return template.HTML(w.out.String())
}

type htmlWriter struct {
	plain string
	spans []markup.Span // those that are not yet open
	at    int
	out   strings.Builder
}

// write writes the text up to end, with the spans that open in it.
func (w *htmlWriter) write(end int, mayLink bool) {
	for len(w.spans) > 0 && w.spans[0].Start < end {
		span := w.spans[0]
		w.spans = w.spans[1:]
		w.words(span.Start, mayLink)
		w.open(span)
		w.write(span.End, mayLink && span.Style != markup.Link && span.Style != markup.Code && span.Style != markup.CodeBlock)
		w.close(span)
	}
	w.words(end, mayLink)
}

// words writes text in which no span opens or closes.
func (w *htmlWriter) words(end int, mayLink bool) {
	if start := w.at; mayLink {
		for _, found := range bareURL().FindAllStringIndex(w.plain[start:end], -1) {
			link := markup.Span{Style: markup.Link, URL: w.plain[start+found[0] : start+found[1]]}
			w.words(start+found[0], false)
			w.open(link)
			w.words(start+found[1], false)
			w.close(link)
		}
	}
	w.out.WriteString(html.EscapeString(w.plain[w.at:end]))
	w.at = end
}

func (w *htmlWriter) open(span markup.Span) {
	w.out.WriteString("<" + tags[span.Style])
	if span.Style == markup.Link {
		w.out.WriteString(` href="` + html.EscapeString(span.URL) + `" target="_blank" rel="noopener noreferrer"`)
	}
	w.out.WriteString(">")
}

func (w *htmlWriter) close(span markup.Span) { w.out.WriteString("</" + tags[span.Style] + ">") }
