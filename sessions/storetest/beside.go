package storetest

import (
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

func blobsBelongToSession(s *suite) {
	photo, invoice := sessions.Blob{Name: "photo", Data: []byte{0, 255}}, sessions.Blob{Name: "invoice", Data: []byte("%PDF")}
	missing := func(chat, name string) {
		_, err := s.store.Blob(s.T.Context(), id(chat), name)
		s.ErrorIs(err, sessions.ErrNotFound)
	}
	arrival := Arrival("a", "one", "two")
	arrival.Blobs = []sessions.Blob{photo}
	s.accept(arrival)
	s.save(s.claimOne(), sessions.Change{Blobs: []sessions.Blob{invoice}})

	for _, blob := range []sessions.Blob{photo, invoice} {
		data, err := s.store.Blob(s.T.Context(), id("a"), blob.Name)
		s.NoError(err)
		s.Equal(blob.Data, data)
	}
	missing("b", "photo")
	s.NoError(s.store.Erase(s.T.Context(), id("a")))
	s.accept(Arrival("a", "three"))
	s.accept(arrival) // a duplicate
	missing("a", "photo")
}

func notesAreAddedOnce(s *suite) {
	annotate := func(notes ...sessions.Note) { s.NoError(s.store.Annotate(s.T.Context(), notes)) }
	note := func(line int64, text, flag string) sessions.Note {
		return sessions.Note{Session: id("a"), Line: line, Text: text, Flag: flag}
	}
	annotate(note(1, "before the session", "early"))
	work := s.lease("a", "one")
	s.save(work, sessions.Change{Lines: turn()})
	annotate(note(1, "not sent", "failed"), note(1, "sent", ""), note(1, "sent", ""), note(2, "no such line", "lost"))
	s.save(work, sessions.Change{Number: 2, Lines: turn()})

	lines := s.lines("a", sessions.Span{To: 10, Details: true})
	s.Len(lines, 2)
	s.Empty(lines[0].Notes)
	s.Equal([]string{"not sent", "sent"}, lines[1].Notes)

	aside := Arrival("a", "from the shop")
	aside.Aside, aside.Contact.Name = true, ""
	s.accept(aside)
	s.Equal("failed", s.get("a").Flag)
	s.Equal(contact("a"), s.get("a").Contact)
	s.accept(Arrival("a", "two"))
	annotate(note(1, "not sent", "failed"))
	s.Empty(s.get("a").Flag)
}

func labelsFollowState(s *suite) {
	listed := func(label sessions.Label) (ids []sessions.ID) {
		for after := (sessions.Cursor{}); ; {
			page, err := s.store.List(s.T.Context(), label, after, 1)
			if s.NoError(err); len(page) == 0 {
				return ids
			}
			ids, after = append(ids, page[0].ID), sessions.Cursor{LastMessage: page[0].LastMessage, ID: page[0].ID}
		}
	}
	waiting, human := sessions.State{Approvals: []conversation.Approval{{ID: "1"}}}, sessions.State{HumanUntil: time.Now()}
	held := map[string]sessions.Work{}
	for _, chat := range []string{"a", "b", "c"} {
		held[chat] = s.lease(chat, "one")
		s.save(held[chat], sessions.Change{State: waiting})
		time.Sleep(time.Second)
	}
	s.accept(Arrival("b", "two"))
	s.Equal([]sessions.ID{id("c"), id("b"), id("a")}, listed(sessions.Waiting))

	s.save(held["a"], sessions.Change{Number: 2, State: human, Unlabel: waiting.Labels()})
	s.save(held["b"], sessions.Change{Number: 2, State: waiting, Unlabel: waiting.Labels()})
	s.NoError(s.store.Erase(s.T.Context(), id("c")))
	s.accept(Arrival("c", "two"))
	s.Equal([]sessions.ID{id("b")}, listed(sessions.Waiting))
	s.Equal([]sessions.ID{id("a")}, listed(sessions.Human))
}
