package knowledge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"switchboard/agents"
)

const (
	maxPassageBytes = 1200
	maxHeadingBytes = 200 // a longer one is a paragraph that happens to stand above a rule
)

var frontMatter = regexp.MustCompile(`(?s)\A---\n[\w-]+:.*?\n---\n`)

// section is a heading and the text up to the next one. The text before any heading has level 0.
type section struct {
	level         int
	heading, body string
}

func plain(content string) []section { return []section{{body: content}} }

func markdown(content string) []section {
	content = content[len(frontMatter.FindString(content)):]
	source := []byte(content)
	parsers := parser.DefaultBlockParsers()
	for i := range parsers {
		parsers[i].Value = unnested{parsers[i].Value.(parser.BlockParser)}
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source))

	sections, start := []section{{}}, 0
	for block := blocks.FirstChild(); block != nil; block = block.NextSibling() {
		heading, ok := block.(*ast.Heading)
		if !ok || len(heading.Lines().Value(source)) > maxHeadingBytes {
			continue
		}
		sections[len(sections)-1].body = content[start:heading.Pos()]
		words := strings.Fields(string(heading.Lines().Value(source)))
		sections = append(sections, section{level: heading.Level, heading: strings.Join(words, " ")})
		if start = len(content); heading.NextSibling() != nil {
			start = heading.NextSibling().Pos()
		}
	}
	sections[len(sections)-1].body = content[start:]
	return sections
}

// unnested reads whatever is inside a quote or a list item as plain text. No section starts there,
// and deep nesting takes quadratic time to parse.
type unnested struct{ parser.BlockParser }

func (p unnested) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if inside := parent.Kind(); p.Trigger() != nil && (inside == ast.KindBlockquote || inside == ast.KindListItem) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

// passages cuts a file's sections to size. A title is the trail of headings above, since "Price" alone says little.
func passages(source string, sections []section) []agents.Passage {
	var (
		out   []agents.Passage
		trail [7]string // by level
	)
	name := strings.TrimSuffix(path.Base(source), path.Ext(source))
	for i, s := range sections {
		trail[s.level] = s.heading
		clear(trail[s.level+1:])
		headings := slices.DeleteFunc(slices.Clone(trail[:]), func(heading string) bool { return heading == "" })
		title := cmp.Or(strings.Join(headings, " › "), name)

		rest := strings.TrimSpace(s.body)
		if rest == "" && (i+1 == len(sections) || sections[i+1].level <= s.level) {
			rest = s.heading // with nothing under it, it is itself the news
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
	for _, gap := range []string{"\n\n", "\n", ". ", " "} {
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
