// Package audit keeps the trail of who changed what.
package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"switchboard/sessions"
)

const (
	kind         = "audit"
	defaultLimit = 50
	maxLimit     = 500
)

// Entry is one change. It holds no secret and none of a customer's words, since erasing a session leaves it.
type Entry struct {
	At      time.Time `json:"at"` // default: now
	Actor   string    `json:"actor"`
	Project string    `json:"project,omitempty"` // of the subject
	Action  string    `json:"action"`            // such as team.edit
	Subject string    `json:"subject"`           // the ID of what was changed
	Detail  string    `json:"detail,omitempty"`
}

// Store is the part of sessions.Store that keeps the trail.
type Store interface {
	Write(ctx context.Context, documents ...sessions.Document) error
	Read(ctx context.Context, query sessions.Query) ([]sessions.Document, error)
}

// Document is an entry as it is stored, to go in the same write as the change itself.
func Document(entry Entry) sessions.Document {
	if entry.At.IsZero() {
		entry.At = time.Now()
	}
	entry.At = entry.At.UTC()
	body, _ := json.Marshal(entry) // only a year past 9999 fails
	return sessions.Document{Kind: kind, Name: fmt.Sprintf("%016x%.10s", entry.At.UnixNano(), rand.Text()), Body: body}
}

// Record stores an entry by itself.
func Record(ctx context.Context, store Store, entry Entry) error {
	if err := store.Write(ctx, Document(entry)); err != nil {
		return fmt.Errorf("record in the audit trail: %w", err)
	}
	return nil
}

// Query selects a page of the trail.
type Query struct {
	Project string // empty for all
	After   string // the Next of the page before
	Limit   int    // default 50, and at most 500
}

// Page is entries, the latest first.
type Page struct {
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitempty"` // empty on the last page
}

// List reads a page.
func List(ctx context.Context, store Store, query Query) (Page, error) {
	limit := min(cmp.Or(max(query.Limit, 0), defaultLimit), maxLimit)
	page, last := Page{Entries: []Entry{}}, ""
	batch := sessions.Query{Kind: kind, After: query.After, Reverse: true, Limit: limit + 1}
	for ; ; batch.Limit = maxLimit {
		documents, err := store.Read(ctx, batch)
		if err != nil {
			return Page{}, fmt.Errorf("read the audit trail: %w", err)
		}
		for _, document := range documents {
			var entry Entry
			if err := json.Unmarshal(document.Body, &entry); err != nil {
				return Page{}, fmt.Errorf("read audit entry %s: %w", document.Name, err)
			}
			batch.After = document.Name
			if query.Project != "" && entry.Project != query.Project {
				continue
			}
			if len(page.Entries) == limit {
				page.Next = last
				return page, nil
			}
			page.Entries, last = append(page.Entries, entry), document.Name
		}
		if len(documents) < batch.Limit {
			return page, nil
		}
	}
}
