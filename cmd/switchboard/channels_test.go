package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"switchboard/agents/openai/openaitest"
	meta "switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/texts"
)

func TestAdminSendsTheInvoiceThatItsToolFetches(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, _ := s.use(openaitest.InOrder(
			openaitest.Transfer("admin"), openaitest.Reply{Calls: []openaitest.Call{{Name: "latest_invoice"}}}, openaitest.Say("Here it is.")))
		s.start("serve")
		telegram.Say(chat, "This month's invoice, please")

		s.Contains(telegram.Next(s.t, chat).Text, "Here it is.")
		invoice := telegram.Next(s.t, chat).File
		s.Regexp(`\.pdf$`, invoice.Name)
		s.Equal("%PDF", string(invoice.Data[:4]))
	})
}

func TestVoiceNotesPhotosAndDocumentsReachTheAgents(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, model := s.use(byTopic)
		s.set("SWITCHBOARD_TRANSCRIPTION_MODEL", "openai/whisper-1")
		s.start("serve")
		send := func(members string) string {
			telegram.Post(chat, members)
			return telegram.Next(s.t, chat).Text
		}

		s.Contains(send(`"voice":{"mime_type":"audio/ogg",`+telegram.Upload([]byte("my brakes squeak"))+`}`), "Workshop here")
		send(`"caption":"Look","photo":[{"width":90,"height":90,` + telegram.Upload([]byte("\x89PNG\r\n\x1a\n a rim")) + `}]`)
		s.Len(model.Await(3).Messages[3].Images, 1)
		send(`"document":{"file_name":"order.csv",` + telegram.Upload([]byte("part;price\nrim;49,90\n")) + `}`)
		s.Contains(model.Await(4).LastUser(), "49,90")
		s.Equal(texts.Catalogue{}.Text(texts.Unreadable, "en"), send(`"document":{"file_name":"game.exe",`+telegram.Upload([]byte("MZ\x00\x01"))+`}`))
	})
}

func TestTheShopWritesFirstOnWhatsAppAndTheReplyFindsItsAgent(t *testing.T) {
	onBothStores(t, func(s *shell) {
		_, model := s.use(byTopic)
		graph, ana := meta.Start(s.t), meta.Customer{UserID: "US.41", Phone: "15550100041", Name: "Ana"}
		s.edit("channels:", fmt.Sprintf("channels:\n  wa: {type: whatsapp_cloud, team: shop, api_url: %s, phone_number_id: %s, token: %s, app_secret: %s, verify_token: %s}",
			graph.URL, meta.PhoneNumberID, meta.Token, meta.AppSecret, meta.VerifyToken))
		gateway := s.start("serve")
		graph.Subscribe(s.t, gateway.url+"/webhooks/wa")

		for _, duplicate := range []string{"false", "true"} {
			s.Contains(gateway.call(http.MethodPost, "/api/v1/channels/wa/messages", `{"to":"+1 (555) 010-0041","agent":"workshop","idempotency_key":"job-7",
				"text":"Your bike is ready.","template":{"name":"bike_ready","language":"en"}}`), `"duplicate":`+duplicate)
		}
		first := graph.Next(s.t, ana)
		s.Equal("bike_ready", first.Template)
		graph.Notify(s.t, meta.Status(first, "read"))
		graph.Say(s.t, ana, "When can I come?")

		s.Equal("*Workshop* here", graph.Next(s.t, ana).Text)
		s.Equal("Your bike is ready.", model.Await(1).Messages[2].Content)
		session := gateway.onlySession()
		s.Equal("+15550100041", session.Phone)
		s.Eventually(func() bool {
			return strings.Contains(gateway.sessions("read", "--json", session.ID), `"delivery":"read"`)
		}, time.Minute, 10*time.Millisecond)
		s.Zero(graph.Unread(ana))
	})
}
