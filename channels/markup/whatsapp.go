package markup

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// WhatsAppUnits is the most that one WhatsApp message holds.
const WhatsAppUnits = 4096

// WhatsApp turns Markdown into messages in WhatsApp's formatting, with links spelled out.
// WhatsApp has no escapes, so a style whose markers would be shown or misread is left off.
func WhatsApp(markdown string) []string {
	text := Parse(markdown).SpellOut(func(string) bool { return true })
	// The room that markers take is known only after the cuts are made.
	for room := WhatsAppUnits; ; {
		var messages []string
		longest := 0
		for _, part := range text.Split(room, len(text.Spans)+int(styleCount)) {
			message := part.withMarkers()
			messages, longest = append(messages, message), max(longest, Units(message))
		}
		if longest <= WhatsAppUnits {
			return messages
		}
		room = min(room*WhatsAppUnits/longest, room*15/16)
	}
}

var whatsAppMarkers = [styleCount]string{Bold: "*", Italic: "_", Strikethrough: "~", Code: "`", CodeBlock: "```", Quote: "> "}

// marker is an insertion. At one place, inner spans close before outer ones, and then outer ones open first.
type marker struct {
	at, order int
	text      string
}

func (t Text) withMarkers() string {
	if len(t.Spans) == 0 {
		return t.Plain
	}
	var markers []marker
	for i, span := range t.Spans {
		inner := clip(t.Spans[i+1:], 0, span.End)
		if slices.ContainsFunc(inner, func(s Span) bool { return s.Style == CodeBlock }) {
			continue // a quote's markers would become part of the code
		}
		for _, piece := range t.pieces(span) {
			text := whatsAppMarkers[span.Style]
			switch {
			case span.Style == Quote:
				markers = append(markers, marker{piece.Start, i + 1, text})
			case t.canEnclose(piece, text):
				markers = append(markers, marker{piece.Start, i + 1, text}, marker{piece.End, -i - 1, text})
			}
		}
	}
	slices.SortFunc(markers, func(a, b marker) int { return cmp.Or(a.at-b.at, a.order-b.order) })

	var out strings.Builder
	copied := 0
	for _, m := range markers {
		out.WriteString(t.Plain[copied:m.at])
		out.WriteString(m.text)
		copied = m.at
	}
	out.WriteString(t.Plain[copied:])
	return out.String()
}

// pieces are the words of each line of a span: only a code block's markers reach over a line's end, or hold white space.
func (t Text) pieces(span Span) []Span {
	if span.Style == CodeBlock {
		return []Span{span}
	}
	var pieces []Span
	end := span.Start
	for line := range strings.Lines(t.Plain[span.Start:span.End]) {
		end += len(line)
		if words := strings.TrimSpace(line); words != "" {
			start := end - len(strings.TrimLeftFunc(line, unicode.IsSpace))
			pieces = append(pieces, Span{Start: start, End: start + len(words)})
		}
	}
	return pieces
}

// canEnclose is false inside a word, and around words that hold the marker themselves.
func (t Text) canEnclose(piece Span, marker string) bool {
	before, _ := utf8.DecodeLastRuneInString(t.Plain[:piece.Start])
	after, _ := utf8.DecodeRuneInString(t.Plain[piece.End:])
	return !unicode.In(before, unicode.L, unicode.N) && !unicode.In(after, unicode.L, unicode.N) &&
		!strings.Contains(t.Plain[piece.Start:piece.End], marker)
}
