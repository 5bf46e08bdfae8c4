package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"switchboard/agents"
)

const maxFileBytes = 8 << 20

// formats says how each kind of file is divided.
var formats = map[string]func(text string) []section{".md": markdown, ".markdown": markdown, ".txt": plain}

// reader collects passages. It follows links, and reads each file once however many paths lead to it.
type reader struct {
	seen     map[string]bool
	passages []agents.Passage
	problems []error
}

func read(ctx context.Context, paths []string) ([]agents.Passage, error) {
	r := reader{seen: map[string]bool{}}
	for _, name := range paths {
		r.visit(ctx, name, "")
	}
	return r.passages, errors.Join(append(r.problems, ctx.Err())...)
}

// visit reads a file or folder. Source is its path below the configured one.
func (r *reader) visit(ctx context.Context, name, source string) {
	if ctx.Err() != nil {
		return
	}
	entries, err := r.open(name, source)
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		r.problems = append(r.problems, fmt.Errorf("reading %s: %w", name, err))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			r.visit(ctx, filepath.Join(name, entry.Name()), path.Join(source, entry.Name()))
		}
	}
}

// open takes in a file, or lists a folder.
func (r *reader) open(name, source string) ([]fs.DirEntry, error) {
	target, err := filepath.EvalSymlinks(name)
	if err != nil || r.seen[target] {
		return nil, err
	}
	r.seen[target] = true
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	divide := formats[strings.ToLower(filepath.Ext(name))]
	switch {
	case info.IsDir():
		return os.ReadDir(name)
	case divide == nil || !info.Mode().IsRegular():
		return nil, errors.New("only .md, .markdown and .txt files can be read: convert it, or move it away")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("it is larger than %d MiB: split it", maxFileBytes>>20)
	case source == "":
		source = filepath.Base(name)
	}
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	r.passages = append(r.passages, passages(source, divide(text))...)
	return nil, nil
}

func readText(name string) (string, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("it is neither UTF-8 text nor UTF-16 with a byte order mark: save it as UTF-8")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}
