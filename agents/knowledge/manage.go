package knowledge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"switchboard/documents"
)

const (
	maxNameBytes = 200
	maxNameDepth = 8
)

// ErrRefused marks an error of Put or Delete that lies in the name or the content that was given. Nothing has changed.
var ErrRefused = errors.New("the file is refused")

// File is what a set holds of one file.
type File struct {
	Folder         string // one of Folders; empty for a file that is configured by itself, and so cannot be changed
	Name           string // its path below the folder, with forward slashes
	Size           int64
	Modified       time.Time
	Passages, Rows int
	Problem        string // why it is left out, if it is
}

// Files lists the files as searches see them now.
func (x *Index) Files() []File {
	s := x.current.Load()
	if s == nil {
		return nil
	}
	files := make([]File, len(s.files))
	for i, f := range s.files {
		files[i] = File{Folder: f.folder, Name: f.source, Passages: len(f.passages)}
		if f.info != nil {
			files[i].Size, files[i].Modified = f.info.Size(), f.info.ModTime()
		}
		if f.err != nil {
			files[i].Problem = errors.Unwrap(f.err).Error()
		}
		for _, t := range f.tables {
			files[i].Rows += len(t.rows)
		}
	}
	return files
}

// Folders are the configured paths in which files can be put and deleted.
func (x *Index) Folders() []string {
	return slices.DeleteFunc(slices.Clone(x.options.Paths), func(name string) bool {
		info, err := os.Stat(name)
		return err != nil || !info.IsDir()
	})
}

// upload is a file that Put has read and written.
type upload struct {
	info     fs.FileInfo
	document documents.Document
}

// Put adds or replaces a file in one of Folders, in one step and only if all of it can be read.
// It reads at most documents.MaxBytes of the content. Searches of this index find it once Put has returned.
func (x *Index) Put(ctx context.Context, folder, name string, content io.Reader) error {
	root, err := x.openFolder(folder, name)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if !documents.Supported(name, "") {
		return refusal(documents.ErrUnsupported)
	}
	data, err := io.ReadAll(io.LimitReader(content, documents.MaxBytes+1))
	if err != nil {
		return fmt.Errorf("receiving %s: %w", name, err)
	}
	var put upload
	if put.document, err = documents.Read(ctx, name, data); err != nil {
		return cmp.Or(ctx.Err(), refusal(err))
	}
	if len(passages(name, put.document.Sections))+len(put.document.Tables) == 0 {
		return refusal(errors.New("it holds no text"))
	}

	x.changing.Lock()
	defer x.changing.Unlock()
	if put.info, err = replace(root, name, data); err != nil {
		return fmt.Errorf("saving %s: %w", name, err)
	}
	return x.reload(context.WithoutCancel(ctx), &put)
}

// Delete removes a file from one of Folders, and from searches. If there is none, the error is an fs.ErrNotExist.
func (x *Index) Delete(ctx context.Context, folder, name string) error {
	root, err := x.openFolder(folder, name)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	x.changing.Lock()
	defer x.changing.Unlock()
	if err := root.Remove(name); err != nil {
		return fmt.Errorf("deleting %s: %w", name, err)
	}
	return x.reload(context.WithoutCancel(ctx), nil)
}

func refusal(cause error) error { return fmt.Errorf("%w: %w", ErrRefused, cause) }

// openFolder opens a configured folder, if the name is fit for a file in it. Not even a link leads out of a Root.
func (x *Index) openFolder(folder, name string) (*os.Root, error) {
	parts := strings.Split(name, "/")
	switch {
	case !slices.Contains(x.Folders(), folder):
		return nil, refusal(errors.New("only files in a configured folder can be changed"))
	case len(name) > maxNameBytes || len(parts) > maxNameDepth:
		return nil, refusal(fmt.Errorf("its name has more than %d bytes or %d parts", maxNameBytes, maxNameDepth))
	case !fs.ValidPath(name) || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl):
		return nil, refusal(errors.New("its name must be a path inside the folder, such as prices.csv or bikes/sizes.md"))
	case slices.ContainsFunc(parts, isLitter):
		return nil, refusal(errors.New("its name is that of a hidden or temporary file, and those are not read"))
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("opening the folder: %w", err)
	}
	info, err := root.Lstat(name)
	if err == nil && info.IsDir() {
		err = errors.New("its name is that of a folder")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(refusal(err), root.Close())
	}
	return root, nil
}

// replace writes under a hidden name first, so that neither a reader nor a crash finds half a file.
func replace(root *os.Root, name string, data []byte) (fs.FileInfo, error) {
	if err := root.MkdirAll(path.Dir(name), 0o750); err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o644)
	if old, err := root.Stat(name); err == nil {
		mode = old.Mode().Perm()
	}
	hidden := path.Join(path.Dir(name), ".upload-"+rand.Text())
	out, err := root.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	_, err = out.Write(data)
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = root.Rename(hidden, name)
	}
	if err != nil {
		return nil, errors.Join(err, root.Remove(hidden))
	}
	return root.Stat(name)
}
