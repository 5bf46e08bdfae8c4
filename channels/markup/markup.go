// Package markup turns the Markdown that models write into text and styles that any platform can show,
// and splits it into messages.
//
// A model's reply is only partly Markdown: it also holds sums, paths and angle brackets. Wherever a character
// could be either syntax or content, it is kept.
package markup

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// Text is words to show, and how to style them. Lists and tables are laid out in the words themselves.
type Text struct {
	Plain string
	// Spans are in the order in which they open. None is empty. They nest without crossing,
	// never inside a span of their own style, and never inside Code or CodeBlock.
	Spans []Span
}

// Span styles the bytes from Start up to End.
type Span struct {
	Style      Style
	Start, End int
	URL        string // of a Link: http, https, mailto or tel, with the scheme in lower case
	Language   string // of a CodeBlock, if it names one
}

// Style is a way to show text.
type Style int

// The styles. Headings are Bold.
const (
	Bold Style = iota
	Italic
	Strikethrough
	Code
	CodeBlock
	Quote
	Link
	styleCount
)

// Parse reads Markdown. The result is valid UTF-8, and is blank only if the input is.
func Parse(markdown string) Text {
	markdown = strings.ReplaceAll(strings.ToValidUTF8(markdown, "\uFFFD"), "\r\n", "\n")
	if mayHoldSyntax(markdown) {
		if text := render([]byte(markdown)); strings.TrimSpace(text.Plain) != "" {
			return text
		}
	}
	return Text{Plain: markdown}
}

// mayHoldSyntax spares most replies the parser. A flat numbered list needs none: it is shown as it is written.
func mayHoldSyntax(markdown string) bool {
	if strings.ContainsAny(markdown, "*_~`[\\") {
		return true
	}
	for line := range strings.Lines(markdown) {
		if strings.IndexByte("#>-=|: \t", line[0]) >= 0 {
			return true
		}
	}
	return false
}

// Units is the length of a string in UTF-16 code units, which is how platforms count.
func Units(s string) int {
	units := 0
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// SpellOut turns the chosen links into ordinary words, "label (target)", for where a link cannot be shown.
func (t Text) SpellOut(chosen func(url string) bool) Text {
	var (
		plain  strings.Builder
		kept   []Span
		copied int
		places []int      // where a target was inserted
		shifts = []int{0} // how far the text has moved, after so many insertions
	)
	for _, span := range t.Spans {
		if span.Style != Link || !chosen(span.URL) {
			kept = append(kept, span)
			continue
		}
		plain.WriteString(t.Plain[copied:span.End])
		plain.WriteString(target(t.Plain[span.Start:span.End], span.URL))
		copied = span.End
		places, shifts = append(places, copied), append(shifts, plain.Len()-copied)
	}
	if len(places) == 0 {
		return t
	}
	moved := func(at int) int {
		insertions, _ := slices.BinarySearch(places, at+1)
		return at + shifts[insertions]
	}
	for i, span := range kept {
		kept[i].Start, kept[i].End = moved(span.Start), moved(span.End)
	}
	return Text{Plain: plain.String() + t.Plain[copied:], Spans: kept}
}

var phoneSpacing = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "")

// target is what must follow a link's label for a reader to know where it leads.
func target(label, url string) string {
	address := strings.TrimPrefix(url, "mailto:")
	if number, ok := strings.CutPrefix(url, "tel:"); ok {
		address, label = phoneSpacing.Replace(number), phoneSpacing.Replace(label)
	}
	if strings.Contains(label, address) {
		return ""
	}
	return " (" + address + ")"
}
