package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"switchboard/agents/openai/openaitest"
	meta "switchboard/channels/whatsappcloud/whatsappcloudtest"
)

var crowd = flag.Int("crowd", 30, "how many of each excessive request are sent at once")

const memoryCap = 1 << 30

// excess is a request that the gateway must refuse.
type excess struct {
	name, route, token, body string
	declared                 int // its Content-Length, if that is more than it ever sends
	status                   int
	says                     string
}

// send writes a request for one of many addresses behind a proxy. The gateway may answer before it has read it all.
func (p *process) send(e excess, from int) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
	p.NoError(err)
	p.t.Cleanup(func() { _ = conn.Close() })
	go func() {
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: gateway\r\nAuthorization: Bearer %s\r\nX-Forwarded-For: 2001:db8:%x::1\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n", e.route, e.token, from, max(e.declared, len(e.body)))
		_, _ = io.Copy(conn, io.LimitReader(strings.NewReader(e.body), int64(len(e.body)))) // in pieces, not as a copy of it all
	}()
	return conn
}

func answerOn(conn net.Conn) (status int, body string) {
	defer func() { _ = conn.Close() }()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body) // the caller checks it
	return response.StatusCode, string(text)
}

// capMemory makes the process die if it maps more, unless the race detector has mapped terabytes for itself.
func (p *process) capMemory() {
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		p.NoError(unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	}
}

func (p *process) peakMemory() string {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	p.NoError(err)
	return string(regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1])
}

func TestExcessiveRequestsAreRefusedUnderAMemoryCapWhileCustomersAreServed(t *testing.T) {
	t.Parallel()
	const admin, visitor = "the-admin-token-of-a-test", "the-secret-of-a-visitor-of-the-web-chat"
	s := newShell(t)
	s.ok("init")
	s.set("SWITCHBOARD_LISTEN", "127.0.0.1:0")
	s.set("SWITCHBOARD_ADMIN_TOKEN", admin)
	s.set("SWITCHBOARD_PROXY", "127.0.0.1")
	telegram, _ := s.use(byTopic)
	graph, ana := meta.Start(t), meta.Customer{UserID: "US.41", Name: "Ana"}
	s.edit("channels:", fmt.Sprintf("channels:\n"+
		"  wa: {type: whatsapp_cloud, team: shop, api_url: %s, phone_number_id: %s, token: %s, app_secret: %s, verify_token: %s}",
		graph.URL, meta.PhoneNumberID, meta.Token, meta.AppSecret, meta.VerifyToken))
	gateway := s.start("serve")
	gateway.capMemory()
	graph.Subscribe(t, gateway.url+"/webhooks/wa")
	t.Log("at the start:", gateway.peakMemory())

	const run, webhook, write = "POST /api/agents/shop/runs", "POST /webhooks/wa", "POST /api/v1/channels/wa/messages"
	site, filler := "POST "+gateway.await(`/c/[\w-]+`), strings.Repeat("x", 27<<20)
	for _, e := range []excess{
		{name: "long headers", route: "GET /healthz", token: filler[:70<<10], status: 431},
		{name: "a huge run", route: run, token: admin, declared: 1 << 40, status: 413, says: "1048576 bytes"},
		{name: "a huge webhook", route: webhook, declared: 1 << 40, status: 413, says: "3145728 bytes"},
		{name: "a huge upload", route: site + "/files", token: visitor, declared: 1 << 40, status: 413, says: "too_large"},
		{name: "a long post", route: site + "/messages", token: visitor, body: filler[:65<<10], status: 413, says: "too_long"},
		{name: "a deep post", route: site + "/messages", token: visitor, body: strings.Repeat("[", 60<<10), status: 400, says: "malformed"},
		{name: "a deep run", route: run, token: admin, body: strings.Repeat("[", 1<<20), status: 400, says: "64 levels"},
		{name: "a wide chat", route: "POST /v1/chat/completions", token: admin, body: `{"messages":[` + strings.Repeat("{},", 300_000), status: 422, says: "20000 values"},
		{name: "a wide message", route: write, token: admin, body: `{"files":[` + strings.Repeat("{},", 9<<20) + "{}]}", status: 400, says: "20000 values"},
		{name: "many mistakes", route: write, token: admin, body: `{"files":[` + strings.Repeat("{},", 9000) + "{}]}", status: 422},
		{name: "a long message", route: write, token: admin, body: `{"text":"` + filler + `"}`, status: 422, says: "65536"},
		{name: "a forged webhook", route: webhook, body: filler[:3<<20], status: 401, says: "not signed"},
	} {
		var answers sync.WaitGroup
		statuses := make([]int, *crowd)
		for i := range statuses {
			conn := gateway.send(e, i)
			answers.Go(func() {
				var body string
				if statuses[i], body = answerOn(conn); statuses[i] != http.StatusServiceUnavailable {
					assert.Equal(t, e.status, statuses[i], "%s: %.200s", e.name, body)
					assert.Contains(t, body, e.says, e.name)
				}
			})
		}
		answers.Wait()
		s.Contains(statuses, e.status, e.name)
		t.Logf("after %s: %s", e.name, gateway.peakMemory())
	}

	// These stall a byte before their end, and so hold all that they can.
	for _, e := range []excess{{route: webhook, body: filler[:3<<20-1]}, {route: webhook, body: filler[:64<<10-1]}, {route: write, token: admin, body: filler}} {
		refused := make(chan int, *crowd)
		for i := range *crowd {
			e.declared = len(e.body) + 1
			conn := gateway.send(e, i)
			go func() {
				status, _ := answerOn(conn)
				refused <- status
			}()
		}
		for admitted := (64 << 20) / e.declared; e.declared > 64<<10 && admitted < *crowd; admitted++ {
			s.Equal(http.StatusServiceUnavailable, <-refused)
		}
	}
	telegram.Say(chat, "Hello")
	s.Equal("Sales here", telegram.Next(t, chat).Text)
	graph.Say(t, ana, "Hello")
	s.Contains(graph.Next(t, ana).Text, "*Sales* here")
	s.Contains(gateway.call(http.MethodPost, "/api/agents/shop/runs", `{"message":"Hello"}`), "COMPLETED")
	t.Log("with stalled requests:", gateway.peakMemory())
}

