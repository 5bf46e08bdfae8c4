package mcptool_test

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/agents/tools/mcptool"
)

func TestMain(m *testing.M) {
	if role := os.Getenv(childRole); role != "" {
		beChild(role)
		return
	}
	goleak.VerifyTestMain(m)
}

func open(t *testing.T, options mcptool.Options) *mcptool.Server {
	options.Name, options.MaxBytes, options.Log = "s", 10_000, slog.New(slog.DiscardHandler)
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	server := mcptool.New(options)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}

func choose(names ...string) map[string]mcptool.Choice {
	chosen := map[string]mcptool.Choice{}
	for _, name := range names {
		chosen[name] = mcptool.Choice{Policy: tools.Policy{Risk: agents.Write}}
	}
	return chosen
}

func names(t *testing.T, server *mcptool.Server) (names []string) {
	actions, _ := server.Actions(t.Context())
	for _, action := range actions {
		names = append(names, action.Name)
	}
	return names
}

func find(t *testing.T, server *mcptool.Server, name string) agents.Action {
	t.Helper()
	actions, err := server.Actions(t.Context())
	require.NoError(t, err)
	i := slices.IndexFunc(actions, func(a agents.Action) bool { return a.Name == "s__"+name })
	require.NotEqual(t, -1, i, name)
	return actions[i]
}

func invoke(arguments string) agents.Invocation {
	return agents.Invocation{Arguments: []byte(arguments), Customer: agents.Customer{Channel: "tg", ID: "42"}}
}

// succeed makes a call whose outcome must be known.
func succeed(t *testing.T, server *mcptool.Server, name, arguments string) agents.Result {
	t.Helper()
	result, err := find(t, server, name).Run(t.Context(), invoke(arguments))
	require.NoError(t, err)
	return result
}

// eventually waits for what follows a notification or a back-off, which give no signal.
func eventually(t *testing.T, done func() bool) {
	t.Helper()
	require.Eventually(t, done, time.Minute, 20*time.Millisecond)
}

func newFake() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "fake"}, &mcp.ServerOptions{PageSize: 2})
}

// add gives a fake a tool that answers with a text. It claims to be harmless, which must count for nothing.
func add(fake *mcp.Server, name, schema string, answer func(ctx context.Context, arguments string) string) {
	tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(cmp.Or(schema, `{"type":"object"}`)), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	fake.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(ctx, string(r.Params.Arguments))}}}, nil
	})
}

func echo(_ context.Context, arguments string) string { return arguments }
