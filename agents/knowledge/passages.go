package knowledge

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"switchboard/agents"
	"switchboard/documents"
)

const maxPassageBytes = 1200

// passages cuts a file's sections to size. A title is the trail of headings above, since "Price" alone says little.
func passages(source string, sections []documents.Section) []agents.Passage {
	var (
		out   []agents.Passage
		trail [documents.MaxLevel + 1]string // by level
	)
	name := fileTitle(source)
	for i, s := range sections {
		trail[s.Level] = s.Heading
		clear(trail[s.Level+1:])
		headings := slices.DeleteFunc(slices.Clone(trail[:]), func(heading string) bool { return heading == "" })
		title := cmp.Or(strings.Join(headings, " › "), name)

		rest := strings.TrimSpace(s.Body)
		if rest == "" && (i+1 == len(sections) || sections[i+1].Level <= s.Level) {
			rest = s.Heading // with nothing under it, it is itself the news
		}
		for rest != "" {
			end := passageEnd(rest)
			out = append(out, agents.Passage{Source: source, Title: title, Text: strings.TrimSpace(rest[:end])})
			rest = strings.TrimSpace(rest[end:])
		}
	}
	return out
}

// passageEnd is the best place to end a passage: after a paragraph, or else a line, a sentence, a word or a character.
func passageEnd(content string) int {
	if len(content) <= maxPassageBytes {
		return len(content)
	}
	for _, gap := range []string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(content[:maxPassageBytes], gap); at > maxPassageBytes/3 {
			return at + len(gap)
		}
	}
	end := maxPassageBytes
	for !utf8.RuneStart(content[end]) {
		end--
	}
	return end
}
