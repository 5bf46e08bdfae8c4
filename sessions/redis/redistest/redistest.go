// Package redistest runs a real redis-server for a test.
package redistest

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/secrets"
)

// Server is a redis-server on loopback, with an append-only file.
type Server struct {
	URL secrets.Secret

	t         testing.TB
	arguments []string
	kill      func()
}

// Start runs a server on a free port until the test ends. Settings are further arguments, such as "--maxmemory", "2mb".
// Call it outside a synctest bubble.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t, kill: func() {}}
	dir := t.TempDir()
	t.Cleanup(s.Kill)
	var log string
	for range 5 { // another process may take the port before the server does
		port := freePort(t)
		s.URL = secrets.Secret("redis://127.0.0.1:" + port + "?poll=250ms")
		s.arguments = append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "", "--appendonly", "yes"}, settings...)
		var ready bool
		if log, ready = s.run(); ready {
			return s
		}
	}
	t.Fatalf("redis-server did not start:\n%s", log)
	return nil
}

// Kill ends the server without warning.
func (s *Server) Kill() { s.kill() }

// Restart kills the server, and runs it again on the same port and files.
func (s *Server) Restart() {
	s.t.Helper()
	log, ready := s.run()
	require.True(s.t, ready, "redis-server did not start again:\n%s", log)
}

func (s *Server) run() (log string, ready bool) {
	s.Kill()
	cmd := exec.Command("redis-server", s.arguments...)
	output, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start(), "scripts/test installs redis-server")
	for lines := bufio.NewScanner(output); !ready && lines.Scan(); {
		log += lines.Text() + "\n"
		ready = strings.Contains(lines.Text(), "Ready to accept connections")
	}
	exited := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, output)
		_ = cmd.Wait()
		close(exited)
	}()
	s.kill = func() {
		_ = cmd.Process.Kill()
		<-exited
	}
	return log, ready
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
