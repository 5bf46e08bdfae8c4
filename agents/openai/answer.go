package openai

import (
	"strings"
	"unicode"
)

const (
	openTag  = "<think>"
	closeTag = "</think>"
)

// answer collects a reply's text, less the reasoning that servers without a reasoning parser leave in it.
type answer struct {
	preview func(text string) // may be nil
	unsure  bool              // the text may prove to be reasoning, so it is not previewed before a closing tag

	text            strings.Builder
	held            string // what may be the start of a tag
	thinking        bool
	startedThinking bool // a closing tag came with no opening one
	grown           bool // since the last preview
}

func (a *answer) write(piece string) {
	rest := a.held + piece
	a.held = ""
	for rest != "" {
		switch {
		case strings.HasPrefix(rest, openTag):
			a.thinking, rest = true, rest[len(openTag):]
		case strings.HasPrefix(rest, closeTag):
			if !a.thinking { // some chat templates put the opening tag in the prompt
				a.text.Reset()
				a.startedThinking, a.grown = true, false
			}
			a.thinking, a.unsure, rest = false, false, rest[len(closeTag):]
		case strings.HasPrefix(openTag, rest) || strings.HasPrefix(closeTag, rest):
			a.held, rest = rest, ""
		default:
			end := len(rest)
			if next := strings.IndexByte(rest[1:], '<'); next >= 0 {
				end = next + 1
			}
			a.keep(rest[:end])
			rest = rest[end:]
		}
	}
	if a.grown && !a.unsure && a.preview != nil {
		a.grown = false
		a.preview(a.text.String())
	}
}

func (a *answer) keep(text string) {
	if a.text.Len() == 0 {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if !a.thinking && text != "" {
		a.text.WriteString(text)
		a.grown = true
	}
}

// whole ends the answer.
func (a *answer) whole() string {
	a.keep(a.held)
	return strings.TrimSpace(a.text.String())
}
