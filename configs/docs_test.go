package configs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"switchboard/configs"
)

type page struct {
	anchors, links []string
	keys           []string // the words of the code in the headings, and in the tables' first columns
}

var (
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	keyCell     = regexp.MustCompile("(?m)^(#+|\\|) `[^|\n]+")
	keyWord     = regexp.MustCompile(`[a-z_]+`)
)

func readPage(t *testing.T, name string) (p page) {
	t.Helper()
	source, err := os.ReadFile(name)
	require.NoError(t, err)
	for _, cell := range keyCell.FindAllString(string(source), -1) {
		p.keys = append(p.keys, keyWord.FindAllString(cell, -1)...)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading: // as GitHub names it
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func TestDocsLinksResolve(t *testing.T) {
	names, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	pages := map[string]page{}
	for _, name := range append(names, "../README.md") {
		pages[filepath.Clean(name)] = readPage(t, name)
	}
	for name, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link)
			require.NoError(t, err, name)
			if address.IsAbs() {
				continue
			}
			target := name
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(name), address.Path)
			}
			if _, err := os.Stat(target); assert.NoError(t, err, "%s links to %s", name, link) && address.Fragment != "" {
				assert.Contains(t, pages[target].anchors, address.Fragment, "%s links to %s", name, link)
			}
		}
	}
}

func TestDocsListEveryKey(t *testing.T) {
	listed := readPage(t, "../docs/configuration.md").keys
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
					assert.True(t, slices.Contains(listed, key), "docs/configuration.md has no row or heading for %s, of %s", key, typ)
				}
				if field.Tag != "" {
					visit(field.Type)
				}
			}
		}
	}
	visit(reflect.TypeFor[configs.Config]())
}
