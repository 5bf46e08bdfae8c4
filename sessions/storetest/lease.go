package storetest

import (
	"strconv"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/conversation"
	"switchboard/sessions"
)

func claimsGoByDueTime(s *suite) {
	elsewhere := Arrival("z", "one")
	elsewhere.Contact.Channel = "web"
	for _, a := range []sessions.Arrival{elsewhere, Arrival("c", "one"), Arrival("a", "one"), Arrival("b", "one"), Arrival("c", "two")} {
		s.accept(a)
		time.Sleep(time.Millisecond)
	}

	first, err := s.store.Claim(s.T.Context(), []string{"idle", channel}, 2)
	s.NoError(err)
	s.Len(first, 2)
	s.Equal([]sessions.ID{id("c"), id("a")}, []sessions.ID{first[0].ID, first[1].ID})
	s.Equal([]string{"one", "two"}, bodies(first[0].Inbox))
	s.Equal(id("b"), s.claimOne().ID)
}

func expiredLeaseIsTakenOver(s *suite) {
	old := s.lease("a", "one")
	time.Sleep(sessions.LeaseTime - time.Millisecond)
	s.Empty(s.claim())
	time.Sleep(time.Millisecond)

	work := s.claimOne()
	s.True(work.Abandoned)
	s.Greater(work.Fence, old.Fence)
	s.Equal([]string{"one"}, bodies(work.Inbox))
	s.lost(old)
}

func renewedLeaseIsKept(s *suite) {
	work := s.lease("a", "one")
	s.accept(Arrival("a", "two"))
	for _, keep := range []func(){
		func() { s.True(s.renew(work)) },
		func() { s.True(s.save(work, sessions.Change{Number: 1}).Applied) },
		func() { s.True(s.save(work, sessions.Change{Number: 1}).Applied) },
		func() { s.False(s.save(work, sessions.Change{Number: 2, OnlyIfQuiet: true}).Applied) },
	} {
		time.Sleep(time.Hour) // it ran out, but nobody took it
		keep()
		time.Sleep(sessions.LeaseTime - time.Millisecond)
		s.Empty(s.claim())
	}
}

func seizingRaisesTheFence(s *suite) {
	_, err := s.store.Seize(s.T.Context(), id("a"))
	s.ErrorIs(err, sessions.ErrNotFound)

	old := s.lease("a", "one")
	s.save(old, sessions.Change{State: sessions.State{Handling: "admin"}})
	work, err := s.store.Seize(s.T.Context(), id("a"))
	s.NoError(err)
	s.Equal("admin", work.State.Handling)
	s.lost(old)

	s.save(work, sessions.Change{State: sessions.State{Handling: "sales"}})
	s.Equal("sales", s.get("a").State.Handling)
}

func parkedSessionWaits(s *suite) {
	work := s.lease("a", "one")
	s.True(s.save(work, sessions.Change{Release: true, Due: time.Now().Add(time.Minute)}).Released)
	s.lost(work)
	time.Sleep(time.Minute - time.Millisecond)
	s.Empty(s.claim())
	time.Sleep(time.Millisecond)
	work = s.claimOne()
	s.False(work.Abandoned)

	s.save(work, sessions.Change{Release: true, Due: time.Now().Add(time.Hour)})
	s.accept(Arrival("a", "two"))
	work = s.claimOne() // a message wakes it early

	s.save(work, sessions.Change{Consume: 2, Release: true})
	time.Sleep(2 * time.Hour)
	s.Empty(s.claim())
}

func workSurvivesRestart(s *suite) {
	state := sessions.State{Handling: "admin", Outbox: []conversation.Part{{Line: 1, Payload: []byte("reply")}}}
	s.save(s.lease("a", "one", "two"), sessions.Change{State: state, Consume: 1})
	s.NoError(s.store.Close())
	s.store = s.open(s.T)
	time.Sleep(sessions.LeaseTime)

	s.Zero(s.accept(Arrival("a", "one")))
	work := s.claimOne()
	s.True(work.Abandoned)
	s.Equal(state, work.State)
	s.Equal([]string{"two"}, bodies(work.Inbox))
}

// racingWorkers has every chat's messages accepted twice at once. Whoever gets the lease moves the inbox to the transcript.
func racingWorkers(s *suite) {
	const chats, messages = 8, 25
	ctx := s.T.Context()
	drain := func(work sessions.Work) {
		for number := int64(1); ; number++ {
			change := sessions.Change{Number: number, Consume: len(work.Inbox.Items), Release: true}
			for _, body := range bodies(work.Inbox) {
				change.Lines = append(change.Lines, conversation.Line{Seq: work.State.Lines, Text: body})
				work.State.Lines++
			}
			change.State = work.State
			saved, err := s.store.Save(ctx, by(work, change))
			if !assert.NoError(s.T, err) || saved.Released {
				return
			}
			work.Inbox = saved.Inbox
		}
	}
	var all sync.WaitGroup
	for sender := range 2 * chats {
		all.Go(func() {
			for i := range messages {
				a := Arrival(strconv.Itoa(sender%chats), strconv.Itoa(i))
				a.Claim = true
				if receipts, err := s.store.Accept(ctx, []sessions.Arrival{a}); assert.NoError(s.T, err) && receipts[0].Work != nil {
					all.Go(func() { drain(*receipts[0].Work) })
				}
			}
		})
	}
	all.Wait()

	for chat := range chats {
		lines := s.lines(strconv.Itoa(chat), sessions.Span{To: 2 * messages})
		s.Len(lines, messages)
		for i, line := range lines {
			s.Equal(strconv.Itoa(i), line.Text)
		}
	}
}
