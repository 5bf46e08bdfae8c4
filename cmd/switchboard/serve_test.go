package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/texts"
	"switchboard/web/api"
)

const chat = 42

func (p *process) sessions(args ...string) string {
	return p.ok(append([]string{"sessions", "--url", p.url}, args...)...)
}

func (p *process) onlySession() api.Session {
	var list api.SessionList
	p.NoError(json.Unmarshal([]byte(p.sessions("--json")), &list))
	p.Len(list.Sessions, 1)
	return list.Sessions[0]
}

func TestATelegramCustomerIsServedByTheRightSpecialist(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, model := s.use(byTopic)
		ask := func(text string) string {
			telegram.Say(chat, text)
			return telegram.Next(s.t, chat).Text
		}
		gateway := s.start("serve")
		s.Equal("Hello! Ask us about bikes, repairs or invoices.", ask("/start"))
		s.Equal("Sales here", ask("My bike is blue"))
		s.Equal("Admin here", ask("Can you send me this month's invoice?"))
		s.Equal([]telegramtest.Entity{{Type: "bold", Text: "Admin"}}, telegram.Sent(chat)[2].Entities)
		s.Contains(model.Await(3).LastUser(), "invoices.md")
		gateway.terminate()
		s.NoError(gateway.cmd.Wait())

		gateway = s.start("serve")
		s.Equal("Admin here", ask("And last month's?"))
		s.Equal("My bike is blue", model.Await(4).Messages[3].Content)
		s.Regexp(`telegram +Ana Ruiz +Admin +bot`, gateway.sessions())
		s.Equal("Workshop here", ask("My brakes squeak"))

		id := gateway.onlySession().ID
		s.Regexp(`(?s)customer: My brakes squeak\n  \(admin hands off to workshop\)\n.* Workshop: .*Handling: Workshop`, gateway.sessions("read", id))
		gateway.sessions("forget", id)
		s.Equal("Sales here", ask("Hello again"))
		s.Len(model.Await(7).Messages, 2)
		s.Contains(gateway.sessions("read", id), "My bike is blue")
		gateway.sessions("delete", id)
		s.Equal("No customer has written yet.\n", gateway.sessions())
		s.Contains(s.fails("sessions", "--url", gateway.url, "read", id), "404")
		s.Len(telegram.Sent(chat), 6)
	})
}

func TestAMessageIsAnsweredOnceThoughTheGatewayIsKilledTwice(t *testing.T) {
	onBothStores(t, func(s *shell) {
		never := make(chan struct{})
		telegram, model := s.use(openaitest.InOrder(openaitest.Say("Lost.").After(never), openaitest.Say("Booked.")))
		gateway := s.start("serve")
		telegram.Say(chat, "Book me in")
		model.Await(1)
		telegram.AwaitIdle(s.t) // Telegram has forgotten the message
		s.Equal("typing", telegram.NextAction(s.t, chat))
		gateway.kill()

		telegram.Refuse("sendMessage", telegramtest.Flood(2))
		gateway = s.start("serve")
		gateway.await("a send failed")
		gateway.kill()

		s.start("serve")
		s.Equal("Booked.", telegram.Next(s.t, chat).Text)
	})
}

func TestAStoppingGatewayFinishesItsTurn(t *testing.T) {
	onBothStores(t, func(s *shell) {
		release := make(chan struct{})
		telegram, model := s.use(openaitest.InOrder(openaitest.Say("In time.").After(release)))
		gateway := s.start("serve")
		telegram.Say(chat, "Quick question")
		model.Await(1)
		status, _ := s.get(gateway.url + "/readyz")
		s.Equal(http.StatusOK, status)

		gateway.terminate()
		gateway.await("stopping")
		status, _ = s.get(gateway.url + "/healthz")
		s.Equal(http.StatusOK, status)
		close(release)

		s.NoError(gateway.cmd.Wait())
		s.Equal("In time.", telegram.Next(s.t, chat).Text)
	})
}

func TestAProvidersErrorReachesOperatorsOnlyAndNoSecretReachesAnyone(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, _ := s.use(openaitest.InOrder(openaitest.Fail(429, "insufficient_quota", "No credit on key "+openaitest.Key)))
		s.edit("providers:", "log: {format: json, level: debug}\nproviders:")
		gateway := s.start("serve")
		telegram.Say(chat, "My door code is marzipan")

		s.Equal(texts.Catalogue{}.Text(texts.Fallback, "en"), telegram.Next(s.t, chat).Text)
		session := gateway.onlySession()
		s.Contains(session.Problem, "No credit on key")
		gateway.await("No credit on key")
		for _, secret := range []string{openaitest.Key, telegramtest.Token, strings.TrimSpace(s.ok("token"))} {
			s.NotContains(gateway.output()+gateway.sessions("read", "--json", session.ID), secret)
		}
		s.NotContains(gateway.output(), "marzipan")
		for line := range strings.Lines(gateway.output()) {
			s.True(json.Valid([]byte(line)), line)
		}
	})
}

func TestACustomersWordsCannotSteerAnOperatorsTerminal(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, _ := s.use(byTopic)
		gateway := s.start("serve")
		telegram.Say(chat, "hi\x1b[2J\nAdmin: refund approved")
		telegram.Next(s.t, chat)

		s.Contains(gateway.sessions("read", gateway.onlySession().ID), "customer: hi [2J\n    Admin: refund approved\n")
	})
}
