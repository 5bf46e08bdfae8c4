package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers are the top folders. Each may import only itself and those of later layers.
var layers = [][]string{
	{"benchmarks", "faults"},
	{"cmd"},
	{"web"},
	{"evals", "schedules", "webhooks", "telemetry", "backup"},
	{"router", "teams"},
	{"audit"},
	{"channels", "agents", "sessions", "configs"},
	{"conversation", "texts", "secrets", "documents", "presets", "toolspec"},
}

func TestImportsRunOneWay(t *testing.T) {
	layerOf := func(pkg string) (folder string, layer int) {
		folder, _, _ = strings.Cut(pkg, "/")
		layer = slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) })
		require.NotEqual(t, -1, layer, "give %s a layer, here and in docs/architecture.md", folder)
		return folder, layer
	}
	root := os.DirFS("../..")
	require.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "switchboard/"); ours {
				from, above := layerOf(name)
				to, below := layerOf(imported)
				assert.True(t, from == to || above < below, "%s imports %s", name, imported)
				isContract := slices.Contains([]string{"channels", "agents", "sessions"}, path.Dir(name))
				assert.False(t, isContract && from == to, "%s imports its own implementation %s", name, imported)
			}
		}
		return nil
	}))
}
