package knowledge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	pollInterval = 2 * time.Second
	settleTime   = time.Second // a file that is younger may be half written
)

// Run keeps the index up with its files and embeds new passages, until the context ends. It logs what goes wrong.
func (x *Index) Run(ctx context.Context) {
	var embedding sync.WaitGroup
	defer embedding.Wait()
	if x.options.Embedder != nil {
		embedding.Go(func() { x.keepEmbedded(ctx) })
	}
	x.report(x.current.Load().files, nil)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		x.changing.Lock()
		if err := x.reload(ctx, nil); err != nil && ctx.Err() == nil {
			x.options.Log.Error("knowledge could not be reloaded", "error", err)
		}
		x.changing.Unlock()
	}
}

// reload reads the files that have changed, but for one that was just put, which is read already.
func (x *Index) reload(ctx context.Context, put *upload) error {
	current := x.current.Load()
	if current == nil {
		return errors.New("the knowledge is closed")
	}
	known := make(map[string]*file, len(current.files))
	for _, f := range current.files {
		known[f.name] = f
	}
	var files []*file
	for _, f := range list(x.options.Paths) {
		if put != nil && f.info != nil && sameVersion(f.info, put.info) {
			f.fill(put.document)
		} else {
			f = refreshed(ctx, f, known[f.name])
		}
		if f != nil {
			files = append(files, f)
		}
	}
	if slices.Equal(files, current.files) {
		return nil
	}
	if err := x.publish(ctx, files); err != nil {
		return err
	}
	x.report(files, known)
	x.options.Log.Info("knowledge reloaded", "files", len(files))
	select {
	case x.changed <- struct{}{}:
	default:
	}
	return nil
}

// refreshed reads a listed file if it has to. Otherwise it returns what was there before, which may be nil.
func refreshed(ctx context.Context, f, before *file) *file {
	if before != nil && f.unchanged(before) || f.info != nil && time.Since(f.info.ModTime()).Abs() < settleTime {
		return before
	}
	if f.err == nil {
		f.fail(f.read(ctx))
	}
	if before != nil && f.unchanged(before) { // it still cannot be opened
		return before
	}
	return f
}

// report logs each unreadable file that is not known already.
func (x *Index) report(files []*file, known map[string]*file) {
	for _, f := range files {
		if f.err != nil && known[f.name] != f {
			x.options.Log.Error("a knowledge file is left out", "error", f.err)
		}
	}
}
