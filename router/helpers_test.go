package router_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/router"
)

// give gives the default agent a tool.
func (w *world) give(name string, risk agents.Risk) *fake.Tool {
	tool := fake.NewTool(name, risk)
	w.team.Members[0].Tools = append(w.team.Members[0].Tools, tool)
	return tool
}

// slow has each call of a tool take a time.
func slow(tool *fake.Tool, d time.Duration) *fake.Tool {
	tool.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		time.Sleep(d)
		return agents.Result{Text: tool.Name + " worked"}, nil
	}
	return tool
}

// obliging calls any tool whose name starts the last line of the message, with that line as its argument,
// and reports the start of the result. It repeats any other message.
func obliging(delay time.Duration) func() fake.Script {
	return func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			line := p.Last()[strings.LastIndex(p.Last(), "\n")+1:]
			switch tool, _, _ := strings.Cut(line, " "); {
			case !p.Fresh():
				result, _, _ := strings.Cut(p.Last(), ":")
				return fake.Say(result).After(delay)
			case p.Offers(tool):
				return fake.CallWith(tool, `{"summary": "`+line+`"}`).After(delay)
			}
			return fake.Say("re " + p.Last()).After(delay)
		}
	}
}

// hook is a webhook that keeps the events that it takes.
type hook struct {
	delay time.Duration
	down  atomic.Bool

	mu     sync.Mutex
	ids    []string // of all attempts
	events []router.Event
}

func (w *world) hook(name string) *hook {
	h := &hook{}
	if w.options.Webhooks == nil {
		w.options.Webhooks = map[string]router.Webhook{}
	}
	w.options.Webhooks[name] = h
	return h
}

// staff lets customers ask for a person, and returns where alerts go.
func (w *world) staff() *hook {
	w.team.Service.Escalation = &agents.Escalation{Webhook: "staff"}
	return w.hook("staff")
}

func (h *hook) Post(_ context.Context, id string, body []byte) error {
	time.Sleep(h.delay)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ids = append(h.ids, id); h.down.Load() {
		return &channels.SendError{Failure: channels.Temporary, Err: errors.New("HTTP 503")}
	}
	h.events = append(h.events, router.Event{})
	return json.Unmarshal(body, &h.events[len(h.events)-1])
}

func (h *hook) taken() []router.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.events)
}

func (h *hook) types() (types []router.EventType) {
	for _, e := range h.taken() {
		types = append(types, e.Type)
	}
	return types
}
