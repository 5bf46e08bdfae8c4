package markup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Split cuts the text into parts of at most maxUnits UTF-16 units and maxSpans spans, none of them blank.
// Only white space around the cuts is left out, and a span that is cut goes on in the next part.
// The limits must leave room for one character with every style: 2 units and 7 spans.
func (t Text) Split(maxUnits, maxSpans int) []Text {
	var parts []Text
	plain, spans := strings.TrimRightFunc(t.Plain, unicode.IsSpace), slices.Clone(t.Spans)
	for start := 0; start < len(plain); {
		start += margin(plain[start:], maxUnits/2)
		spans = dropEnded(spans, start)

		room := fitting(plain[start:], maxUnits)
		if len(spans) > maxSpans {
			_, first := utf8.DecodeRuneInString(plain[start:])
			room = max(first, min(room, spans[maxSpans].Start-start))
		}
		end := start + bestCut(plain[start:], room)
		if words := strings.TrimRightFunc(plain[start:end], unicode.IsSpace); words != "" {
			parts = append(parts, Text{Plain: words, Spans: clip(spans, start, start+len(words))})
		}
		start = end
	}
	return parts
}

// margin measures the white space before a part. The indentation of its first line stays, within reason.
func margin(s string, maxIndent int) int {
	space := len(s) - len(strings.TrimLeftFunc(s, unicode.IsSpace))
	if lineStart := strings.LastIndexByte(s[:space], '\n') + 1; lineStart > 0 && space-lineStart < maxIndent {
		return lineStart
	}
	return space
}

// fitting is how many bytes of s make at most so many units.
func fitting(s string, units int) int {
	if len(s) > units {
		for i, r := range s {
			if units -= utf16.RuneLen(r); units < 0 {
				return i
			}
		}
	}
	return len(s)
}

// boundaries are the places to cut, best first: paragraphs, lines and sentences. White space goes to the next part's margin.
var boundaries = [][]string{{"\n\n"}, {"\n"}, {". ", "! ", "? ", "… ", "؟ ", "। ", "。", "！", "？"}}

// bestCut says where to end a part that has room for so many bytes of s.
func bestCut(s string, room int) int {
	if room == len(s) {
		return room
	}
	for _, marks := range boundaries {
		cut := 0
		for _, mark := range marks {
			if i := strings.LastIndex(s[:room], mark); i >= 0 {
				cut = max(cut, i+len(strings.TrimSpace(mark)))
			}
		}
		if cut > room/2 { // a better boundary is not worth a tiny message
			return cut
		}
	}
	if cut := strings.LastIndexAny(s[:room+1], " \t\n"); cut > 0 {
		return cut
	}
	cut := room // for a single character that is longer than a part
	characters := graphemes.FromString(s[:min(len(s), room+utf8.UTFMax)])
	for characters.Next() && characters.End() <= room {
		cut = characters.End()
	}
	return cut
}

// dropEnded removes, in place, the spans that end at or before a position. It reads only those that start before it.
func dropEnded(spans []Span, at int) []Span {
	begun, _ := slices.BinarySearchFunc(spans, at, func(span Span, at int) int { return span.Start - at })
	open := slices.DeleteFunc(spans[:begun], func(span Span) bool { return span.End <= at })
	copy(spans[begun-len(open):], open)
	return spans[begun-len(open):]
}

// clip returns the spans that begin before end, as seen from a part that begins at start.
func clip(spans []Span, start, end int) []Span {
	var clipped []Span
	for _, span := range spans {
		if span.Start >= end {
			break
		}
		span.Start, span.End = max(span.Start, start)-start, min(span.End, end)-start
		clipped = append(clipped, span)
	}
	return clipped
}
