package mcptool_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/tools"
	"switchboard/agents/tools/mcptool"
	"switchboard/secrets"
)

// childRole makes the test binary a server.
const childRole = "MCPTOOL_TEST_ROLE"

func beChild(role string) {
	switch role {
	case "broken":
		fmt.Fprintln(os.Stderr, "bad token", os.Getenv("TOKEN"))
		return
	case "stubborn": // it and its own child each hold a connection for as long as they live
		descendant := exec.Command(os.Args[0])
		descendant.Env = append(os.Environ(), childRole+"=descendant")
		_ = descendant.Start()
		fallthrough
	case "descendant":
		signal.Ignore(syscall.SIGTERM)
		if line, err := net.Dial("tcp", os.Getenv("WATCHER")); err == nil {
			defer io.Copy(io.Discard, line) //nolint:errcheck // it only waits
		}
	}
	fake := newFake()
	add(fake, "folder", "", func(context.Context, string) string {
		dir, _ := os.Getwd()
		return filepath.Base(dir)
	})
	add(fake, "crash", "", func(context.Context, string) string {
		if log, err := os.OpenFile("crashes", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			fmt.Fprint(log, "x")
		}
		os.Exit(1)
		return ""
	})
	_ = fake.Run(context.Background(), &mcp.StdioTransport{})
}

func child(t *testing.T, role secrets.Secret) mcptool.Options {
	program, err := os.Executable()
	require.NoError(t, err)
	return mcptool.Options{Command: program, Dir: t.TempDir(), Env: tools.Values{childRole: role, "TOKEN": "open-sesame"}, Tools: choose("folder", "crash")}
}

func TestAChildThatCrashesInACallIsStartedAgainAndTheCallIsNot(t *testing.T) {
	options := child(t, "server")
	server := open(t, options)
	require.NoError(t, server.Check(t.Context()))

	_, err := find(t, server, "crash").Run(t.Context(), invoke(`{}`))

	assert.Error(t, err)
	eventually(t, func() bool { return succeed(t, server, "folder", `{}`).Text == filepath.Base(options.Dir) })
	crashes, _ := os.ReadFile(filepath.Join(options.Dir, "crashes"))
	assert.Equal(t, "x", string(crashes))
}

func TestAChildThatCannotStartIsQuotedWithoutItsSecrets(t *testing.T) {
	assert.ErrorContains(t, open(t, child(t, "broken")).Check(t.Context()), `it last wrote "bad token [secret]"`)
	assert.ErrorContains(t, open(t, mcptool.Options{Command: "no-such-program"}).Check(t.Context()), "no-such-program")
}

func TestCloseEndsAStubbornChildAndWhatItStarted(t *testing.T) {
	watcher, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, watcher.Close()) })
	options := child(t, "stubborn")
	options.Env["WATCHER"] = secrets.Secret(watcher.Addr().String())
	server := open(t, options)
	require.NoError(t, server.Check(t.Context()))
	var lines [2]net.Conn
	for i := range lines {
		lines[i], err = watcher.Accept()
		require.NoError(t, err)
	}

	require.NoError(t, server.Close())

	for _, line := range lines {
		_, err := line.Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
		assert.NoError(t, line.Close())
	}
	assert.ErrorContains(t, server.Check(t.Context()), "closed")
}
