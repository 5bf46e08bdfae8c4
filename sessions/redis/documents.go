package redis

import (
	"cmp"
	"context"
	"fmt"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

func documentKeys(kind string) []string { return []string{namesPrefix + kind, bodiesPrefix + kind} }

// Write implements sessions.Store.
func (s *Store) Write(ctx context.Context, documents ...sessions.Document) error {
	if len(documents) == 0 {
		return nil
	}
	c := &call{script: deleteScript}
	for _, d := range documents {
		c.keys = append(c.keys, documentKeys(d.Kind)...)
		c.args = append(c.args, d.Name, d.Version, d.Body == nil, d.Body)
		if d.Body != nil {
			c.script = writeScript
		}
	}
	written, err := s.confirm(ctx, c)
	switch {
	case err != nil:
		return fmt.Errorf("writing documents: %w", err)
	case !written:
		return sessions.ErrConflict
	}
	return nil
}

// Read implements sessions.Store.
func (s *Store) Read(ctx context.Context, q sessions.Query) (documents []sessions.Document, _ error) {
	from, to := record.Names(q)
	args := []any{"[" + from, "(" + to}
	if q.Reverse {
		args = []any{args[1], args[0], "REV"}
	}
	r, err := s.ask(ctx, &call{script: readScript, keys: documentKeys(q.Kind), args: append(args, "BYLEX", "LIMIT", 0, cmp.Or(q.Limit, -1))}, nil)
	if err != nil {
		return nil, fmt.Errorf("reading documents: %w", err)
	}
	for len(r) > 0 {
		documents = append(documents, sessions.Document{Kind: q.Kind, Name: r.text(), Version: r.number(), Body: []byte(r.text())})
	}
	return documents, nil
}
