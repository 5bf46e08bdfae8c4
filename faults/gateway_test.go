package faults

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const adminToken = "the-admin-token-of-the-tests"

// gateway is a configuration and a data folder, and the process that serves them now.
type gateway struct {
	w      *world
	config string
	log    *os.File
	url    atomic.Pointer[string] // nil while no process serves

	cmd    *exec.Cmd
	exited chan struct{}
	ending atomic.Bool // the test has asked for the process's end
}

// gateway starts one on a Redis, or on the embedded store if the URL is empty. More is added to its configuration.
func (w *world) gateway(redisURL string, more ...string) *gateway {
	g := &gateway{w: w, config: filepath.Join(w.t.TempDir(), "switchboard.yaml")}
	require.NoError(w.t, os.WriteFile(g.config, []byte(w.config(redisURL)+strings.Join(more, "\n")), 0o600))
	var err error
	g.log, err = os.Create(filepath.Join(w.t.ArtifactDir(), fmt.Sprintf("gateway%d.log", len(w.gateways))))
	require.NoError(w.t, err)
	w.t.Cleanup(func() {
		g.kill()
		assert.NoError(w.t, g.log.Close())
	})
	w.gateways = append(w.gateways, g)
	g.start()
	return g
}

func (g *gateway) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, *binary, "serve", "--config", g.config)
	cmd.Env = []string{"SWITCHBOARD_ADMIN_TOKEN=" + adminToken}
	return cmd
}

// start tries until a process is ready, as a supervisor would, since none starts while its store is away.
func (g *gateway) start() {
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		last, ready := g.launch()
		if ready {
			return
		}
		require.True(g.w.t, time.Now().Before(deadline), "the gateway does not start: %s", last)
	}
}

var readyLine = regexp.MustCompile(`msg=ready .*(http://\S+)/console`)

func (g *gateway) launch() (last string, ready bool) {
	cmd, exited := g.command(context.Background()), make(chan struct{})
	output, err := cmd.StderrPipe()
	require.NoError(g.w.t, err)
	require.NoError(g.w.t, cmd.Start())
	g.cmd, g.exited = cmd, exited
	g.ending.Store(false)
	for lines := bufio.NewScanner(io.TeeReader(output, g.log)); !ready && lines.Scan(); {
		last = lines.Text()
		if found := readyLine.FindStringSubmatch(last); found != nil {
			ready = true
			g.url.Store(&found[1])
		}
	}
	go func() {
		defer close(exited)
		_, _ = io.Copy(g.log, output)
		g.url.Store(nil)
		if err := cmd.Wait(); ready && !g.ending.Load() {
			g.w.violation("a gateway ended by itself: %v", err)
		}
	}()
	if !ready {
		<-exited
	}
	return last, ready
}

func (g *gateway) signal(signal syscall.Signal) { assert.NoError(g.w.t, g.cmd.Process.Signal(signal)) }

func (g *gateway) kill() {
	if g.cmd == nil {
		return
	}
	g.ending.Store(true)
	g.url.Store(nil)
	_ = g.cmd.Process.Kill() // it may have ended already
	<-g.exited
}

// stop asks the process to end, which it must do, and with success.
func (g *gateway) stop() {
	g.ending.Store(true)
	g.signal(syscall.SIGTERM)
	select {
	case <-g.exited:
		assert.True(g.w.t, g.cmd.ProcessState.Success(), "a graceful stop ended with %s", g.cmd.ProcessState)
	case <-time.After(patience):
		g.w.violation("a gateway does not stop")
		g.kill()
	}
}

// logged counts a text in the log of all its processes.
func (g *gateway) logged(text string) int {
	log, err := os.ReadFile(g.log.Name())
	require.NoError(g.w.t, err)
	return strings.Count(string(log), text)
}

// limitFiles fails the process's writes past a size in any file, as a full disk would. -1 lifts that.
func (g *gateway) limitFiles(size int) {
	output, err := exec.Command("prlimit", "--pid", strconv.Itoa(g.cmd.Process.Pid), "--fsize="+strconv.Itoa(size)+":").CombinedOutput()
	assert.NoError(g.w.t, err, "%s", output)
}

// open makes a request, as the admin unless the headers, given as names and values, say otherwise.
func (g *gateway) open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	url := g.url.Load()
	if url == nil {
		return nil, syscall.ECONNREFUSED
	}
	request, err := http.NewRequestWithContext(ctx, method, *url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + adminToken}, "Content-Type": {"application/json"}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return g.w.client.Do(request)
}

// try is open for the whole answer. With none, the status is 0.
func (g *gateway) try(ctx context.Context, method, path, body string, headers ...string) (status int, answer string) {
	response, err := g.open(ctx, method, path, body, headers...)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// call is try for a request that must succeed.
func (g *gateway) call(method, path, body string, headers ...string) string {
	g.w.t.Helper()
	status, answer := g.try(g.w.t.Context(), method, path, body, headers...)
	require.Equal(g.w.t, 2, status/100, "%s %s: %d %s", method, path, status, answer)
	return answer
}
