package markup

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// dialect is GitHub's Markdown without what would swallow a model's words: HTML, autolinks and link definitions
// are ordinary text. Its parsers are goldmark's, wrapped where they are too eager or could take quadratic time.
var dialect = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(shallow{parser.NewListParser()}, 3),
			util.Prioritized(items{parser.NewListItemParser()}, 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(fences{parser.NewFencedCodeBlockParser()}, 7),
			util.Prioritized(shallow{quotes{parser.NewBlockquoteParser()}}, 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(rationed{parser.NewCodeSpanParser()}, 1),
			util.Prioritized(links{rationed{parser.NewLinkParser()}}, 2),
			util.Prioritized(emphasis{rationed{parser.NewEmphasisParser()}}, 3),
			util.Prioritized(emphasis{rationed{extension.NewStrikethroughParser()}}, 4),
		),
		parser.WithParagraphTransformers(util.Prioritized(tables{extension.NewTableParagraphTransformer()}, 1)),
	)
})

// Past these limits, syntax stays as it was written.
const (
	maxDepth      = 16   // of blocks in blocks; a level of a list takes two
	maxMarks      = 1000 // lines and inline marks in one paragraph
	maxRaggedness = 10   // a table's longest line, in average lines
)

// asWritten is the attribute of a node that holds syntax which goldmark would forget.
const asWritten = "as-written"

func written(node ast.Node) []byte {
	value, _ := node.AttributeString(asWritten)
	syntax, _ := value.([]byte)
	return syntax
}

// shallow opens no block past maxDepth.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// items keeps each list item's marker, since a number may be a year or a price.
type items struct{ parser.BlockParser }

func (p items) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item != nil {
		line = bytes.TrimSpace(line)
		item.SetAttributeString(asWritten, line[:bytes.IndexAny(line, "-+*.)")+1])
	}
	return item, state
}

// fences knows only backticks: "~~~ Sale ~~~" is a banner.
type fences struct{ parser.BlockParser }

func (fences) Trigger() []byte { return []byte{'`'} }

// quotes leaves "> 5 kg" and ">= 3" alone. "> 1. First" is a quote.
type quotes struct{ parser.BlockParser }

var comparison = regexp.MustCompile(`^\s*>(=| ?\p{Sc}| ?\d+($|[^\d.)]|[.)]\S))`)

func (p quotes) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); comparison.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// tables leaves ragged ones alone: each short row would be padded to the header's width, and repeat its labels.
type tables struct{ parser.ParagraphTransformer }

func (p tables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Lines()
	longest, total := 0, 0
	for _, line := range lines.Sliced(0, lines.Len()) {
		longest, total = max(longest, line.Len()), total+line.Len()
	}
	if longest*lines.Len() <= maxRaggedness*total {
		p.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// rationed stops at maxMarks, since each mark may start a search through its whole paragraph.
type rationed struct{ parser.InlineParser }

type ration struct {
	paragraph ast.Node
	used      int
}

var rationKey = parser.NewContextKey()

func (p rationed) Parse(paragraph ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	r := pc.ComputeIfAbsent(rationKey, func() any { return &ration{} }).(*ration)
	if r.paragraph != paragraph {
		*r = ration{paragraph, paragraph.Lines().Len()}
	}
	if r.used++; r.used > maxMarks {
		return nil
	}
	return p.InlineParser.Parse(paragraph, reader, pc)
}

// links keeps the "](target)" of each link and image, for those that are shown as they were written.
type links struct{ rationed }

func (p links) Parse(paragraph ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	_, from := reader.Position()
	node := p.rationed.Parse(paragraph, reader, pc)
	if node != nil && (node.Kind() == ast.KindLink || node.Kind() == ast.KindImage) {
		_, to := reader.Position()
		tail := reader.Source()[from.Start:to.Start]
		node.SetAttributeString(asWritten, tail[:bytes.LastIndexByte(tail, ')')+1])
	}
	return node
}

// CloseBlock lets the link parser turn brackets that were never closed back into text.
func (p links) CloseBlock(paragraph ast.Node, reader text.Reader, pc parser.Context) {
	p.InlineParser.(parser.CloseBlocker).CloseBlock(paragraph, reader, pc)
}
