// Package knowledge finds the passages and table rows of an agent's files that fit a customer's words.
//
// An Index holds one set of files: open one for each `knowledge:` entry, and share it among all who name it.
// A Library joins an agent's sets with its team's, and is both its agents.Knowledge and an agents.Toolbox.
//
//	catalog, err := knowledge.Open(ctx, knowledge.Options{
//		Name: "catalog", Paths: paths, Log: log,
//		Embedder: embedder, CacheDir: dataDir, // optional
//	})
//	defer catalog.Close()                  // after Run has returned
//	group.Go(func() { catalog.Run(ctx) })  // follows changed files, and embeds
//	err = catalog.Problems()               // the unreadable files, for a check
//	library := knowledge.Join(catalog, teamPolicies)
//
// A console manages a set with Index.Files, Index.Put and Index.Delete, and tries it with Search.
package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
)

// Options describe a set of files.
type Options struct {
	Name     string   // the set's ID, for logs and for its cache
	Paths    []string // files and folders
	Embedder Embedder // nil for search by words alone
	CacheDir string   // where vectors are kept; needed with an Embedder
	Log      *slog.Logger
}

// Index is a set of files, held in memory. It is a Library of that one set.
type Index struct {
	Library
	options Options
	current atomic.Pointer[snapshot] // nil once closed
	// embedAfter is when to try the embedder on a query again, in Unix nanoseconds.
	embedAfter atomic.Int64

	changing sync.Mutex    // held from listing the files to publishing them
	changed  chan struct{} // tells Run that there may be passages to embed
}

// Open reads the files, and calls no service. Those that cannot be read are left out, and named by Problems.
func Open(ctx context.Context, options Options) (*Index, error) {
	if options.Embedder != nil && options.CacheDir == "" {
		return nil, errors.New("opening knowledge: an Embedder needs a CacheDir")
	}
	options.Log = cmp.Or(options.Log, slog.Default()).With("knowledge", options.Name)
	x := &Index{options: options, changed: make(chan struct{}, 1)}
	x.Library = Join(x)
	files := list(options.Paths)
	for _, f := range files {
		if f.err == nil && ctx.Err() == nil {
			f.fail(f.read(ctx))
		}
	}
	if err := x.publish(ctx, files); err != nil {
		return nil, err
	}
	return x, nil
}

// Problems names each file that is left out at present, with the cause, one to a line. It is nil if there is none.
func (x *Index) Problems() error {
	var problems []error
	if s := x.current.Load(); s != nil {
		for _, f := range s.files {
			problems = append(problems, f.err)
		}
	}
	return errors.Join(problems...)
}

// publish indexes files on the side, then turns new searches to them.
func (x *Index) publish(ctx context.Context, files []*file) error {
	s, err := newSnapshot(ctx, files)
	if err != nil {
		return fmt.Errorf("indexing knowledge: %w", err)
	}
	return x.current.Swap(s).close()
}

// Close frees the index, once Run has returned. A search then finds nothing.
func (x *Index) Close() error {
	x.changing.Lock()
	defer x.changing.Unlock()
	return x.current.Swap(nil).close()
}
