package teams

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"switchboard/agents"
	"switchboard/audit"
	"switchboard/configs"
	"switchboard/sessions"
)

// The kinds of document.
const (
	headKind     = "catalog"    // one, whose version guards every write, so that edits on two gateways are checked together
	recordKind   = "definition" // by ID
	revisionKind = "revision"   // by ID and number
	presenceKind = "gateway"    // by gateway
)

// Revision is one version of an agent or a team.
type Revision struct {
	Number  int64     `json:"revision"`
	At      time.Time `json:"at"`
	Author  string    `json:"author"`
	Action  string    `json:"action"` // import, create, edit, restore or delete
	Project string    `json:"project,omitempty"`
	Deleted bool      `json:"deleted,omitempty"` // its document is then the last that it had
	// SupersededEdit says that it is the file's version, and took the place of an edit.
	SupersededEdit bool `json:"superseded_edit,omitempty"`
	configs.Definition
}

// record is an agent or a team as it is now.
type record struct {
	Revision
	Switch   agents.Switch `json:"switch,omitempty"`
	Imported string        `json:"imported,omitempty"` // the digest of the file's version that was last imported
}

func (r record) exists() bool { return r.Number > 0 && !r.Deleted }

// revised is the record with a new revision.
func (r record) revised(author, action string, d configs.Definition) record {
	var labels struct {
		Project string `json:"project"`
	}
	_ = json.Unmarshal(d.Document, &labels) // the checks refuse what this cannot read
	if r.Deleted {
		r.Switch = ""
	}
	r.Revision = Revision{
		Number: r.Number + 1, At: time.Now().UTC(), Author: author, Action: action, Project: labels.Project, Deleted: action == "delete", Definition: d,
	}
	return r
}

type head struct {
	version int64
	Files   []string `json:"files"` // the digests of those that were imported, the latest last
	Nonce   string   `json:"nonce"` // so that two writers' heads differ, and the second conflicts
}

// contents is what the store holds.
type contents struct {
	head
	records map[string]record
}

// change is a record to store, and what the audit trail says of it.
type change struct {
	record
	id, actor, verb, detail string
}

// with is the contents at their next version.
func (c contents) with(changes []change) contents {
	c.version, c.Nonce, c.records = c.version+1, rand.Text(), maps.Clone(c.records)
	for _, change := range changes {
		c.records[change.id] = change.record
	}
	return c
}

func readHead(ctx context.Context, store Reader) (h head, _ error) {
	err := readEach(ctx, store, sessions.Query{Kind: headKind}, func(document sessions.Document, stored head) {
		h, h.version = stored, document.Version
	})
	return h, err
}

// read takes the head first, so that the records are no older than its version, and a write that builds on them conflicts if they are newer.
func readContents(ctx context.Context, store Reader) (contents, error) {
	h, err := readHead(ctx, store)
	if err != nil {
		return contents{}, err
	}
	stored := contents{h, map[string]record{}}
	err = readEach(ctx, store, sessions.Query{Kind: recordKind}, func(document sessions.Document, r record) { stored.records[document.Name] = r })
	return stored, err
}

func readEach[T any](ctx context.Context, store Reader, query sessions.Query, use func(sessions.Document, T)) error {
	documents, err := store.Read(ctx, query)
	if err != nil {
		return fmt.Errorf("read the stored teams: %w", err)
	}
	for _, document := range documents {
		var value T
		if err := json.Unmarshal(document.Body, &value); err != nil {
			return fmt.Errorf("read the stored %s %s: %w", document.Kind, document.Name, err)
		}
		use(document, value)
	}
	return nil
}

func revisionName(id string, number int64) string { return fmt.Sprintf("%s/%012d", id, number) }

// write stores changes with their revisions and their audit entries, all or none.
func (c *Catalog) write(ctx context.Context, next head, changes []change) error {
	documents := []sessions.Document{{Kind: headKind, Name: "head", Version: next.version, Body: encode(next)}}
	for _, change := range changes {
		documents = append(documents, sessions.Document{Kind: recordKind, Name: change.id, Body: encode(change.record)})
		if change.verb == "" {
			continue
		}
		documents = append(documents,
			sessions.Document{Kind: revisionKind, Name: revisionName(change.id, change.Number), Body: encode(change.Revision)},
			audit.Document(audit.Entry{
				Actor: change.actor, Project: change.Project, Action: noun(change.Kind) + "." + change.verb, Subject: change.id, Detail: change.detail,
			}))
	}
	if err := c.store.Write(ctx, documents...); err != nil {
		return fmt.Errorf("store the teams: %w", err)
	}
	_ = c.store.Announce(ctx, []byte(changed)) // the others poll too
	return nil
}

// Reader is the part of a Store that exporting needs.
type Reader interface {
	Read(ctx context.Context, query sessions.Query) ([]sessions.Document, error)
}
