package storetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Fill writes some of everything that a store keeps. It leaves chat "a" due with two messages, "b" idle and "c" leased.
func Fill(t *testing.T, store sessions.Store) {
	s := &suite{T: t, Assertions: require.New(t), store: store}
	state := sessions.State{Handling: "admin", Lines: 2, Outbox: []conversation.Part{{Line: 1, Payload: []byte{0, 255}}}}
	s.save(s.lease("a", "one", "\x00two\xff"), sessions.Change{
		State: state, Consume: 1, Lines: turn(), Release: true, Join: []sessions.Label{"state:waiting", "word:ñ"},
		Blobs: []sessions.Blob{{Name: "photo:1", Data: []byte{0, 255}}, {Name: "invoice", Data: []byte("%PDF")}},
	})
	s.accept(Arrival("a", "three"))
	s.NoError(store.Annotate(t.Context(), []sessions.Note{{Session: id("a"), Line: 1, Text: "sent"}, {Session: id("a"), Line: 1, Text: "read"}}))
	s.save(s.lease("b", "one"), sessions.Change{Consume: 1, Lines: turn()[:1], Release: true, Join: []sessions.Label{"word:ñ"}})
	s.lease("c", "one")
	_, err := store.Remember(t.Context(), "token", "kept")
	s.NoError(err)
	for i := range 40 {
		s.NoError(store.Write(t.Context(), document("team", fmt.Sprint("shop/", i), 1, "\xff"), document("key:{api}", "", 0, "")))
	}
}

// Describe is all that a store holds, decoded as the gateway would and written as JSON, to compare with another store
// or with a file kept beside a stored-format fixture. It leaves out marks, since they expire.
func Describe(t *testing.T, store sessions.Store) string {
	s := &suite{T: t, Assertions: require.New(t), store: store}
	all := map[string]any{}
	s.NoError(store.Export(t.Context(), func(r sessions.Record) error {
		switch {
		case r.Name != nil:
			all["name "+r.Name.Name] = r.Name.Value
		case r.Document != nil:
			all["document "+r.Document.Kind+" "+r.Document.Name] = r.Document
		case r.Blob != nil:
			all["blob "+string(r.Blob.Session)+" "+r.Blob.Name] = r.Blob.Data
		case r.Session != nil:
			all["session "+string(r.Session.ID)] = s.describe(r.Session)
		}
		return nil
	}))
	text, err := json.MarshalIndent(all, "", " ")
	s.NoError(err)
	return string(text)
}

func (s *suite) describe(stored *sessions.StoredSession) map[string]any {
	ctx := s.T.Context()
	session, err := s.store.Get(ctx, stored.ID)
	s.NoError(err)
	session.LastMessage = session.LastMessage.UTC()
	lines, err := s.store.Lines(ctx, stored.ID, sessions.Span{To: int64(len(stored.Lines)), Details: true})
	s.NoError(err)
	var runs []*conversation.Run
	var notes [][]string
	for _, line := range lines {
		runs, notes = append(runs, line.Run), append(notes, line.Notes)
	}
	places := map[sessions.Label]time.Time{}
	for _, label := range append(slices.Collect(maps.Keys(stored.Places)), "") {
		after := sessions.Cursor{Place: time.UnixMicro(cmp.Or(stored.Places[label], stored.LastMessage)), ID: stored.ID + "~"}
		list, err := s.store.List(ctx, label, after, 1)
		s.NoError(err)
		s.Equal(stored.ID, list[0].ID)
		places[label] = list[0].Place.UTC()
	}
	return map[string]any{"session": session, "lines": lines, "runs": runs, "notes": notes, "places": places, "queued": stored.Queued, "leased": stored.Leased}
}
