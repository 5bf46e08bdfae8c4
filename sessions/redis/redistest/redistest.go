// Package redistest runs real redis-server processes for a test, and makes them fail. Call it outside a synctest bubble.
package redistest

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"switchboard/secrets"
)

// Server is a redis-server on loopback, with an append-only file.
type Server struct {
	Addr string
	// URL has notices polled for, since a synctest bubble's clock stands still while anything waits on a socket.
	URL secrets.Secret

	t       testing.TB
	config  string // a file, to which a Sentinel adds what it learns
	process *os.Process
	exited  chan struct{}
}

// Start runs a server on a free port until the test ends. Settings are as on a command line, such as "--maxmemory", "2mb".
// In them, PORT stands for the server's port, and BUSPORT for another free one.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	dir := t.TempDir()
	s := &Server{t: t, config: filepath.Join(dir, "redis.conf")}
	t.Cleanup(s.Kill)
	var log string
	for range 5 { // another process may take the port before the server does
		port := freePort(t)
		s.Addr = "127.0.0.1:" + port
		s.URL = secrets.Secret("redis://" + s.Addr + "?poll=250ms")
		require.NoError(t, os.WriteFile(s.config, nil, 0o600))
		s.configure("--bind 127.0.0.1 --port", port, "--dir", strconv.Quote(dir), `--save "" --appendonly yes`)
		s.configure(strings.NewReplacer("BUSPORT", freePort(t), "PORT", port).Replace(strings.Join(settings, " ")))
		var ready bool
		if log, ready = s.run(); ready {
			return s
		}
	}
	t.Fatalf("redis-server did not start:\n%s", log)
	return nil
}

func (s *Server) configure(settings ...string) {
	config, err := os.ReadFile(s.config)
	require.NoError(s.t, err)
	lines := strings.ReplaceAll(" "+strings.Join(settings, " "), " --", "\n")
	require.NoError(s.t, os.WriteFile(s.config, append(config, lines+"\n"...), 0o600))
}

// Kill ends the server without warning.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended already
		<-s.exited
	}
}

// Restart kills the server, and runs it again on the same port and files, with any further settings.
func (s *Server) Restart(settings ...string) {
	s.t.Helper()
	s.Kill()
	s.configure(settings...)
	log, ready := s.run()
	require.True(s.t, ready, "redis-server did not start again:\n%s", log)
}

// Set changes a setting until the server restarts. A "maxmemory" of "1" fills it up, and one of "0" frees it.
func (s *Server) Set(name, value string) {
	s.t.Helper()
	s.Do("CONFIG", "SET", name, value)
}

// Do runs a command that must succeed, on a server with no password, and returns a reply that is text.
func (s *Server) Do(command ...any) string {
	s.t.Helper()
	client := goredis.NewClient(&goredis.Options{Addr: s.Addr})
	defer func() { _ = client.Close() }()
	reply, err := client.Do(s.t.Context(), command...).Result()
	require.NoError(s.t, err)
	text, _ := reply.(string)
	return text
}

// Freeze stops the process, with its connections open, until Resume.
func (s *Server) Freeze() { s.command("sh", "-c", "kill -STOP "+strconv.Itoa(s.process.Pid)) }

// Resume undoes Freeze.
func (s *Server) Resume() { s.command("sh", "-c", "kill -CONT "+strconv.Itoa(s.process.Pid)) }

// LimitFiles keeps the server's files from growing past a size, as a full disk would, until it restarts. -1 lifts that.
func (s *Server) LimitFiles(size int) {
	s.command("prlimit", "--pid", strconv.Itoa(s.process.Pid), "--fsize="+strconv.Itoa(size)+":")
}

func (s *Server) command(name string, arguments ...string) {
	output, err := exec.Command(name, arguments...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}

// await waits until a command's reply holds a text.
func (s *Server) await(text string, command ...any) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(s.Do(command...), text); time.Sleep(20 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "%v never said %s", command, text)
	}
}

func (s *Server) run() (log string, ready bool) {
	// With that signal ignored, LimitFiles fails writes and does not kill.
	cmd := exec.Command("sh", "-c", `trap "" XFSZ; exec redis-server "$@" 2>&1`, "sh", s.config)
	if config, _ := os.ReadFile(s.config); strings.Contains(string(config), "\nsentinel ") {
		cmd.Args = append(cmd.Args, "--sentinel")
	}
	output, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	for lines := bufio.NewScanner(output); !ready && lines.Scan(); {
		log += lines.Text() + "\n"
		ready = strings.Contains(lines.Text(), "Ready to accept connections") || strings.Contains(lines.Text(), "+monitor")
	}
	exited := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, output)
		_ = cmd.Wait()
		close(exited)
	}()
	s.process, s.exited = cmd.Process, exited
	return log, ready
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
