package teams

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"switchboard/configs"
	"switchboard/sessions"
)

const (
	fileAuthor   = "file"
	keptFiles    = 50
	presenceTime = 30 * time.Second // after which a silent gateway counts as stopped
)

// Reload is Open for a file that has been read again. If it fails, everything runs on as it was.
// Turns under way keep the earlier parts, so those should be closed only once such turns have ended.
func (c *Catalog) Reload(ctx context.Context, config *configs.Config, parts Parts) error {
	f := &file{config: config, stock: newStock(parts), definitions: config.Definitions()}
	f.digest = digest(f.definitions)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := f.stock.buildAll(ctx, config); err != nil {
		return err
	}
	running := c.current.Load()
	return c.importFile(ctx, f, running != nil && running.file.digest != f.digest)
}

func (c *Catalog) importPostponed(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.postponed {
		return nil
	}
	current := c.current.Load()
	if outdated, err := c.outdated(ctx, current.file, current.head); outdated || err != nil {
		return err
	}
	return c.importFile(ctx, current.file, false)
}

// importFile stores what is new in a file, and runs on it. A deliberate file is one that was changed under a running gateway.
func (c *Catalog) importFile(ctx context.Context, f *file, deliberate bool) error {
	// A gateway must start on a full Redis, since it takes one to delete sessions. Run tries this again, and warns.
	_ = c.showPresence(ctx, f)
	for {
		stored, err := readContents(ctx, c.store)
		if err != nil {
			return err
		}
		outdated, err := c.outdated(ctx, f, stored.head)
		if err != nil {
			return err
		}
		postponed := outdated && !deliberate
		if changes := f.changes(stored); !postponed && (len(changes) > 0 || stored.latestFile() != f.digest) {
			stored = stored.with(changes)
			files := append(slices.DeleteFunc(slices.Clone(stored.Files), func(d string) bool { return d == f.digest }), f.digest)
			stored.Files = files[max(len(files)-keptFiles, 0):]
			if err := c.write(ctx, stored.head, changes); errors.Is(err, sessions.ErrConflict) {
				continue
			} else if err != nil {
				return err
			}
		}
		if c.postponed = postponed; postponed {
			c.log.Warn("other gateways run a later file; this one's agents and teams are imported only if they all stop")
		}
		c.install(f.build(ctx, stored))
		return nil
	}
}

// changes are those that bring stored contents in line with what has changed in the file since the last import.
func (f *file) changes(stored contents) []change {
	changes := map[string]change{}
	adopt := func(id string) {
		old := stored.records[id]
		r := old.revised(fileAuthor, "import", f.definitions[id])
		r.Imported = digest(r.Definition)
		r.SupersededEdit = old.Number > 0 && !old.fromFile() && (old.Deleted || len(diff(old.Document, r.Document)) > 0)
		changes[id] = change{r, id, fileAuthor, "import", fmt.Sprintf("revision %d", r.Number)}
	}
	for id, definition := range f.definitions {
		if stored.records[id].Imported != digest(definition) {
			adopt(id)
		}
	}
	// Each pass may bring back a deleted thing that is needed again, or free one that has left the file.
	for before := -1; before != len(changes); {
		before = len(changes)
		next := stored.with(slices.Collect(maps.Values(changes)))
		config, _ := f.config.With(next.definitions(Actor{}))
		for id, r := range next.records {
			_, inFile := f.definitions[id]
			switch used := len(f.usersOf(config, id)) > 0; {
			case inFile && r.Deleted && used:
				adopt(id)
			case inFile || r.Imported == "":
			case r.Deleted || !r.fromFile(): // someone edited it, so it is theirs now
				r.Imported = ""
				changes[id] = change{record: r, id: id}
			case !used:
				r = r.revised(fileAuthor, "delete", r.Definition)
				r.Imported = ""
				changes[id] = change{r, id, fileAuthor, "delete", "it left the file"}
			}
		}
	}
	return slices.Collect(maps.Values(changes))
}

func (r Revision) fromFile() bool { return r.Action == "import" || r.Deleted && r.Author == fileAuthor }

func (h head) latestFile() string {
	if len(h.Files) == 0 {
		return ""
	}
	return h.Files[len(h.Files)-1]
}

// presence says which file a gateway runs.
type presence struct {
	File  string    `json:"file"`
	Until time.Time `json:"until"`
}

// outdated reports whether a file has been replaced by one that another gateway still runs.
// That tells a restart in a rolling deploy from a return to the earlier file.
func (c *Catalog) outdated(ctx context.Context, f *file, h head) (outdated bool, _ error) {
	if f.digest == h.latestFile() || !slices.Contains(h.Files, f.digest) {
		return false, nil
	}
	var gone []sessions.Document
	err := readEach(ctx, c.store, sessions.Query{Kind: presenceKind}, func(document sessions.Document, p presence) {
		if time.Now().After(p.Until) {
			gone = append(gone, sessions.Document{Kind: presenceKind, Name: document.Name})
		} else if p.File == h.latestFile() {
			outdated = true
		}
	})
	if err == nil && len(gone) > 0 {
		err = c.store.Write(ctx, gone...)
	}
	return outdated, err
}

// showPresence does nothing on the embedded store, which only one gateway can open.
func (c *Catalog) showPresence(ctx context.Context, f *file) error {
	if f.config.Redis == "" {
		return nil
	}
	if err := c.store.Write(ctx, sessions.Document{Kind: presenceKind, Name: c.gateway, Body: encode(presence{f.digest, time.Now().Add(presenceTime)})}); err != nil {
		return fmt.Errorf("store which file this gateway runs: %w", err)
	}
	return nil
}

func (c *Catalog) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = c.store.Write(ctx, sessions.Document{Kind: presenceKind, Name: c.gateway}) // else it runs out
}
