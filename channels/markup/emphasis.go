package markup

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// emphasis takes *, _ and ~~ for styles only around words, and not inside a sum, a name, a pattern or a URL.
type emphasis struct{ parser.InlineParser }

func (p emphasis) Parse(paragraph ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, _ := reader.PeekLine()
	node := p.InlineParser.Parse(paragraph, reader, pc)
	if delimiter, ok := node.(*parser.Delimiter); ok {
		mark, after := string(line[:delimiter.Length]), line[delimiter.Length:]
		delimiter.CanOpen = delimiter.CanOpen && opens(before, mark, after)
		delimiter.CanClose = delimiter.CanClose && closes(before, mark, after)
	}
	return node
}

func opens(before rune, mark string, after []byte) bool {
	switch {
	case mark == "~":
		return false
	case before == '/': // **yes**/**no**, but not src/**/test
		return mark == "**" && !bytes.HasPrefix(after, []byte("/"))
	}
	return !inWord(before) && !strings.ContainsRune(`)]\=%.`, before)
}

func closes(before rune, mark string, after []byte) bool {
	next, _ := utf8.DecodeRune(after)
	switch {
	case mark == "~":
		return false
	case mark == "**": // **bike**s, but not x**2
		return !unicode.IsDigit(next) || !inWord(before)
	case next == '.': // not __init__.py
		extension, _ := utf8.DecodeRune(after[1:])
		return !unicode.IsLower(extension)
	}
	return !inWord(next)
}

// inWord leaves out scripts without case, several of which put no spaces around an emphasised word.
func inWord(r rune) bool { return unicode.In(r, unicode.Nd, unicode.Ll, unicode.Lu) }
