package router_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the test of random actions runs")

// storm is two gateways, and seeded faults.
type storm struct {
	*world
	*rand.Rand
	fleet []*gateway
	said  map[string][]string
	kills int
}

func newStorm(w *world, seed uint64) *storm {
	return &storm{world: w, Rand: rand.New(rand.NewPCG(seed, seed)), fleet: []*gateway{w.start(), w.start()}, said: map[string][]string{}}
}

// strikes lets some time pass, picks a gateway, and reports whether a fault befell it.
func (s *storm) strikes() bool {
	s.pass(time.Duration(s.IntN(600)) * time.Millisecond)
	slot := s.IntN(len(s.fleet))
	s.gateway = s.fleet[slot]
	switch n := s.IntN(40); {
	case n == 0:
		s.kill()
		go s.stop()
		s.fleet[slot], s.kills = s.start(), s.kills+1
	case n == 1:
		s.link.down.Store(true)
		s.pass(time.Duration(s.IntN(9000)) * time.Millisecond)
		s.link.down.Store(false)
	case n == 2:
		s.notices.on.Store(!s.notices.on.Load())
	case n < 6:
		s.link.dropReplies.Add(1)
	default:
		return false
	}
	return true
}

func (s *storm) customerSays(chat, text string) {
	s.said[chat] = append(s.said[chat], text)
	s.say(chat, text)
}

func TestUnderRandomFaultsEveryMessageIsAnsweredOnceAndInOrder(t *testing.T) {
	const chats, events = 5, 300
	onBothStores(t, echoAfter(700*time.Millisecond), func(w *world) {
		s := newStorm(w, 7)
		for event := range events {
			if !s.strikes() {
				s.customerSays(strconv.Itoa(s.IntN(chats)), strconv.Itoa(event))
			}
		}
		w.pass(time.Minute)

		w.Positive(s.kills)
		for chat, messages := range s.said {
			replies := slices.Compact(w.platform.delivered(chat)) // the same text may go out again
			w.Equal(messages, strings.Fields(strings.ReplaceAll(strings.Join(replies, " "), "re ", "")))
		}
	})
}

// echoAndAct calls the tool that the last line names, and always ends by repeating the customer's message.
func echoAndAct() fake.Script {
	act := obliging(400 * time.Millisecond)()
	return func(p fake.Prompt) fake.Reply {
		if p.Fresh() {
			return act(p)
		}
		return fake.Say("re " + p.Messages[len(p.Messages)-3].Text).After(400 * time.Millisecond)
	}
}

// operate does something in a chat. In "hands-on" ones, that may relieve the agents of answering.
func (s *storm) operate(chat string, approved map[string]int) {
	actions := []func() error{
		func() error { return s.TakeOver(s.ctx(), id(chat), "Eva") },
		func() error { return s.Reassign(s.ctx(), id(chat), "sales", "Eva") },
		func() error { return s.SetAttributes(s.ctx(), id(chat), map[string]string{"tier": "gold"}) },
	}
	if strings.HasPrefix(chat, "hands-on") {
		actions = append(actions,
			func() error { return s.Release(s.ctx(), id(chat), "Eva") },
			func() error { return s.Forget(s.ctx(), id(chat)) },
			func() error { return s.inbox.Accept(s.ctx(), s.message(chat, channels.Staff, "from the phone")) },
			func() error {
				_, err := s.Write(s.ctx(), id(chat), router.Outbound{Text: "Eva here", Author: "Eva"})
				return err
			})
	}
	if open := s.transcript(chat).Open; len(open) > 0 {
		yes := s.IntN(4) > 0
		if s.must(s.Decide(s.ctx(), open[0].ID, yes, "", "Eva")); yes {
			approved[open[0].Arguments]++
		}
		s.pass(time.Duration(s.IntN(1000)) * time.Millisecond)
	}
	s.must(actions[s.IntN(len(actions))]())
}

// checkAccounts checks that a chat's messages are all in its transcript and its replies all sent, or marked with why not.
func (s *storm) checkAccounts(chat string) {
	transcript, delivered := s.transcript(chat), s.platform.delivered(chat)
	var written []string
	for _, e := range transcript.Entries {
		if e.Role == conversation.Customer {
			written = append(written, e.Text)
		} else if e.Role == conversation.Agent && e.Problem == "" {
			s.Contains(delivered, e.Text)
		}
	}
	s.Equal(s.said[chat], written)
	s.Zero(transcript.Waiting)
	s.NotEqual(router.Human, transcript.State)
	if strings.HasPrefix(chat, "hands-off") {
		for _, message := range s.said[chat] {
			s.Contains(strings.Join(delivered, " "), message)
		}
	}
}

// checkCalls checks that each call ran no more often than it was approved, and a booking at most once more.
func (s *storm) checkCalls(calls []agents.Invocation, approved map[string]int) {
	keys := map[string]bool{}
	for _, call := range calls {
		s.False(keys[call.Key], "%s ran twice", call.Arguments)
		keys[call.Key] = true
		approved[string(call.Arguments)]--
	}
	for arguments, left := range approved {
		s.GreaterOrEqual(left+strings.Count(arguments, "book"), 0, "%s ran too often", arguments)
	}
}

func TestUnderRandomFaultsAndOperatorsNothingIsLostOrDoneTwice(t *testing.T) {
	const events = 400
	chats := []string{"hands-on 1", "hands-on 2", "hands-off 1", "hands-off 2"}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			onBothStores(t, echoAndAct, func(w *world) {
				book, refund := slow(w.give("book", agents.Write), 300*time.Millisecond), slow(w.give("refund", agents.Critical), 300*time.Millisecond)
				w.team.Service.TakeoverTimeout, w.team.Service.Webhook = 4*time.Second, "crm"
				w.hook("crm").delay = 200 * time.Millisecond
				s, approved := newStorm(w, seed), map[string]int{}
				for event := range events {
					switch chat := chats[s.IntN(len(chats))]; {
					case s.strikes():
					case len(s.said[chat]) > 0 && s.IntN(3) == 0:
						s.operate(chat, approved)
					default:
						s.customerSays(chat, fmt.Sprintf("%s #%d.", []string{"hi", "book", "refund"}[s.IntN(3)], event))
					}
				}
				w.pass(time.Minute)

				for _, chat := range chats {
					s.checkAccounts(chat)
				}
				s.checkCalls(slices.Concat(book.Calls(), refund.Calls()), approved)
				w.NotEmpty(book.Calls())
				w.NotEmpty(refund.Calls())
				for _, g := range s.fleet {
					calls := g.link.calls.Load()
					w.pass(10 * time.Second)
					w.Equal(calls, g.link.calls.Load(), "a worker spins")
					w.Zero(g.Working())
				}
			})
		})
	}
}
