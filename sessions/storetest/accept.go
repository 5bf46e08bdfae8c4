package storetest

import (
	"strconv"
	"time"

	"switchboard/sessions"
)

func arrivalCreatesSession(s *suite) {
	_, err := s.store.Get(s.T.Context(), id("a"))
	s.ErrorIs(err, sessions.ErrNotFound)

	s.Equal(sessions.Receipt{InboxEnd: 2}, s.accept(Arrival("a", "one", "\x00two\xff")))
	time.Sleep(time.Minute)
	renamed := Arrival("a", "three")
	renamed.Contact.Name = "A {new} name"
	s.accept(renamed)

	session := s.get("a")
	s.Equal(renamed.Contact, session.Contact)
	s.True(session.LastMessage.Equal(time.Now()))
	s.Equal([]string{"one", "\x00two\xff", "three"}, bodies(session.Inbox))
	s.Zero(session.State)
}

func duplicatesAreDropped(s *suite) {
	s.accept(Arrival("a", "one", "one"))
	s.Zero(s.accept(Arrival("a", "one")))
	s.accept(Arrival("a", "one", "two"))
	s.accept(Arrival("b", "one"))

	s.Equal([]string{"one", "two"}, bodies(s.get("a").Inbox))
	s.Equal([]string{"one"}, bodies(s.get("b").Inbox))
}

func duplicateAfterErasure(s *suite) {
	s.accept(Arrival("a", "one"))
	s.NoError(s.store.Erase(s.T.Context(), id("a")))

	s.Zero(s.accept(Arrival("a", "one")))
	_, err := s.store.Get(s.T.Context(), id("a"))
	s.ErrorIs(err, sessions.ErrNotFound)
}

func arrivalClaimsFreeSession(s *suite) {
	s.accept(Arrival("a", "one"))
	work := s.lease("a", "two")
	s.Equal(s.get("a"), work.Session)
	s.False(work.Abandoned)

	late := Arrival("a", "three")
	late.Claim = true
	s.Equal(sessions.Receipt{InboxEnd: 3}, s.accept(late))
	s.Empty(s.claim())
}

func inboxIsPaged(s *suite) {
	var messages []string
	for i := range sessions.InboxPage + 10 {
		messages = append(messages, strconv.Itoa(i))
	}
	work := s.lease("a", messages...)
	s.Equal(messages[:sessions.InboxPage], bodies(work.Inbox))
	s.Equal(len(messages), work.Inbox.Len())

	s.Equal(messages[20:], bodies(s.save(work, sessions.Change{Consume: 20}).Inbox))
}
