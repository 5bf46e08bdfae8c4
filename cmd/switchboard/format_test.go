package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/configs/examples/shopapi"
	"switchboard/sessions"
	"switchboard/sessions/redis/redistest"
	"switchboard/web/api"
)

// Each testdata/format* folder is one install as a gateway left it: in SQLite, in Redis and as a backup.
// Once a format is released its folder never changes, and every later version must open it.
var writeFormat = flag.Bool("write-format", false, "write the current format's folder in testdata")

const (
	withFile = iota + 1 // the chats of a stored install
	withApproval
	withUnsentReply
	withUnansweredMessage
)

// fixture is a shell with a format's configuration.
type fixture struct {
	*shell
	folder   string
	telegram *telegramtest.Server
	model    *openaitest.Server
}

func newFixture(t *testing.T, folder string, hold <-chan struct{}) fixture {
	f := fixture{shell: newShell(t), folder: folder}
	f.set("SWITCHBOARD_ADMIN_TOKEN", "the fixture's admin token")
	f.set("SHOP_API_URL", shopapi.URL)
	f.copy(filepath.Join(folder, defaultConfig), filepath.Join(f.dir, defaultConfig))
	f.telegram, f.model = f.use(func(r openaitest.Request) openaitest.Reply {
		switch words := r.LastUser(); {
		case r.Messages[len(r.Messages)-1].Role == "tool":
			return openaitest.Say("Done.")
		case r.Offers(words):
			return openaitest.Reply{Calls: []openaitest.Call{{Name: words}}}
		case words == "invoice", words == "refund":
			return openaitest.Transfer("admin")
		case words == "slow":
			return openaitest.Reply{Text: "At last.", Hold: hold}
		}
		return openaitest.Say("**Stored** reply.")
	})
	return f
}

func (f fixture) copy(from, to string) {
	data, err := os.ReadFile(from)
	f.NoError(err)
	f.NoError(os.MkdirAll(filepath.Dir(to), 0o700))
	f.NoError(os.WriteFile(to, data, 0o600))
}

func (f fixture) redis() *goredis.Client {
	server := redistest.Start(f.t)
	f.set("REDIS_URL", string(server.URL))
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr})
	f.t.Cleanup(func() { f.NoError(client.Close()) })
	return client
}

func TestEveryStoredFormatOpensWhole(t *testing.T) {
	if *writeFormat {
		writeFixtures(t, fmt.Sprintf("testdata/format%d", sessions.Format))
	}
	for format := 1; format <= sessions.Format; format++ {
		for source, open := range map[string]func(fixture){"sqlite": fixture.openSQLite, "redis": fixture.openRedis, "backup": fixture.openBackup} {
			t.Run(fmt.Sprint(format, source), func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, fmt.Sprintf("testdata/format%d", format), nil)
				open(f)
				f.telegram.Know(withApproval, withUnsentReply, withUnansweredMessage)
				f.goesOn(f.start("serve"))
			})
		}
	}
}

func (f fixture) openSQLite() {
	f.copy(filepath.Join(f.folder, "sqlite.db"), filepath.Join(f.dir, "data", "switchboard.db"))
}

func (f fixture) openBackup() {
	f.copy(filepath.Join(f.folder, "backup"), filepath.Join(f.dir, "backup"))
	f.ok("restore", "backup")
}

func (f fixture) openRedis() {
	var dumps map[string][]byte
	text, err := os.ReadFile(filepath.Join(f.folder, "redis.json"))
	f.NoError(err)
	f.NoError(json.Unmarshal(text, &dumps))
	client := f.redis()
	for key, dump := range dumps {
		f.NoError(client.Restore(f.t.Context(), key, 0, string(dump)).Err())
	}
}

