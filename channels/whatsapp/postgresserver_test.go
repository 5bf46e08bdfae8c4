//go:build unix

package whatsapp_test

import (
	"bufio"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"switchboard/secrets"
)

const databasePassword = "hunter2-of-the-shop"

// postgresServer is a real PostgreSQL that listens only on a socket in a folder of its own.
type postgresServer struct {
	dir       string
	databases int
}

func startPostgres(t *testing.T) *postgresServer {
	dir, err := os.MkdirTemp("", "pg") //nolint:usetesting // a socket's path must be short, and another user must reach it
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	require.NoError(t, os.WriteFile(passwordFile, []byte(databasePassword), 0o600))
	as := unprivileged(t, dir, passwordFile)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(postgresProgram(t, name), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: as}
		return cmd
	}
	out, err := command("initdb", "-D", data, "-U", "shop", "-A", "password", "--pwfile", passwordFile, "--no-sync", "--no-locale", "-E", "UTF8").CombinedOutput()
	require.NoError(t, err, string(out))

	server := command("postgres", "-D", data, "-k", dir, "-p", "5432", "-h", "", "-F")
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, server.Process.Signal(os.Interrupt))
		require.NoError(t, server.Wait())
	})
	var said string
	for lines := bufio.NewScanner(log); !strings.Contains(said, "ready to accept connections"); said += lines.Text() + "\n" {
		require.True(t, lines.Scan(), said)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return &postgresServer{dir: dir}
}

func postgresProgram(t *testing.T, name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name) // where Debian keeps it
	require.NotEmpty(t, found, "install the PostgreSQL server, as scripts/test does")
	return found[len(found)-1]
}

// unprivileged is who runs PostgreSQL, which refuses root, and gives them the files. It is nil for the present user.
func unprivileged(t *testing.T, files ...string) *syscall.Credential {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	for _, file := range files {
		require.NoError(t, os.Chown(file, uid, gid))
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *postgresServer) url(database string) secrets.Secret {
	return secrets.Secret("postgres://shop:" + databasePassword + "@/" + database + "?port=5432&host=" + url.QueryEscape(s.dir))
}

func (s *postgresServer) exec(t testing.TB, statement string) {
	conn, err := pgx.Connect(t.Context(), string(s.url("postgres")))
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), statement)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
}

func (s *postgresServer) newDatabase(t *testing.T) (name string) {
	s.databases++
	name = "phone" + strconv.Itoa(s.databases)
	s.exec(t, "CREATE DATABASE "+name)
	return name
}

// cable leads to the server. Once cut, it carries nothing and closes nothing, as when a machine freezes or loses power.
type cable struct {
	address string
	cut     atomic.Bool
}

func (s *postgresServer) newCable(t testing.TB) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &cable{address: listener.Addr().String()}
	var running sync.WaitGroup
	carry := func(to, from net.Conn) {
		running.Go(func() {
			buffer := make([]byte, 32<<10)
			for n, err := from.Read(buffer); err == nil && !c.cut.Load(); n, err = from.Read(buffer) {
				_, _ = to.Write(buffer[:n])
			}
		})
		<-t.Context().Done()
		_ = from.Close()
	}
	running.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("unix", filepath.Join(s.dir, ".s.PGSQL.5432")); err == nil {
				running.Go(func() { carry(near, far) })
				running.Go(func() { carry(far, near) })
			}
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return c
}

func (c *cable) url(database string) secrets.Secret {
	return secrets.Secret("postgres://shop:" + databasePassword + "@" + c.address + "/" + database + "?sslmode=disable")
}
