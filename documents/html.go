package documents

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// readHTML walks the tags and builds no tree, which a crafted page can make huge.
func readHTML(ctx context.Context, data []byte, limit limits) (content, error) {
	source, err := decodeHTML(data)
	if err != nil {
		return content{}, err
	}
	var page htmlPage
	tokens := html.NewTokenizer(source)
	for count := 0; ctx.Err() == nil; count++ {
		if count > limit.elements {
			return content{}, tooMany(limit.elements, "tags")
		}
		switch kind := tokens.Next(); kind {
		case html.ErrorToken: // the end, since the source is in memory
			page.cellDepth = 0
			page.endLine(0)
			return content{sections: page.sections()}, nil
		case html.TextToken:
			if page.unseen == "" {
				page.write(string(tokens.Text()))
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			page.tag(string(name), kind)
		}
	}
	return content{}, ctx.Err()
}

// decodeHTML follows the page's own declaration if it is not Unicode.
func decodeHTML(data []byte) (io.Reader, error) {
	if all, err := decode(data); err == nil {
		return strings.NewReader(all), nil
	}
	source, err := charset.NewReader(bytes.NewReader(data), "")
	if err != nil {
		return nil, fmt.Errorf("decoding its text: %w", err)
	}
	return source, nil
}

var (
	unseenTags = []string{"script", "style", "title", "template", "noscript", "iframe", "svg", "nav"}
	blockTags  = []string{
		"address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt", "figcaption",
		"footer", "header", "hr", "li", "main", "ol", "option", "p", "pre", "section", "summary", "ul",
	}
)

type htmlPage struct {
	outline
	unseen string // the open tag whose content is no part of the text
}

func (p *htmlPage) tag(name string, kind html.TokenType) {
	switch {
	case p.unseen != "":
		if name == p.unseen && kind == html.EndTagToken {
			p.unseen = ""
		}
	case kind == html.StartTagToken && slices.Contains(unseenTags, name):
		p.unseen = name
	case name == "td" || name == "th" || name == "tr" || name == "table":
		if p.cellDepth > 0 { // any of them ends a cell, whose own end tag is optional
			p.endCell()
		}
		if name == "tr" || name == "table" {
			p.endLine(0)
		} else if kind == html.StartTagToken {
			p.startCell()
		}
	case len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6':
		if kind == html.EndTagToken {
			p.endLine(int(name[1] - '0'))
		} else {
			p.endLine(0)
		}
	case slices.Contains(blockTags, name):
		p.endLine(0)
	}
}
