package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/documents"
)

// file is one file of a set, as it was when it was last looked at.
type file struct {
	name   string      // its path
	folder string      // the configured one that it is in; empty if it is configured itself
	source string      // its path below that folder
	info   fs.FileInfo // nil if it could not be reached
	err    error       // why it has no content; it wraps the bare cause

	passages []agents.Passage
	tables   []*table
}

// list finds the files, without reading them. It follows links, and lists a file once however many paths lead to it.
func list(paths []string) []*file {
	l := lister{seen: map[string]bool{}}
	for _, name := range paths {
		l.folder = name
		l.visit(name, "")
	}
	return l.files
}

type lister struct {
	folder string
	seen   map[string]bool
	files  []*file
}

func (l *lister) visit(name, source string) {
	f := &file{name: name, folder: l.folder, source: source}
	if source == "" {
		f.folder, f.source = "", filepath.Base(name)
	}
	target, err := filepath.EvalSymlinks(name)
	if err == nil {
		if l.seen[target] {
			return
		}
		l.seen[target] = true
		f.info, err = os.Stat(name)
	}
	if err == nil && f.info.IsDir() {
		var entries []fs.DirEntry
		if entries, err = os.ReadDir(name); err == nil {
			for _, entry := range entries {
				if !isLitter(entry.Name()) {
					l.visit(filepath.Join(name, entry.Name()), path.Join(source, entry.Name()))
				}
			}
			return
		}
	}
	f.fail(err)
	l.files = append(l.files, f)
}

// isLitter is true of hidden entries, and of what Office, editors and operating systems leave in a folder.
func isLitter(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~") || strings.HasSuffix(name, "~") ||
		strings.HasSuffix(name, ":zone.identifier") ||
		slices.Contains([]string{".tmp", ".part", ".crdownload"}, path.Ext(name)) ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx", "icon\r", "$recycle.bin", "@eadir", "lost+found"}, name)
}

func (f *file) fail(err error) {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		f.err = fmt.Errorf("reading %s: %w", f.name, err)
	}
}

// unchanged says whether a fresh listing shows the file that was read before.
func (f *file) unchanged(before *file) bool {
	if f.info == nil || before.info == nil {
		return f.info == nil && before.info == nil
	}
	return f.source == before.source && sameVersion(f.info, before.info)
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

func (f *file) read(ctx context.Context) error {
	switch {
	case !f.info.Mode().IsRegular() || !documents.Supported(f.name, ""):
		return fmt.Errorf("%w: convert it, or move it away", documents.ErrUnsupported)
	case f.info.Size() > documents.MaxBytes:
		return documents.ErrTooLarge
	}
	data, err := os.ReadFile(f.name)
	if err != nil {
		f.info = nil // so that it is tried again: the cause may pass with no change to the file
		return err
	}
	document, err := documents.Read(ctx, f.name, data)
	if err != nil {
		return err
	}
	f.fill(document)
	return nil
}

func (f *file) fill(document documents.Document) {
	f.passages = passages(f.source, document.Sections)
	for _, t := range document.Tables {
		f.tables = append(f.tables, newTable(f.source, t))
	}
}
