package storetest

import (
	"context"
	"sync"
	"time"

	"switchboard/sessions"
)

func document(kind, name string, version int64, body string) sessions.Document {
	return sessions.Document{Kind: kind, Name: name, Version: version, Body: []byte(body)}
}

func (s *suite) read(q sessions.Query) []sessions.Document {
	documents, err := s.store.Read(s.T.Context(), q)
	s.NoError(err)
	return documents
}

func documentsAreVersioned(s *suite) {
	write := func(documents ...sessions.Document) error { return s.store.Write(s.T.Context(), documents...) }
	teams, keys := sessions.Query{Kind: "team"}, sessions.Query{Kind: "key"}
	s.NoError(write())
	s.ErrorIs(write(document("team", "shop", 2, "early")), sessions.ErrConflict)
	for range 2 {
		s.NoError(write(document("team", "shop", 1, "\x00first\xff"), document("key", "shop", 1, "")))
	}
	s.ErrorIs(write(document("key", "shop", 2, "lost"), document("team", "shop", 1, "rival")), sessions.ErrConflict)
	s.Equal([]sessions.Document{document("team", "shop", 1, "\x00first\xff")}, s.read(teams))
	s.Equal([]sessions.Document{document("key", "shop", 1, "")}, s.read(keys))

	s.NoError(write(document("team", "shop", 2, "second")))
	s.NoError(write(document("team", "shop", 0, "whatever is there")))
	s.Equal([]sessions.Document{document("team", "shop", 3, "whatever is there")}, s.read(teams))

	s.ErrorIs(write(sessions.Document{Kind: "key", Name: "shop", Version: 1}), sessions.ErrConflict)
	for range 2 {
		s.NoError(write(sessions.Document{Kind: "team", Name: "shop", Version: 4}, sessions.Document{Kind: "key", Name: "shop"}))
	}
	s.Empty(s.read(teams))
	s.Empty(s.read(keys))
	s.NoError(write(document("team", "shop", 1, "anew")))
}

func documentsAreReadInOrder(s *suite) {
	for _, name := range []string{"b/2", "é", "a", "b/10", "B", "b/é", "b0"} {
		s.NoError(s.store.Write(s.T.Context(), document("team", name, 0, name), document("teams", name+"?", 0, "")))
	}
	for query, want := range map[sessions.Query][]string{
		{}:                                   {"B", "a", "b/10", "b/2", "b/é", "b0", "é"},
		{Limit: 2, Reverse: true}:            {"é", "b0"},
		{Prefix: "b/"}:                       {"b/10", "b/2", "b/é"},
		{Prefix: "b/", After: "b/10"}:        {"b/2", "b/é"},
		{Prefix: "b/", After: "B", Limit: 1}: {"b/10"},
		{Prefix: "b/", After: "b/é", Reverse: true}: {"b/2", "b/10"},
		{Prefix: "b/", After: "z", Reverse: true}:   {"b/é", "b/2", "b/10"},
		{Prefix: "b/", After: "z"}:                  nil,
		{Prefix: "%"}:                               nil,
	} {
		var names []string
		query.Kind = "team"
		for _, d := range s.read(query) {
			names = append(names, d.Name)
		}
		s.Equal(want, names, "%+v", query)
	}
}

func namedLeaseHasOneHolder(s *suite) {
	hold := func(name, holder string, d time.Duration) bool {
		held, err := s.store.Hold(s.T.Context(), name, holder, d)
		s.NoError(err)
		return held
	}
	s.True(hold("poller", "a", time.Minute))
	s.True(hold("device", "b", time.Minute))
	time.Sleep(time.Second)
	s.True(hold("poller", "a", time.Minute))
	s.False(hold("poller", "b", 0))
	time.Sleep(time.Minute - time.Millisecond)
	s.False(hold("poller", "b", time.Minute))
	time.Sleep(time.Millisecond)
	s.True(hold("poller", "b", time.Minute))
	s.False(hold("poller", "a", time.Minute))
	s.False(hold("poller", "b", 0))
	s.True(hold("poller", "a", time.Minute))
}

func ownNoticesAreNotHeard(s *suite) {
	ctx, cancel := context.WithTimeout(s.T.Context(), 2*time.Second)
	defer cancel()
	var listening sync.WaitGroup
	listening.Go(func() { s.store.Listen(ctx, func(notice []byte) { s.T.Errorf("heard %q", notice) }) })
	time.Sleep(time.Second)
	s.NoError(s.store.Announce(ctx, []byte("changed")))
	listening.Wait()
	s.Error(ctx.Err())
}