func TestServersThatNeverStopTalkingAreCutOffUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		event := []byte(`data: {"choices":[{"delta":{"content":"` + strings.Repeat("x", 64<<10) + `"}}]}` + "\n\n")
		for err := error(nil); err == nil; {
			_, err = w.Write(event)
		}
	}))
	t.Cleanup(endless.Close)
	model := openaitest.New(t, func(r openaitest.Request) openaitest.Reply {
		if last := r.Messages[len(r.Messages)-1]; last.Role == "tool" {
			return openaitest.Say(last.Content)
		}
		return openaitest.Reply{Calls: []openaitest.Call{{Name: "feed"}}}
	})
	s := newShell(t)
	s.NoError(os.WriteFile(s.dir+"/"+defaultConfig, fmt.Appendf(nil, `listen: 127.0.0.1:0
providers: {endless: {base_url: %q}, sound: {base_url: %q, api_key: %q}}
tools: {feed: {type: http, description: News, method: GET, url: %[1]q, risk: read}}
agents: {talker: {model: endless/m}, reader: {model: sound/m, tools: [feed]}}`, endless.URL, model.URL, openaitest.Key), 0o600))
	gateway := s.start("serve")
	gateway.capMemory()
	token := strings.TrimSpace(s.ok("token"))
	for agent, says := range map[string]string{"talker": "16 MiB", "reader": "over the limit of 1048576 bytes"} {
		runs := make([]net.Conn, *crowd/10)
		for i := range runs {
			runs[i] = gateway.send(excess{route: "POST /api/agents/" + agent + "/runs", token: token, body: `{"message":"Hello"}`}, i)
		}
		for _, conn := range runs {
			_, body := answerOn(conn)
			s.Contains(body, says)
		}
		t.Logf("after %d runs of the %s: %s", len(runs), agent, gateway.peakMemory())
	}
}

func TestAKeyPastItsRateIsToldToSlowDown(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.NoError(os.WriteFile(s.dir+"/"+defaultConfig, []byte("listen: 127.0.0.1:0\napi_rate: 1\nagents: {a: {model: offline}}"), 0o600))
	gateway := s.start("serve")
	gateway.call(http.MethodGet, "/api/agents", "")
	status, body := http.StatusOK, ""
	for tries := 0; status == http.StatusOK && tries < 100; tries++ {
		status, body = s.request(gateway.token, http.MethodGet, gateway.url+"/api/agents", "")
	}
	s.Equal(http.StatusTooManyRequests, status)
	s.Contains(body, "slow down")
}
