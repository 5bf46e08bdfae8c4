// Package storetest is the suite that every sessions.Store passes, and so the working definition of that contract.
package storetest

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Opener opens the same data each time that it is called.
type Opener func(t *testing.T) sessions.Store

var timeless = map[string]func(*suite){
	"duplicates are dropped":                       duplicatesAreDropped,
	"a duplicate does not bring a session back":    duplicateAfterErasure,
	"an arrival claims only a free session":        arrivalClaimsFreeSession,
	"a long inbox is read a page at a time":        inboxIsPaged,
	"seizing raises the fence":                     seizingRaisesTheFence,
	"a commit is stored whole":                     commitIsStoredWhole,
	"a repeated change is applied once":            repeatedChangeAppliesOnce,
	"a draft yields to a new message":              draftYieldsToNewMessage,
	"a new message keeps the session leased":       newMessageKeepsLease,
	"a line can be rewritten":                      lineCanBeRewritten,
	"blobs belong to their session":                blobsBelongToSession,
	"notes are added once, with no lease":          notesAreAddedOnce,
	"the first value is remembered":                firstValueIsRemembered,
	"documents are written all or none":            documentsAreVersioned,
	"documents are read in order":                  documentsAreReadInOrder,
	"racing workers take each message once, whole": racingWorkers,
	"a change may be large":                        largeWritesAreWhole,
}

var timed = map[string]func(*suite){
	"an arrival creates its session":            arrivalCreatesSession,
	"claims go by channel and due time":         claimsGoByDueTime,
	"a lease that runs out is taken over":       expiredLeaseIsTakenOver,
	"a renewed lease is kept":                   renewedLeaseIsKept,
	"a parked session waits for its time":       parkedSessionWaits,
	"erasure removes one session and its lease": erasureRemovesSession,
	"a list of like IDs is whole":               listOfLikeIDs,
	"the list is paged without gaps":            listIsPaged,
	"sessions join and leave lists":             sessionsJoinAndLeaveLists,
	"a named lease has one holder":              namedLeaseHasOneHolder,
	"a gateway does not hear itself":            ownNoticesAreNotHeard,
	"work survives a restart":                   workSurvivesRestart,
}

// Run tests a store. Prepare sets up empty storage for one test, which then runs under a fake clock.
func Run(t *testing.T, prepare func(t *testing.T) Opener) {
	bubble := func(t *testing.T, test func(*testing.T)) {
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(time.Second) // a closed client may have a goroutine asleep
			test(t)
		})
	}
	run(t, timeless, prepare, bubble)
	run(t, timed, prepare, bubble)
}

// RunTimeless is the part of Run that needs no fake clock, for a store whose client cannot run under one.
func RunTimeless(t *testing.T, prepare func(t *testing.T) Opener) {
	run(t, timeless, prepare, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func run(t *testing.T, tests map[string]func(*suite), prepare func(t *testing.T) Opener, within func(*testing.T, func(*testing.T))) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			open := prepare(t)
			within(t, func(t *testing.T) {
				s := &suite{T: t, Assertions: require.New(t), store: open(t), open: open}
				defer func() { s.NoError(s.store.Close()) }()
				test(s)
			})
		})
	}
}

type suite struct {
	T *testing.T
	*require.Assertions
	store sessions.Store
	open  Opener
}

const channel = "telegram"

func contact(chat string) conversation.Contact {
	return conversation.Contact{Address: conversation.Address{Channel: channel, Account: "1", Chat: chat}, Name: "Customer " + chat}
}

func id(chat string) sessions.ID { return sessions.IDOf(contact(chat).Address) }

// Arrival is messages from a chat, each of which is its own ID.
func Arrival(chat string, messages ...string) sessions.Arrival {
	a := sessions.Arrival{Session: id(chat), Contact: contact(chat)}
	for _, m := range messages {
		a.Items = append(a.Items, sessions.Item{Mark: sessions.MarkOf(a.Session, m), KeepMark: time.Hour, Body: []byte(m)})
	}
	return a
}

func (s *suite) accept(a sessions.Arrival) sessions.Receipt {
	receipts, err := s.store.Accept(s.T.Context(), []sessions.Arrival{a})
	s.NoError(err)
	return receipts[0]
}

// lease accepts messages for a free session and claims it.
func (s *suite) lease(chat string, messages ...string) sessions.Work {
	a := Arrival(chat, messages...)
	a.Claim = true
	work := s.accept(a).Work
	s.NotNil(work)
	return *work
}

func (s *suite) claim() []sessions.Work {
	claimed, err := s.store.Claim(s.T.Context(), []string{channel}, 100)
	s.NoError(err)
	return claimed
}

func (s *suite) claimOne() sessions.Work {
	claimed := s.claim()
	s.Len(claimed, 1)
	return claimed[0]
}

// by completes the first change that the holder of work makes, or the one that it numbers.
func by(work sessions.Work, c sessions.Change) sessions.Change {
	c.Lease, c.Number, c.InboxEnd = work.Lease(), max(1, c.Number), work.Inbox.End
	return c
}

func (s *suite) save(work sessions.Work, c sessions.Change) sessions.Saved {
	saved, err := s.store.Save(s.T.Context(), by(work, c))
	s.NoError(err)
	return saved
}

func (s *suite) lost(work sessions.Work) {
	s.False(s.renew(work))
	_, err := s.store.Save(s.T.Context(), by(work, sessions.Change{Number: 99}))
	s.ErrorIs(err, sessions.ErrLeaseLost)
}

func (s *suite) renew(work sessions.Work) bool {
	held, err := s.store.Renew(s.T.Context(), []sessions.Lease{work.Lease()})
	s.NoError(err)
	return held[0]
}

func (s *suite) get(chat string) sessions.Session {
	session, err := s.store.Get(s.T.Context(), id(chat))
	s.NoError(err)
	return session
}

func (s *suite) lines(chat string, span sessions.Span) []conversation.Line {
	lines, err := s.store.Lines(s.T.Context(), id(chat), span)
	s.NoError(err)
	return lines
}

func bodies(inbox sessions.Inbox) (all []string) {
	for _, item := range inbox.Items {
		all = append(all, string(item))
	}
	return all
}
