package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/sessions/redis/redistest"
)

// The tests run this very binary as the command, so that it can be signalled and killed.
const asCommand = "SWITCHBOARD_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// shell is a user's folder and environment, with nothing of the machine's.
type shell struct {
	*require.Assertions
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T) *shell {
	return &shell{Assertions: require.New(t), t: t, dir: t.TempDir(), env: []string{asCommand + "=1", "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}}
}

func (s *shell) set(name, value string) { s.env = append(s.env, name+"="+value) }

// use points the example configuration at fakes.
func (s *shell) use(script openaitest.Script) (*telegramtest.Server, *openaitest.Server) {
	telegram, model := telegramtest.Start(s.t), openaitest.New(s.t, script)
	s.set("TELEGRAM_API_URL", telegram.URL)
	s.set("TELEGRAM_BOT_TOKEN", telegramtest.Token)
	s.set("OPENAI_BASE_URL", model.URL)
	s.set("OPENAI_API_KEY", openaitest.Key)
	return telegram, model
}

// edit replaces a text in the configuration.
func (s *shell) edit(old, replacement string) {
	path := filepath.Join(s.dir, defaultConfig)
	text, err := os.ReadFile(path)
	s.NoError(err)
	s.Contains(string(text), old)
	s.NoError(os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}

func (s *shell) command(args ...string) *exec.Cmd {
	binary, err := os.Executable()
	s.NoError(err)
	cmd := exec.CommandContext(s.t.Context(), binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// ok runs a command that must succeed, and returns what it printed.
func (s *shell) ok(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	s.NoError(err, "%s", out)
	return string(out)
}

// fails runs a command that must fail, and returns what it printed.
func (s *shell) fails(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	s.Error(err, "%s", out)
	return string(out)
}

// onBothStores runs a test in a folder that `init` has set up, once for each store.
func onBothStores(t *testing.T, test func(*shell)) {
	t.Parallel()
	for _, store := range []string{"sqlite", "redis"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			s := newShell(t)
			s.set("SWITCHBOARD_LISTEN", "127.0.0.1:0")
			if store == "redis" {
				s.set("REDIS_URL", string(redistest.Start(t).URL))
			}
			s.ok("init")
			test(s)
		})
	}
}

// process is a command that keeps running.
type process struct {
	*shell
	cmd   *exec.Cmd
	url   string
	token string

	mu      sync.Mutex
	printed bytes.Buffer
	more    chan struct{}
}

// start runs a gateway, and waits until it has printed its console's address.
func (s *shell) start(args ...string) *process {
	p := &process{shell: s, cmd: s.command(args...), more: make(chan struct{}, 1)}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	s.NoError(p.cmd.Start())
	s.t.Cleanup(func() {
		p.kill()
		s.NotContains(p.output(), "DATA RACE")
	})
	p.url = p.await(`(http://\S+)/console`)
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.more <- struct{}{}:
	default:
	}
	return p.printed.Write(text)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.String()
}

// await waits for output that matches a pattern, and returns its last group.
func (p *process) await(pattern string) string {
	p.t.Helper()
	for giveUp := time.After(time.Minute); ; {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(p.output()); found != nil {
			return found[len(found)-1]
		}
		select {
		case <-p.more:
		case <-giveUp:
			p.FailNow(fmt.Sprintf("no %q in:\n%s", pattern, p.output()))
		}
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *process) terminate() { p.NoError(p.cmd.Process.Signal(syscall.SIGTERM)) }

func (s *shell) get(url string) (status int, body string) {
	return s.request("", http.MethodGet, url, "")
}

// call makes a request with the admin token that must succeed, and returns the answer.
func (p *process) call(method, path, body string) string {
	p.t.Helper()
	if p.token == "" {
		p.token = strings.TrimSpace(p.ok("token"))
	}
	status, answer := p.request(p.token, method, p.url+path, body)
	p.Less(status, http.StatusMultipleChoices, answer)
	return answer
}

func (s *shell) request(token, method, url, content string) (status int, body string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(content))
	s.NoError(err)
	if request.Header.Set("Content-Type", "application/json"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	s.NoError(err)
	defer func() { s.NoError(response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	s.NoError(err)
	return response.StatusCode, string(text)
}

var agentName = regexp.MustCompile(`You are (\w+),`)

// byTopic hands invoices to Admin and brakes to Workshop, and otherwise answers with the agent's name.
func byTopic(r openaitest.Request) openaitest.Reply {
	words, _, _ := strings.Cut(r.LastUser(), "<knowledge>")
	for word, agent := range map[string]string{"invoice": "admin", "brakes": "workshop"} {
		if strings.Contains(words, word) && r.Offers("transfer_to_"+agent) {
			reply := openaitest.Transfer(agent)
			reply.Text = "Transferring you."
			return reply
		}
	}
	return openaitest.Say("**" + agentName.FindStringSubmatch(r.System())[1] + "** here")
}
