package evals

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"switchboard/router"
	"switchboard/sessions"
)

const (
	// Each document is named by its case's ID, which starts with that of its session, so that an erasure finds it.
	documentKind = "case"
	maxSaved     = 500 // in a project
)

// ErrNoCase means that there is no such saved case.
var ErrNoCase = router.NotFound("test case")

// Saved is a case, and where it is kept. One from a file has only the Case.
type Saved struct {
	ID string `json:"id"`
	Case
	Project  string      `json:"project,omitempty"`
	Session  sessions.ID `json:"session,omitempty" doc:"The one that it was saved from, and is erased with"`
	Revision int64       `json:"revision"`
}

// Shelf keeps cases in the store.
type Shelf struct{ Store sessions.Store }

// List reads the cases of a project, or all if that is empty, by team and name.
func (s Shelf) List(ctx context.Context, project string) ([]Saved, error) {
	all, err := s.read(ctx, sessions.Query{})
	all = slices.DeleteFunc(all, func(c Saved) bool { return project != "" && c.Project != project })
	slices.SortStableFunc(all, func(a, b Saved) int {
		return cmp.Or(cmp.Compare(a.Team, b.Team), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return all, err
}

// Get reads one case.
func (s Shelf) Get(ctx context.Context, id string) (Saved, error) {
	found, err := s.read(ctx, sessions.Query{Prefix: id, Limit: 1})
	if err != nil {
		return Saved{}, err
	}
	if len(found) == 0 || found[0].ID != id {
		return Saved{}, ErrNoCase
	}
	return found[0], nil
}

func (s Shelf) read(ctx context.Context, query sessions.Query) ([]Saved, error) {
	query.Kind = documentKind
	documents, err := s.Store.Read(ctx, query)
	all := make([]Saved, len(documents))
	for i, d := range documents {
		if err := json.Unmarshal(d.Body, &all[i]); err != nil {
			return nil, fmt.Errorf("reading the test case %s: %w", d.Name, err)
		}
	}
	return all, err
}

// Add stores a case under a new ID.
func (s Shelf) Add(ctx context.Context, c Saved) (Saved, error) {
	all, err := s.List(ctx, c.Project)
	if err != nil {
		return Saved{}, err
	}
	if len(slices.DeleteFunc(all, func(other Saved) bool { return other.Project != c.Project })) >= maxSaved {
		return Saved{}, router.Conflict(fmt.Sprintf("there are %d test cases already, which is the most; delete one first", maxSaved))
	}
	c.ID, c.Revision = strings.TrimPrefix(string(c.Session)+"-"+strings.ToLower(rand.Text()[:16]), "-"), 0
	if c, err = s.Replace(ctx, c); err != nil || c.Session == "" {
		return c, err
	}
	// The session may have been erased since it was read.
	ctx = context.WithoutCancel(ctx)
	if _, err := s.Store.Get(ctx, c.Session); err != nil {
		return Saved{}, errors.Join(err, s.Delete(ctx, c.ID))
	}
	return c, nil
}

// Replace stores the revision that follows a case's. The error is sessions.ErrConflict if it has been changed or deleted.
func (s Shelf) Replace(ctx context.Context, c Saved) (Saved, error) {
	c.Revision++
	body, err := json.Marshal(c)
	if err != nil {
		return Saved{}, err
	}
	return c, s.Store.Write(ctx, sessions.Document{Kind: documentKind, Name: c.ID, Version: c.Revision, Body: body})
}

// Delete removes a case.
func (s Shelf) Delete(ctx context.Context, id string) error {
	return s.Store.Write(ctx, sessions.Document{Kind: documentKind, Name: id})
}

// Erase removes the cases that were saved from a session. It is for router.Options.Erasing.
func (s Shelf) Erase(ctx context.Context, session sessions.ID) error {
	documents, err := s.Store.Read(ctx, sessions.Query{Kind: documentKind, Prefix: string(session) + "-"})
	if err != nil || len(documents) == 0 {
		return err
	}
	for i := range documents {
		documents[i].Body, documents[i].Version = nil, 0
	}
	return s.Store.Write(ctx, documents...)
}
