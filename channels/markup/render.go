package markup

import (
	"bytes"
	"net/url"
	"regexp"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The gaps between blocks.
const (
	newLine   = "\n"
	blankLine = "\n\n"
)

// renderer lays a syntax tree out as a Text.
type renderer struct {
	source []byte
	out    bytes.Buffer
	spans  []Span
	open   [styleCount]bool

	gap     string // owed before the next words
	indent  string // of the list item that is being written
	hasPath bool   // the backslashes of this paragraph are no escapes
}

func render(source []byte) Text {
	r := renderer{source: source}
	r.out.Grow(len(source))
	r.blocks(dialect().Parse(text.NewReader(source)))
	return Text{Plain: r.out.String(), Spans: r.spans}
}

// pen pays the gap that is owed, and returns where to write.
func (r *renderer) pen() *bytes.Buffer {
	if r.gap != "" && r.out.Len() > 0 {
		r.out.WriteString(r.gap)
		r.out.WriteString(r.indent)
	}
	r.gap = ""
	return &r.out
}

// styled gives a style to what write writes.
func (r *renderer) styled(span Span, write func()) {
	if r.open[span.Style] || span.Style == Code && r.open[Link] { // as code, a link could not be tapped
		write()
		return
	}
	span.Start = r.pen().Len()
	index := len(r.spans)
	r.spans = append(r.spans, span)
	r.open[span.Style] = true
	write()
	r.open[span.Style] = false
	if r.spans[index].End = r.out.Len(); r.out.Len() == span.Start {
		r.spans = r.spans[:index]
	}
}

func (r *renderer) blocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if previous := node.PreviousSibling(); previous != nil {
			r.gap = newLine
			if node.HasBlankPreviousLines() || node.Kind() == gfm.KindTable || previous.Kind() == gfm.KindTable {
				r.gap = blankLine
			}
		}
		r.block(node)
	}
}

func (r *renderer) block(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		r.styled(Span{Style: Bold}, func() { r.paragraph(node) })
	case *ast.Blockquote:
		r.styled(Span{Style: Quote}, func() { r.blocks(node) })
	case *ast.List:
		r.blocks(node)
	case *ast.ListItem:
		r.item(node)
	case *ast.CodeBlock:
		r.codeBlock(nil, node)
	case *ast.FencedCodeBlock:
		r.codeBlock(node.Info, node)
	case *ast.ThematicBreak:
		r.pen().WriteString("———")
	case *gfm.Table:
		r.table(node)
	default:
		r.paragraph(node)
	}
}

func (r *renderer) item(item *ast.ListItem) {
	marker := string(written(item))
	if marker == "-" || marker == "*" { // a plus may be a sign
		marker = "•"
	}
	r.pen().WriteString(marker + " ")
	outer := r.indent
	r.indent += "   "
	r.blocks(item)
	r.indent = outer
}

var languageName = regexp.MustCompile(`^[A-Za-z][\w+#.-]{0,31}$`)

// codeBlock does not indent the code, so that it can be copied. Words after the fence that name no language are code too.
func (r *renderer) codeBlock(info *ast.Text, block ast.Node) {
	span, code := Span{Style: CodeBlock}, block.Lines().Value(r.source)
	if info != nil {
		if words := info.Value(r.source); languageName.Match(words) && !util.IsBlank(code) {
			span.Language = string(words)
		} else {
			code = bytes.Join([][]byte{words, code}, []byte(newLine))
		}
	}
	outer := r.indent
	r.indent = ""
	r.styled(span, func() { r.pen().Write(bytes.Trim(code, newLine)) })
	r.indent = outer
}

var windowsPath = regexp.MustCompile(`\\[\pL\d]|\b[A-Za-z]:\\`)

func (r *renderer) paragraph(block ast.Node) {
	if lines := block.Lines(); lines.Len() > 0 {
		source := r.source[lines.At(0).Start:lines.At(lines.Len()-1).Stop]
		r.hasPath = bytes.IndexByte(source, '\\') >= 0 && windowsPath.Match(source)
		r.inlines(block)
	}
}

func (r *renderer) inlines(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inside := func() { r.inlines(node) }
		switch node := node.(type) {
		case *ast.Text:
			r.words(node)
		case *ast.CodeSpan:
			r.styled(Span{Style: Code}, inside)
		case *ast.Emphasis:
			style := Bold
			if node.Level == 1 {
				style = Italic
			}
			r.styled(Span{Style: style}, inside)
		case *gfm.Strikethrough:
			r.styled(Span{Style: Strikethrough}, inside)
		case *ast.Link:
			r.link(node)
		case *ast.Image:
			r.unlinked("![", node)
		}
	}
}

func (r *renderer) words(node *ast.Text) {
	words := node.Value(r.source)
	switch {
	case node.IsRaw() && inTable(node):
		words = bytes.ReplaceAll(words, []byte(`\|`), []byte("|"))
	case !node.IsRaw() && !r.hasPath:
		words = util.UnescapePunctuations(words)
	}
	r.pen().Write(words)
	if node.HardLineBreak() && r.source[node.Segment.Stop] == '\\' { // it may end a path, or continue a command
		r.out.WriteByte('\\')
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		r.gap = newLine
	}
}

func (r *renderer) link(link *ast.Link) {
	address, ok := safeURL(link.Destination)
	if !ok || r.open[Link] {
		r.unlinked("[", link)
		return
	}
	r.styled(Span{Style: Link, URL: address}, func() {
		start := r.out.Len()
		r.inlines(link)
		if len(bytes.TrimSpace(r.out.Bytes()[start:])) == 0 {
			r.pen().WriteString(address)
		}
	})
	if len(link.Title) > 0 {
		r.pen().WriteString(" (" + string(link.Title) + ")")
	}
}

// unlinked shows a link or an image as it was written.
func (r *renderer) unlinked(opening string, node ast.Node) {
	r.pen().WriteString(opening)
	r.inlines(node)
	r.pen().Write(written(node))
}

func safeURL(destination []byte) (address string, ok bool) {
	address = string(util.UnescapePunctuations(destination))
	u, err := url.Parse(address)
	if err != nil {
		return "", false
	}
	switch u.Scheme {
	case "http", "https":
		ok = u.Host != ""
	case "mailto", "tel":
		ok = u.Opaque != ""
	}
	return u.Scheme + address[len(u.Scheme):], ok
}