func (f fixture) goesOn(gateway *process) {
	unsent := f.telegram.Next(f.t, withUnsentReply)
	f.Equal([]telegramtest.Entity{{Type: "bold", Text: "Stored"}}, unsent.Entities)
	f.Equal("At last.", f.telegram.Next(f.t, withUnansweredMessage).Text)
	f.Len(f.model.Requests(), 1)
	f.Contains(f.model.Await(1).System(), "An edit.")

	var approvals api.ApprovalList
	f.NoError(json.Unmarshal([]byte(gateway.call(http.MethodGet, "/api/v1/approvals", "")), &approvals))
	f.Len(approvals.Approvals, 1)
	gateway.call(http.MethodPost, "/api/v1/approvals/"+approvals.Approvals[0].ID+"/approve", "{}")
	f.Equal("Done.", f.telegram.Next(f.t, withApproval).Text)

	path := gateway.sessionOf(withFile)
	var transcript api.Transcript
	f.NoError(json.Unmarshal([]byte(gateway.call(http.MethodGet, path, "")), &transcript))
	f.Equal("admin", transcript.Handling)
	f.Equal(api.Attributes{"account": "A-17"}, transcript.Attributes)
	reply := transcript.Lines[1]
	f.Len(reply.Run.Steps, 5)
	f.Regexp("^%PDF", gateway.call(http.MethodGet, path+"/files/"+reply.Files[0].ID, ""))
	f.Contains(gateway.call(http.MethodGet, "/api/v1/audit", ""), "key.create")

	gateway.token = regexp.MustCompile(`sb_\w+`).FindString(transcript.Lines[len(transcript.Lines)-1].Text)
	f.Contains(gateway.call(http.MethodGet, "/api/agents", ""), "shop")
}

func (p *process) sessionOf(chat int) string {
	var list api.SessionList
	p.NoError(json.Unmarshal([]byte(p.call(http.MethodGet, "/api/v1/sessions", "")), &list))
	return "/api/v1/sessions/" + list.Sessions[slices.IndexFunc(list.Sessions, func(s api.Session) bool { return s.ChatID == fmt.Sprint(chat) })].ID
}

func writeFixtures(t *testing.T, folder string) {
	embedded := newFixture(t, folder, make(chan struct{}))
	embedded.fill()
	embedded.copy(filepath.Join(embedded.dir, "data", "switchboard.db"), filepath.Join(folder, "sqlite.db"))
	embedded.ok("backup", "backup")
	embedded.copy(filepath.Join(embedded.dir, "backup"), filepath.Join(folder, "backup"))

	shared := newFixture(t, folder, make(chan struct{}))
	client, dumps := shared.redis(), map[string][]byte{}
	shared.fill()
	for _, key := range client.Keys(t.Context(), "*").Val() {
		if dump := client.Dump(t.Context(), key).Val(); client.TTL(t.Context(), key).Val() < 0 {
			dumps[key] = []byte(dump)
		}
	}
	text, err := json.MarshalIndent(dumps, "", " ")
	shared.NoError(err)
	shared.NoError(os.WriteFile(filepath.Join(folder, "redis.json"), text, 0o600))
}

// fill runs a gateway until it holds something of each kind, and stops it.
func (f fixture) fill() {
	gateway := f.start("serve")
	gateway.call(http.MethodPatch, "/api/v1/agents/sales", `{"instructions":"An edit."}`)
	f.telegram.Say(withFile, "invoice")
	f.telegram.Say(withApproval, "refund")
	f.telegram.Next(f.t, withApproval)
	f.telegram.Next(f.t, withFile)
	f.telegram.Next(f.t, withFile)

	var key api.NewKey
	f.NoError(json.Unmarshal([]byte(gateway.call(http.MethodPost, "/api/v1/keys", `{"name":"Till","role":"run"}`)), &key))
	path := gateway.sessionOf(withFile)
	gateway.call(http.MethodPatch, path+"/attributes", `{"account":"A-17"}`)
	gateway.call(http.MethodPost, path+"/messages", `{"text":"`+key.Token+`"}`) // so that the install holds its own key's token
	f.telegram.Next(f.t, withFile)

	f.telegram.Refuse("sendMessage", telegramtest.Flood(2))
	f.telegram.Say(withUnsentReply, "hello")
	gateway.await("a send failed")
	f.telegram.Say(withUnansweredMessage, "slow")
	f.Eventually(func() bool { return strings.Contains(fmt.Sprint(f.model.Requests()), "slow") }, time.Minute, 10*time.Millisecond)
	gateway.terminate()
	f.NoError(gateway.cmd.Wait())
}
