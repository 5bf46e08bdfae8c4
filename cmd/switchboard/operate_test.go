package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"switchboard/agents/openai/openaitest"
	"switchboard/sessions/redis/redistest"
)

func TestTheFileIsReadAgainWithoutARestart(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, model := s.use(byTopic)
		gateway := s.start("serve")
		system := func() string {
			telegram.Say(chat, "Hello")
			telegram.Next(s.t, chat)
			return model.Await(len(model.Requests())).System()
		}

		s.edit("Help the customer choose.", "Offer a test ride.")
		s.Equal("The gateway has read its file again.\n", s.ok("reload", "--url", gateway.url))
		s.Contains(system(), "Offer a test ride.")

		s.edit("members: [sales,", "members: [sails,")
		s.Regexp(`nothing has changed: switchboard.yaml:\d+`, s.fails("reload", "--url", gateway.url))
		s.Contains(system(), "Offer a test ride.")

		s.edit("members: [sails,", "members: [sales,")
		s.edit("Offer a test ride.", "Mention the sale.")
		s.edit("type: telegram", "type: telegram\n    debounce: 1s")
		s.NoError(gateway.cmd.Process.Signal(syscall.SIGHUP))
		gateway.await(`need_restart=\[channels\]`)
		s.Contains(system(), "Mention the sale.")
	})
}

func TestAnEditSurvivesARestartAndIsExportedAsAFileThatLoads(t *testing.T) {
	onBothStores(t, func(s *shell) {
		s.use(byTopic)
		gateway := s.start("serve")
		gateway.call(http.MethodPatch, "/api/v1/agents/sales", `{"instructions":"Costs ${OPENAI_API_KEY} euros."}`)
		gateway.terminate()
		s.NoError(gateway.cmd.Wait())
		s.start("serve")

		exported := s.ok("export")
		s.Contains(exported, "euros.")
		s.NotContains(exported, openaitest.Key)
		s.NoError(os.WriteFile(filepath.Join(s.dir, "exported.yaml"), []byte(exported), 0o600))
		s.ok("check", "--config", "exported.yaml")
	})
}

func TestALiveBackupMovesAnInstallToRedis(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, model := s.use(byTopic)
		gateway := s.start("serve")
		telegram.Say(chat, "My brakes squeak")
		s.Equal("Workshop here", telegram.Next(s.t, chat).Text)
		s.Eventually(func() bool {
			return strings.Contains(gateway.sessions("read", "--json", gateway.onlySession().ID), `"sent"`)
		}, time.Minute, 10*time.Millisecond)
		token := s.ok("token")
		s.ok("backup", "shop.backup")
		s.Contains(s.fails("backup", "shop.backup"), "overwrites nothing")
		gateway.kill()

		s.set("REDIS_URL", string(redistest.Start(s.t).URL))
		s.Contains(s.fails("restore", defaultConfig), "not a")
		s.ok("restore", "shop.backup")
		s.Contains(s.fails("restore", "shop.backup"), "empty")
		s.start("serve")
		telegram.Say(chat, "Since Monday")

		s.Equal("Workshop here", telegram.Next(s.t, chat).Text)
		s.Equal("My brakes squeak", model.Await(3).Messages[1].Content)
		s.Equal(token, s.ok("token"))
	})
}

// listener is a server that passes on what it is posted.
func (s *shell) listener() (url string, posted <-chan string) {
	bodies := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- r.URL.Path + " " + r.Header.Get("Webhook-Signature") + " " + string(body)
	}))
	s.t.Cleanup(server.Close)
	return server.URL, bodies
}

func TestATurnShowsInMetricsTracesAndTheWebhook(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, _ := s.use(byTopic)
		collector, traces := s.listener()
		crm, events := s.listener()
		s.edit("providers:", "tracing: {endpoint: "+collector+"}\nwebhooks: {crm: {url: "+crm+"/in, secret: a-long-shared-secret}}\nproviders:")
		s.edit("    idle_reset:", "    webhook: crm\n    idle_reset:")
		gateway := s.start("serve")
		telegram.Say(chat, "My brakes squeak")

		s.Regexp(`^/in v1,\S+ .*"type":"handoff".*"agent":"workshop","from":"sales"`, <-events)
		s.Regexp(`"type":"turn".*"message":"My brakes squeak","text":".*Workshop.* here"`, <-events)
		status, _ := s.get(gateway.url + "/metrics")
		s.Equal(http.StatusUnauthorized, status)
		metrics := gateway.call(http.MethodGet, "/metrics", "")
		s.Contains(metrics, `switchboard_turns_total{channel="telegram",status="COMPLETED",team="shop"} 1`)
		s.Contains(metrics, `switchboard_handoffs_total{from="sales",team="shop",to="workshop"} 1`)
		s.Contains(metrics, `switchboard_channel_up{channel="telegram"} 1`)

		gateway.terminate()
		exported := <-traces
		for _, span := range []string{"/v1/traces", "turn shop", "chat openai/", "handoff workshop"} {
			s.Contains(exported, span)
		}
		s.NotContains(exported, "squeak")
	})
}

func TestAScheduleDeliversItsResultToAChat(t *testing.T) {
	onBothStores(t, func(s *shell) {
		telegram, model := s.use(byTopic)
		telegram.Know(chat)
		due := time.Now().UTC().Add(-time.Minute) // a gateway makes up for a run that it has just missed
		s.edit("providers:", fmt.Sprintf("schedules: {digest: {cron: %d %d * * *, team: shop, message: Sum up, deliver: {channel: telegram, to: %d}}}\nproviders:",
			due.Minute(), due.Hour(), chat))
		s.start("serve")

		s.Equal("Sales here", telegram.Next(s.t, chat).Text)
		telegram.Say(chat, "Thanks")
		s.Contains(model.Await(2).Messages[2].Content, "here")
	})
}

func TestPairNeedsAChannelThatPairs(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.use(byTopic)
	s.ok("init")

	s.Contains(s.fails("pair"), "has no channel of type whatsapp")
}
