package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/toolspec/placeholder"
)

// errNotRun marks a failure that certainly came before the server took the call. Its cause is logged when the link is retired.
var errNotRun = errors.New("the server is not available, so nothing was done")

// tool is one chosen tool of a server.
type tool struct {
	Choice
	server   *Server
	name     string          // the server's
	required []string        // of the model
	numeric  map[string]bool // the bound arguments that are numbers
}

func (t *tool) check(call agents.Invocation) error {
	_, err := t.arguments(call)
	return err
}

// arguments joins the bound ones to the model's. The server judges the values, since its schema may be of any dialect.
func (t *tool) arguments(call agents.Invocation) (tools.Arguments, error) {
	arguments, err := tools.ParseArguments(call.Arguments)
	if err != nil {
		return nil, err
	}
	bound := slices.Sorted(maps.Keys(t.Bind))
	overridden := arguments.Refuse(bound)
	for _, name := range bound {
		text, err := placeholder.Fill(t.Bind[name], func(name string) (string, error) { return tools.Identity(call.Customer, name) })
		if err != nil {
			return nil, err
		}
		arguments[name] = text
		if t.numeric[name] {
			var number json.Number
			if json.Unmarshal([]byte(text), &number) != nil || number == "" {
				return nil, fmt.Errorf("this tool cannot serve this customer: it needs a number as their %q", name)
			}
			arguments[name] = number
		}
	}
	for _, name := range t.required {
		if _, given := arguments[name]; !given {
			return nil, fmt.Errorf("the argument %q is required", name)
		}
	}
	return arguments, overridden
}

func (t *tool) run(turn context.Context, call agents.Invocation) (agents.Result, error) {
	arguments, err := t.arguments(call)
	if err != nil {
		return tools.Failure(err.Error()), nil
	}
	s := t.server
	turn, cancel := context.WithCancel(turn)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	ctx, stop := s.withDeadline(turn)
	defer stop()

	var answer *mcp.CallToolResult
	for range 2 { // the first may only discover that the server has restarted
		if answer, err = t.attempt(ctx, turn, arguments); !errors.Is(err, errNotRun) || ctx.Err() != nil {
			break
		}
	}
	switch {
	case err == nil:
		return t.result(answer), nil
	case errors.Is(err, errNotRun), refused(err):
		return tools.Failure(s.scrubber.Error(err).Error()), nil
	default:
		return t.Unsure(fmt.Errorf("the server gave no result: %w", s.scrubber.Error(err)))
	}
}

// attempt gives up the connection after a failure that may be the connection's, a timeout included.
func (t *tool) attempt(ctx, turn context.Context, arguments tools.Arguments) (*mcp.CallToolResult, error) {
	s := t.server
	l, err := s.connected(ctx)
	if err != nil {
		return nil, errNotRun
	}
	giveUp := func(cause error) {
		if turn.Err() == nil {
			s.retire(l, s.scrubber.Error(cause), false)
		}
	}
	defer context.AfterFunc(ctx, func() { giveUp(context.Cause(ctx)) })() // a write to a full pipe ignores ctx
	counted, taken := countTaken(ctx)
	answer, err := l.session.CallTool(counted, &mcp.CallToolParams{Name: t.name, Arguments: arguments})
	if err == nil || refused(err) {
		return answer, err
	}
	err = cmp.Or(context.Cause(ctx), err)
	giveUp(err)
	if s.options.Command == "" && taken.Load() == 0 {
		return nil, errNotRun
	}
	return nil, err
}

// refused tells the protocol's errors that come before a tool runs.
func refused(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code == jsonrpc.CodeInvalidParams || answer.Code == jsonrpc.CodeMethodNotFound)
}

func (t *tool) result(answer *mcp.CallToolResult) agents.Result {
	reply := &tools.Reply{Scrubber: t.server.scrubber, MaxBytes: t.server.options.MaxBytes}
	attach := reply.Attach
	if answer.IsError {
		attach = func(string, string, []byte) {}
	}
	hasText := false
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			reply.Say(content.Text)
			hasText = true
		case *mcp.ImageContent:
			attach("image", content.MIMEType, content.Data)
		case *mcp.AudioContent:
			attach("audio", content.MIMEType, content.Data)
		case *mcp.ResourceLink:
			reply.Say(content.Name + ": " + content.URI)
		case *mcp.EmbeddedResource:
			if resource := content.Resource; resource != nil && resource.Blob != nil {
				attach(resource.URI, resource.MIMEType, resource.Blob)
			} else if resource != nil {
				reply.Say(resource.Text)
			}
		}
	}
	if !hasText && answer.StructuredContent != nil {
		structured, _ := json.Marshal(answer.StructuredContent) // it was decoded from JSON
		reply.Say(string(structured))
	}
	if answer.IsError {
		return tools.Failure(reply.Text())
	}
	return reply.Succeeded(t.Risk)
}
