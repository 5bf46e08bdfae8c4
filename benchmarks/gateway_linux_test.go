package benchmarks

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/secrets"
	"switchboard/sessions/redis/redistest"
)

const adminToken = "the-admin-token-of-the-benchmarks"

var stores = []string{"sqlite", "redis"}

// gateway is a process with a store and fakes of its own.
type gateway struct {
	b        *testing.B
	dir      string
	redis    secrets.Secret // empty for the embedded store
	model    *openaitest.Server
	modelURL string
	telegram *telegramtest.Server
	meta     *whatsappcloudtest.Server
	client   *http.Client

	url       string
	processes []int // those whose CPU time counts
	stop      func()
}

func newGateway(b *testing.B, store string, e exchange) *gateway {
	g := &gateway{
		b: b, dir: b.TempDir(), model: openaitest.New(b, openaitest.Always(openaitest.Say(e.answer))),
		telegram: telegramtest.Start(b), meta: whatsappcloudtest.Start(b),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}, Timeout: 2 * time.Minute},
	}
	g.modelURL = g.model.URL
	b.Cleanup(g.client.CloseIdleConnections)
	if store == "redis" {
		server := redistest.Start(b, "--auto-aof-rewrite-percentage 0")
		pid, err := strconv.Atoi(regexp.MustCompile(`process_id:(\d+)`).FindStringSubmatch(server.Do("INFO", "server"))[1])
		require.NoError(b, err)
		g.redis, g.processes = secrets.Secret("redis://"+server.Addr), []int{pid}
	}
	return g
}

// config has the defaults, but for limits that so quick a customer would reach.
func (g *gateway) config(stream string) []byte {
	return fmt.Appendf(nil, `
listen: 127.0.0.1:0
data_dir: .
trusted_proxies: [127.0.0.1]
redis: %q
providers:
  fake: {base_url: %q, api_key: %q, stream: %s}
agents:
  workshop: {purpose: repairs and appointments, model: fake/small, instructions: "You look after a bike shop's repairs."}
  sales: {purpose: advice and selling, model: fake/small, instructions: "You sell a shop's bikes."}
teams:
  shop: {members: [workshop, sales], limits: {turns_per_minute: 1000000, daily_tokens: 1000000000000}}
channels:
  site: {type: web, team: shop, token: front}
  telegram: {type: telegram, team: shop, token: %q, api_url: %q}
  wa: {type: whatsapp_cloud, team: shop, phone_number_id: %q, token: %q, app_secret: %q, verify_token: %q, api_url: %q}
`, string(g.redis), g.modelURL, openaitest.Key, cmp.Or(stream, "auto"), telegramtest.Token, g.telegram.URL,
		whatsappcloudtest.PhoneNumberID, whatsappcloudtest.Token, whatsappcloudtest.AppSecret, whatsappcloudtest.VerifyToken, g.meta.URL)
}

var readyLine = regexp.MustCompile(`msg=ready .*(http://\S+)/console`)

// start runs the process until stop, or the benchmark's end. Stream is the provider's setting.
func (g *gateway) start(stream string) *gateway {
	config := filepath.Join(g.dir, "switchboard.yaml")
	require.NoError(g.b, os.WriteFile(config, g.config(stream), 0o600))
	cmd := exec.Command(executable(g.b), "serve", "--config", config)
	cmd.Env = []string{"SWITCHBOARD_ADMIN_TOKEN=" + adminToken}
	log, err := cmd.StderrPipe()
	require.NoError(g.b, err)
	require.NoError(g.b, cmd.Start())
	var last string
	for lines := bufio.NewScanner(log); !readyLine.MatchString(last) && lines.Scan(); {
		last = lines.Text()
	}
	exited := make(chan error)
	go func() {
		_, _ = io.Copy(io.Discard, log)
		exited <- cmd.Wait()
	}()
	g.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
		assert.NoError(g.b, <-exited)
	})
	g.b.Cleanup(g.stop)
	require.Regexp(g.b, readyLine, last)
	g.url, g.processes = readyLine.FindStringSubmatch(last)[1], append(g.processes, cmd.Process.Pid)
	g.meta.Subscribe(g.b, g.url+"/webhooks/wa")
	return g
}

// cpu is the time that the gateway and its Redis have run for, in user and kernel mode.
func (g *gateway) cpu() (total time.Duration) {
	for _, pid := range g.processes {
		var used unix.Timespec
		require.NoError(g.b, unix.ClockGettime(int32(^pid<<3|2), &used)) // the clock that clock_getcpuclockid(3) names
		total += time.Duration(used.Nano())
	}
	return total
}
