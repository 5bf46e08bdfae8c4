package configs

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The parser's work is the product of these, so they are checked before it starts.
const (
	maxTokens   = 30_000
	maxDepth    = 32
	maxKeyBytes = 200
)

// blankLine matches a line that looks empty. The lexer would refuse a tab in it.
var blankLine = regexp.MustCompile(`(?m)^[ \t]+$`)

// parse turns YAML into a tree of settings. It returns nil if it could not, and has then reported why.
func parse(source string, r *report) *node {
	tokens := slices.DeleteFunc(lexer.Tokenize(blankLine.ReplaceAllString(source, "")), func(t *token.Token) bool {
		return t.Type == token.CommentType
	})
	checkSize(tokens, r)
	checkQuoting(tokens, r)
	if len(r.problems) > 0 {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		explain(err, r)
		return nil
	}
	var body ast.Node
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			r.add(startOf(document.Body), "a second document starts here; remove the --- above it")
			return nil
		}
		body = document.Body
	}
	return buildTree(body, r)
}

func checkSize(tokens token.Tokens, r *report) {
	if len(tokens) > maxTokens {
		r.add(positionOf(tokens[maxTokens]), "the file has over %d keys, values and marks; split it between gateways", maxTokens)
		return
	}
	var brackets int
	var indents []int // of the blocks that are open
	for i, t := range tokens {
		isKey := i+1 < len(tokens) && tokens[i+1].Type == token.MappingValueType
		switch {
		case isKey && len(t.Value) > maxKeyBytes:
			r.add(positionOf(t), "this key is over %d bytes long; if it is a text with a colon, put it in quotes", maxKeyBytes)
		case t.Type == token.MappingStartType || t.Type == token.SequenceStartType:
			brackets++
		case t.Type == token.MappingEndType || t.Type == token.SequenceEndType:
			brackets = max(brackets-1, 0)
		case t.Type == token.SequenceEntryType || isKey && brackets == 0:
			outer, _ := slices.BinarySearch(indents, t.Position.Column)
			indents = append(indents[:outer], t.Position.Column)
		}
		if brackets+len(indents) > maxDepth {
			r.add(positionOf(t), "this is nested over %d levels deep; check the brackets and the indentation", maxDepth)
			return
		}
	}
}

// checkQuoting finds the slips that the parser would blame on something else.
func checkQuoting(tokens token.Tokens, r *report) {
	for i, t := range tokens {
		beforeBrace := i+1 < len(tokens) && tokens[i+1].Type == token.MappingStartType
		switch {
		case t.Type == token.StringType && strings.HasSuffix(t.Value, "$") && beforeBrace:
			r.add(positionOf(t), `a variable inside { } or [ ] needs quotes; put the whole value in them, as in "${NAME}"`)
		case i > 0 && misreadsTab(tokens[i-1], t):
			r.add(positionOf(t), "there is a tab inside this value; write a space, or put the value in single quotes")
			return
		}
	}
}

// misreadsTab reports a tab that the lexer drops from an unquoted value, or that makes it lose its place after double quotes.
func misreadsTab(previous, t *token.Token) bool {
	isBlock := previous.Type == token.LiteralType || previous.Type == token.FoldedType
	return (t.Type == token.DoubleQuoteType || t.Type == token.StringType && !isBlock) &&
		strings.Contains(strings.TrimSpace(t.Origin), "\t")
}

// explanations reword the parser's messages, by a phrase in each. The messages themselves can quote the file.
var explanations = []struct{ phrase, text string }{
	{"\t", "YAML does not allow a tab here; indent with spaces"},
	{"tab character", "YAML does not allow a tab here; indent with spaces"},
	{"quoted text", "this quote is never closed; add the closing quote"},
	{"escape", `a backslash inside double quotes starts an escape; write \\, or use single quotes`},
	{"']'", "a list in [ ] lacks a comma or a bracket; add it, or put a text that starts with [ in quotes"},
	{"'}'", "keys in { } lack a comma or a brace; add it, or put a text that starts with { in quotes"},
	{"flow map", "keys in { } lack a colon or a brace; write {key: value, key: value}"},
	{"mapping value", `this value runs into a colon; put it in quotes if it holds ": ", or else line up the next key with this one`},
	{"reserved character", "a value cannot start with this character; put it in quotes"},
	{"header option", "text follows | or > on the same line; start it on the next line, or put the value in quotes"},
	{"key name", `this line is not "key: value"; add the colon, and an ordinary space after it`},
	{"non-map value", `this line is not "key: value"; add the colon, and an ordinary space after it`},
	{"", "this does not fit with what comes before it; line it up with its neighbours, and check their quotes and colons"},
}

func explain(err error, r *report) {
	var at position
	var message string
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at, message = positionOf(syntax.GetToken()), syntax.GetMessage()
	}
	for _, e := range explanations {
		if strings.Contains(message, e.phrase) {
			r.add(at, "%s", e.text)
			return
		}
	}
}

func positionOf(t *token.Token) position {
	if t == nil {
		return position{}
	}
	return position{line: t.Position.Line, column: t.Position.Column}
}

// startOf is where a value begins. The parser places a block of keys at its first colon.
func startOf(n ast.Node) position {
	if block, ok := n.(*ast.MappingNode); ok && !block.IsFlowStyle && len(block.Values) > 0 {
		n = block.Values[0].Key
	}
	return positionOf(n.GetToken())
}
