package storetest

import (
	"slices"
	"strconv"
	"strings"
	"time"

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
	note := func(line int64, text string) sessions.Note {
		return sessions.Note{Session: id("a"), Line: line, Text: text}
	}
	annotate(note(1, "before the session"))
	work := s.lease("a", "one")
	s.save(work, sessions.Change{Lines: turn()})
	annotate(note(1, "not sent"), note(1, "sent"), note(1, "sent"), note(2, "no such line"))
	s.save(work, sessions.Change{Number: 2, Lines: turn()})

	lines := s.lines("a", sessions.Span{To: 10, Details: true})
	s.Len(lines, 2)
	s.Empty(lines[0].Notes)
	s.Equal([]string{"not sent", "sent"}, lines[1].Notes)

	aside := Arrival("a", "from the shop")
	aside.Aside, aside.Contact.Name = true, ""
	s.accept(aside)
	s.Equal(contact("a"), s.get("a").Contact)
}

// listed reads a list a session at a time, from a cursor on.
func (s *suite) listed(label sessions.Label, after sessions.Cursor) (chats []string) {
	for {
		page, err := s.store.List(s.T.Context(), label, after, 1)
		if s.NoError(err); len(page) == 0 {
			return chats
		}
		chats, after = append(chats, page[0].Contact.Chat), sessions.Cursor{Place: page[0].Place, ID: page[0].ID}
	}
}

func sessionsJoinAndLeaveLists(s *suite) {
	var start sessions.Cursor
	waiting, human := []sessions.Label{"state:waiting", "{any}:%s ñ"}, []sessions.Label{"state:human"}
	held := map[string]sessions.Work{}
	for _, chat := range []string{"a", "b", "c"} {
		held[chat] = s.lease(chat, "one")
		s.save(held[chat], sessions.Change{Join: waiting})
		time.Sleep(time.Second)
	}
	s.accept(Arrival("b", "two"))
	s.Equal([]string{"c", "b", "a"}, s.listed(waiting[0], start))
	s.Equal([]string{"b", "a"}, s.listed(waiting[0], sessions.Cursor{Place: held["c"].LastMessage}))
	s.Equal([]string{"a"}, s.listed("", sessions.Cursor{Place: held["c"].LastMessage}))

	s.save(held["a"], sessions.Change{Number: 2, Leave: waiting, Join: human})
	s.save(held["b"], sessions.Change{Number: 2, Leave: waiting, Join: waiting})
	s.Equal([]string{"b", "c"}, s.listed(waiting[1], start))
	s.Equal([]string{"a"}, s.listed(human[0], start))

	for _, chat := range []string{"b", "c"} {
		s.NoError(s.store.Erase(s.T.Context(), id(chat)))
		s.accept(Arrival(chat, "three"))
	}
	s.Empty(s.listed(waiting[0], start))
	s.Empty(s.listed(waiting[1], start))
}

// listOfLikeIDs has the latest sessions all in one part of a store that is split by ID.
func listOfLikeIDs(s *suite) {
	var want, got []sessions.ID
	for chat := 0; len(want) < 30; chat++ {
		if a := Arrival(strconv.Itoa(chat), "one"); chat < 10 || strings.HasSuffix(string(a.Session), "0") {
			s.accept(a)
			want = slices.Insert(want, 0, a.Session)
			time.Sleep(time.Second)
		}
	}
	page, err := s.store.List(s.T.Context(), "", sessions.Cursor{}, 25)
	s.NoError(err)
	for _, session := range page {
		got = append(got, session.ID)
	}
	s.Equal(want[:25], got)
}
