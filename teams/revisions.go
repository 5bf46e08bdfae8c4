package teams

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"switchboard/sessions"
)

const revisionsPerPage = 50

// Revisions lists up to 50 revisions, the latest first: those before a number, unless that is 0. A deleted thing has them too.
func (c *Catalog) Revisions(ctx context.Context, actor Actor, ref Ref, before int64) ([]Revision, error) {
	if _, _, err := c.lookUp(ctx, actor, ref, true); err != nil {
		return nil, err
	}
	query := sessions.Query{Kind: revisionKind, Prefix: ref.ID + "/", Reverse: true, Limit: revisionsPerPage}
	if before > 0 {
		query.After = revisionName(ref.ID, before)
	}
	revisions := []Revision{}
	err := readEach(ctx, c.store, query, func(_ sessions.Document, r Revision) {
		if actor.sees(r.Project) { // the ID may once have been another project's
			revisions = append(revisions, r)
		}
	})
	return revisions, err
}

// Revision reads one revision.
func (c *Catalog) Revision(ctx context.Context, actor Actor, ref Ref, number int64) (Revision, error) {
	revisions, err := c.Revisions(ctx, actor, ref, number+1)
	if err != nil {
		return Revision{}, err
	}
	if len(revisions) == 0 || revisions[0].Number != number {
		return Revision{}, &NotFoundError{"revision", strconv.FormatInt(number, 10)}
	}
	return revisions[0], nil
}

// Restore makes an earlier revision's document the next revision. Unless revision is 0, it must be the current one.
func (c *Catalog) Restore(ctx context.Context, actor Actor, ref Ref, revision, earlier int64) (Item, error) {
	old, err := c.Revision(ctx, actor, ref, earlier)
	if err != nil {
		return Item{}, err
	}
	return c.commit(ctx, actor, ref.ID, func(s *snapshot) ([]change, error) {
		r, err := s.expect(actor, ref, revision, true)
		if err != nil {
			return nil, err
		}
		r = r.revised(actor.Name, "restore", old.Definition)
		return []change{{r, ref.ID, actor.Name, "restore", fmt.Sprintf("revision %d, from %d", r.Number, earlier)}}, nil
	})
}

// Difference is one field that two revisions do not agree on.
type Difference struct {
	Field string          `json:"field"`          // such as limits.max_hops; a list is one field
	From  json.RawMessage `json:"from,omitempty"` // absent if the field was
	To    json.RawMessage `json:"to,omitempty"`
}

// Diff lists what changed from one revision to another, by field.
func (c *Catalog) Diff(ctx context.Context, actor Actor, ref Ref, from, to int64) ([]Difference, error) {
	older, err := c.Revision(ctx, actor, ref, from)
	if err != nil {
		return nil, err
	}
	newer, err := c.Revision(ctx, actor, ref, to)
	if err != nil {
		return nil, err
	}
	return diff(older.Document, newer.Document), nil
}

// Fields lists a revision's fields, as differences from nothing.
func (r Revision) Fields() []Difference { return diff(nil, r.Document) }

func diff(from, to json.RawMessage) []Difference {
	before, after, differences := fieldsOf(from), fieldsOf(to), []Difference{}
	for _, key := range union(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		switch a, b := before[key], after[key]; {
		case fieldsOf(a) != nil && fieldsOf(b) != nil:
			for _, inner := range diff(a, b) {
				inner.Field = key + "." + inner.Field
				differences = append(differences, inner)
			}
		case a == nil || b == nil || !jsonpatch.Equal(a, b):
			differences = append(differences, Difference{key, a, b})
		}
	}
	return differences
}
