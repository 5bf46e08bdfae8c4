package storetest

import (
	"slices"
	"strconv"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

func turn() []conversation.Line {
	at := time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)
	run := &conversation.Run{Status: conversation.Completed, Agent: "admin", Steps: []conversation.Step{{Kind: conversation.Handoff, Subject: "admin"}}}
	return []conversation.Line{
		{Seq: 0, At: at, Role: conversation.Customer, Text: "¿mi factura? 🧾"},
		{Seq: 1, At: at, Role: conversation.Agent, Agent: "admin", Text: "Aquí está.", Run: run},
	}
}

func commitIsStoredWhole(s *suite) {
	state := sessions.State{Handling: "admin", Lines: 2, Version: 1<<64 - 1, Outbox: []conversation.Part{{Line: 1, Payload: []byte{0, 255}}}}
	saved := s.save(s.lease("a", "one", "two"), sessions.Change{State: state, Consume: 1, Lines: turn()})

	s.Equal(sessions.Saved{Applied: true, Inbox: sessions.Inbox{First: 1, End: 2, Items: [][]byte{[]byte("two")}}}, saved)
	s.Equal(state, s.get("a").State)
	s.Equal(saved.Inbox, s.get("a").Inbox)
	s.Equal(turn(), s.lines("a", sessions.Span{To: 10, Details: true}))
	s.Equal(turn()[:1], s.lines("a", sessions.Span{To: 1}))
	s.Nil(s.lines("a", sessions.Span{From: 1, To: 2})[0].Run)
	s.Empty(s.lines("a", sessions.Span{From: 1, To: 1}))
}

func repeatedChangeAppliesOnce(s *suite) {
	work := s.lease("a", "one", "two", "three")
	first := sessions.Change{Number: 1, Consume: 1, State: sessions.State{Handling: "sales"}, OnlyIfQuiet: true}
	s.save(work, first)
	s.save(work, sessions.Change{Number: 2, State: sessions.State{Handling: "admin"}})
	s.accept(Arrival("a", "four"))

	again := s.save(work, first)
	s.True(again.Applied)
	s.Equal([]string{"two", "three", "four"}, bodies(again.Inbox))
	s.Equal("admin", s.get("a").State.Handling)

	work.Inbox = again.Inbox
	for range 2 {
		s.Equal(sessions.Saved{Applied: true, Released: true}, s.save(work, sessions.Change{Number: 3, Consume: 1, Release: true, Due: time.Now()}))
	}
	s.Equal([]string{"three", "four"}, bodies(s.claimOne().Inbox))
}

func draftYieldsToNewMessage(s *suite) {
	work := s.lease("a", "one")
	s.accept(Arrival("a", "two"))
	draft := sessions.Change{State: sessions.State{Handling: "admin"}, Consume: 1, Lines: turn(), OnlyIfQuiet: true}

	saved := s.save(work, draft)
	s.False(saved.Applied)
	s.Equal([]string{"one", "two"}, bodies(saved.Inbox))
	s.Zero(s.get("a").State)
	s.Empty(s.lines("a", sessions.Span{To: 10}))

	work.Inbox, draft.Number = saved.Inbox, 2
	s.True(s.save(work, draft).Applied)
}

func newMessageKeepsLease(s *suite) {
	work := s.lease("a", "one")
	s.accept(Arrival("a", "two"))

	saved := s.save(work, sessions.Change{Consume: 1, Release: true})
	s.True(saved.Applied)
	s.False(saved.Released)
	s.Equal([]string{"two"}, bodies(saved.Inbox))
	s.Empty(s.claim())
	s.True(s.renew(work))
}

func lineCanBeRewritten(s *suite) {
	work, lines := s.lease("a", "one"), turn()
	s.save(work, sessions.Change{Lines: lines})
	lines[1].Problem = "blocked"
	bare := lines[1]
	bare.Run = nil
	s.save(work, sessions.Change{Number: 2, Lines: []conversation.Line{bare}})

	s.Equal(lines, s.lines("a", sessions.Span{To: 10, Details: true}))
}

func erasureRemovesSession(s *suite) {
	s.save(s.lease("b", "one"), sessions.Change{Lines: turn(), Consume: 1, Release: true})
	old := s.lease("a", "one", "two")
	s.save(old, sessions.Change{State: sessions.State{Handling: "admin"}, Lines: turn(), Consume: 1})

	s.NoError(s.store.Erase(s.T.Context(), id("a")))
	s.ErrorIs(s.store.Erase(s.T.Context(), id("a")), sessions.ErrNotFound)
	s.lost(old)
	time.Sleep(sessions.LeaseTime)
	s.Empty(s.claim())
	list, err := s.store.List(s.T.Context(), "", sessions.Cursor{}, 10)
	s.NoError(err)
	b := s.get("b")
	b.Place = b.LastMessage
	s.Equal([]sessions.Session{b}, list)
	s.Len(s.lines("b", sessions.Span{To: 10}), 2)

	reborn := s.lease("a", "three")
	s.Zero(reborn.State)
	s.Equal([]string{"three"}, bodies(reborn.Inbox))
	s.Empty(s.lines("a", sessions.Span{To: 10}))
	s.lost(old)
}

func listIsPaged(s *suite) {
	var want, got []sessions.ID
	for group := range 3 {
		var ties []sessions.ID
		for i := range 40 {
			chat := strconv.Itoa(100*group + i)
			s.accept(Arrival(chat, "one"))
			ties = append(ties, id(chat))
		}
		slices.Sort(ties)
		want = append(want, ties...)
		time.Sleep(time.Microsecond)
	}
	s.accept(Arrival("0", "two"))
	want = append(slices.DeleteFunc(want, func(other sessions.ID) bool { return other == id("0") }), id("0"))
	slices.Reverse(want)

	for after := (sessions.Cursor{}); ; {
		page, err := s.store.List(s.T.Context(), "", after, 7)
		s.NoError(err)
		s.LessOrEqual(len(page), 7)
		if len(page) == 0 {
			break
		}
		for _, session := range page {
			s.Positive(session.Inbox.Len())
			got, after = append(got, session.ID), sessions.Cursor{Place: session.Place, ID: session.ID}
		}
	}
	s.Equal(want, got)
}

func firstValueIsRemembered(s *suite) {
	recall := func() string {
		value, err := s.store.Recall(s.T.Context(), "token")
		s.NoError(err)
		return value
	}
	s.Empty(recall())
	defer func() { s.Equal("first", recall()) }()
	for _, value := range []string{"first", "second"} {
		kept, err := s.store.Remember(s.T.Context(), "token", value)
		s.NoError(err)
		s.Equal("first", kept)
	}
}

func largeWritesAreWhole(s *suite) {
	const count = 4500
	var messages []string
	var lines []conversation.Line
	for seq := range int64(count) {
		messages, lines = append(messages, strconv.FormatInt(seq, 10)), append(lines, conversation.Line{Seq: seq})
	}
	saved := s.save(s.lease("a", messages...), sessions.Change{Consume: count - 1, Lines: lines})

	s.Equal(messages[count-1:], bodies(saved.Inbox))
	s.Equal(lines, s.lines("a", sessions.Span{To: count}))
}
