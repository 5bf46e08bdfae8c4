package documents

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxHeadingBytes = 200 // a longer one is a paragraph that is dressed as a heading

var frontMatter = regexp.MustCompile(`(?s)\A---\n[\w-]+:.*?\n---\n`)

// decode turns a file into text whose lines end in \n.
func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("decoding its text: %w", err)
	}
	all := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(all) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("line %d is neither UTF-8 nor UTF-16 with a byte order mark: save the file as UTF-8", number)
		}
	}
	return all, nil
}

func readPlain(_ context.Context, data []byte, _ limits) (content, error) {
	all, err := decode(data)
	return content{sections: []Section{{Body: all}}}, err
}

func readMarkdown(_ context.Context, data []byte, limit limits) (content, error) {
	all, err := decode(data)
	if err != nil {
		return content{}, err
	}
	if strings.Count(all, "\n") > limit.elements {
		return content{}, tooMany(limit.elements, "lines")
	}
	all = all[len(frontMatter.FindString(all)):]
	source := []byte(all)
	parsers := parser.DefaultBlockParsers()
	for i := range parsers {
		parsers[i].Value = unnested{parsers[i].Value.(parser.BlockParser)}
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source))

	sections, start := []Section{{}}, 0
	for block := blocks.FirstChild(); block != nil; block = block.NextSibling() {
		heading, ok := block.(*ast.Heading)
		if !ok || len(heading.Lines().Value(source)) > maxHeadingBytes {
			continue
		}
		sections[len(sections)-1].Body = all[start:heading.Pos()]
		sections = append(sections, Section{Level: heading.Level, Heading: oneLine(string(heading.Lines().Value(source)))})
		if start = len(all); heading.NextSibling() != nil {
			start = heading.NextSibling().Pos()
		}
	}
	sections[len(sections)-1].Body = all[start:]
	return content{sections: sections}, nil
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

func oneLine(words string) string { return strings.Join(strings.Fields(words), " ") }

// outline gathers the running text of a page into sections. A paragraph or a table's row becomes a line.
type outline struct {
	done       []Section
	open       Section
	body, line strings.Builder
	cellDepth  int
}

func (o *outline) write(words string) { o.line.WriteString(words) }

// endLine ends a paragraph, which is a heading if its level is above 0.
func (o *outline) endLine(level int) {
	if o.cellDepth > 0 {
		o.write(" ")
		return
	}
	line := strings.TrimSuffix(oneLine(o.line.String()), " |")
	o.line.Reset()
	switch {
	case line == "":
	case level == 0 || len(line) > maxHeadingBytes:
		o.body.WriteString(line + "\n")
	default:
		o.done = o.sections()
		o.open = Section{Level: min(level, MaxLevel), Heading: line}
		o.body.Reset()
	}
}

func (o *outline) startCell() { o.cellDepth++ }

func (o *outline) endCell() {
	o.cellDepth--
	o.write(cellGap)
}

func (o *outline) sections() []Section {
	o.open.Body = o.body.String()
	return append(o.done, o.open)
}
