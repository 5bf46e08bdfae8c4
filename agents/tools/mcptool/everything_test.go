package mcptool_test

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/agents/tools/mcptool"
	"switchboard/secrets"
)

// everything is the script of the protocol's reference server.
func everything(t *testing.T) string {
	script, err := filepath.Abs("../../../.tools/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	require.NoError(t, err)
	require.FileExists(t, script, "scripts/test installs it")
	return script
}

// startEverything listens on a Unix socket, since with a port the server would listen on every interface.
func startEverything(t *testing.T, socket string) (stop func()) {
	cmd := exec.Command("node", everything(t), "streamableHttp")
	cmd.Env = []string{"PORT=" + socket, "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	stop = func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), os.Remove(socket) }
	t.Cleanup(stop)
	for lines := bufio.NewScanner(stderr); !strings.Contains(lines.Text(), "listening"); {
		require.True(t, lines.Scan(), "the server ended")
	}
	return stop
}

func useEverything(t *testing.T, options mcptool.Options) *mcptool.Server {
	options.Tools = choose("get-sum", "get-tiny-image", "get-resource-reference", "get-env")
	options.Tools["echo"] = mcptool.Choice{Bind: map[string]string{"message": "{customer.channel}:{customer.id}"}}
	server := open(t, options)
	require.NoError(t, server.Check(t.Context()))

	assert.Equal(t, []string{"s__echo", "s__get-env", "s__get-resource-reference", "s__get-sum", "s__get-tiny-image"}, names(t, server))
	assert.Contains(t, succeed(t, server, "get-sum", `{"a":2,"b":3}`).Text, "is 5")
	assert.True(t, succeed(t, server, "get-sum", `{"a":"two","b":3}`).Failed)
	assert.Equal(t, agents.Result{Text: "Echo: tg:42"}, succeed(t, server, "echo", `{}`))

	files := succeed(t, server, "get-tiny-image", `{}`).Files
	require.Len(t, files, 1)
	assert.Equal(t, "image.png", files[0].Name)
	assert.Equal(t, "image/png", http.DetectContentType(files[0].Data))

	files = succeed(t, server, "get-resource-reference", `{"resourceType":"Blob"}`).Files
	require.Len(t, files, 1)
	assert.Contains(t, string(files[0].Data), "Resource 1")
	return server
}

func TestTheReferenceServerWorksOverStdioWithOnlyItsOwnVariables(t *testing.T) {
	t.Setenv("GATEWAY_ONLY", "for-the-gateway")
	server := useEverything(t, mcptool.Options{
		Command: "node", Args: []secrets.Secret{secrets.Secret(everything(t)), "stdio"}, Env: tools.Values{"CRM_TOKEN": "for-the-child"},
	})

	env := succeed(t, server, "get-env", `{}`).Text

	assert.NotContains(t, env, "GATEWAY_ONLY")
	assert.Contains(t, env, `"CRM_TOKEN": "[secret]"`)
}

func TestTheReferenceServerWorksOverHTTP(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	stop := startEverything(t, socket)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost" },
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}},
	})
	t.Cleanup(proxy.Close)
	server := useEverything(t, mcptool.Options{URL: secrets.Secret(proxy.URL + "/mcp")})

	stop()
	startEverything(t, socket)

	eventually(t, func() bool { return succeed(t, server, "echo", `{}`).Text == "Echo: tg:42" })
	assert.NoError(t, server.Close())
}
