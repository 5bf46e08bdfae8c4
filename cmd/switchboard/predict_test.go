package main

import (
	"strings"
	"sync/atomic"
	"testing"

	"switchboard/agents/openai/openaitest"
)

func TestAHandoffLearntBeforeARestartStartsEarlyAfterIt(t *testing.T) {
	onBothStores(t, func(s *shell) {
		var restarted atomic.Bool
		adminAsked := make(chan struct{})
		telegram, _ := s.use(func(r openaitest.Request) openaitest.Reply {
			switch {
			case !restarted.Load() || !strings.HasPrefix(r.LastUser(), "My invoice"):
			case r.Offers("transfer_to_admin"):
				return byTopic(r).After(adminAsked) // so only a guess can lead to an answer
			default:
				close(adminAsked)
			}
			return byTopic(r)
		})
		customer := int64(0)
		ask := func(text string) string {
			customer++
			telegram.Say(customer, text)
			return telegram.Next(s.t, customer).Text
		}
		gateway := s.start("serve")
		for range 20 {
			s.Equal("Sales here", ask("Hello"))
			s.Equal("Admin here", ask("My invoice, please"))
		}
		gateway.terminate()
		s.NoError(gateway.cmd.Wait())

		restarted.Store(true)
		s.start("serve")
		for range 5 {
			s.Equal("Sales here", ask("Hello"))
		}
		s.Equal("Admin here", ask("My invoice, please"))
	})
}
