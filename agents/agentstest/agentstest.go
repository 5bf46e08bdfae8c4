// Package agentstest scripts models in the same process, for tests that run on a fake clock.
package agentstest

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
)

// Prompt is a request, and the agent whose model received it.
type Prompt struct {
	agents.Request
	Agent string
	At    time.Time
}

// Last is the text of the prompt's last message.
func (p Prompt) Last() string { return p.Messages[len(p.Messages)-1].Text }

// Texts is the text of each message.
func (p Prompt) Texts() (all []string) {
	for _, m := range p.Messages {
		all = append(all, m.Text)
	}
	return all
}

// Mentions reports whether any message holds the words.
func (p Prompt) Mentions(words string) bool {
	return slices.ContainsFunc(p.Messages, func(m agents.Message) bool { return strings.Contains(m.Text, words) })
}

// Fresh reports whether the agent has called no tool yet.
func (p Prompt) Fresh() bool { return p.Messages[len(p.Messages)-1].Role != agents.ToolResult }

// Offers reports whether the prompt offers a tool.
func (p Prompt) Offers(tool string) bool {
	return slices.ContainsFunc(p.Tools, func(t agents.Tool) bool { return t.Name == tool })
}

// Reply is what a scripted model does.
type Reply struct {
	agents.Completion
	Err   error
	Delay time.Duration
}

// Say answers with text.
func Say(text string) Reply { return Reply{Completion: agents.Completion{Text: text}} }

// Call calls tools with no arguments.
func Call(tools ...string) (r Reply) {
	for _, name := range tools {
		r.Calls = append(r.Calls, agents.Call{Name: name, Arguments: "{}"})
	}
	return r
}

// CallWith calls a tool with arguments.
func CallWith(tool, arguments string) Reply {
	return Reply{Completion: agents.Completion{Calls: []agents.Call{{Name: tool, Arguments: arguments}}}}
}

// Delegate gives a task to an agent.
func Delegate(agent, task string) Reply { return CallWith("delegate_to_"+agent, `{"task":"`+task+`"}`) }

// And adds another reply's calls to the same completion.
func (r Reply) And(other Reply) Reply {
	r.Calls = slices.Concat(r.Calls, other.Calls)
	return r
}

// Transfer hands off to an agent.
func Transfer(agent string) Reply { return Call(agents.TransferPrefix + agent) }

// After delays the reply.
func (r Reply) After(delay time.Duration) Reply {
	r.Delay = delay
	return r
}

// Script plays every model of a test. It is called concurrently.
type Script func(Prompt) Reply

// ByTopic hands invoices to admin and repairs to workshop, and otherwise answers with the agent's ID.
func ByTopic(p Prompt) Reply {
	for word, agent := range map[string]string{"invoice": "admin", "repair": "workshop"} {
		if strings.Contains(p.Last(), word) && p.Offers(agents.TransferPrefix+agent) {
			return Transfer(agent)
		}
	}
	return Say(p.Agent + " here")
}

// Models records the prompts of a script's models, and fails the test for one that breaks the contract of agents.Request.
type Models struct {
	Provider string // the start of their names; "test" unless set
	Busy     bool   // the provider has no room for guesses

	t      assert.TestingT
	script Script

	mu      sync.Mutex
	prompts []Prompt
}

// New returns the models of a script.
func New(t assert.TestingT, script Script) *Models { return &Models{t: t, script: script} }

// Prompts lists the prompts so far.
func (ms *Models) Prompts() []Prompt {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	return slices.Clone(ms.prompts)
}

// Order lists the agents whose models were asked so far, with spaces between.
func (ms *Models) Order() string {
	var ids []string
	for _, p := range ms.Prompts() {
		ids = append(ids, p.Agent)
	}
	return strings.Join(ids, " ")
}

// Of lists one agent's prompts so far.
func (ms *Models) Of(agent string) []Prompt {
	return slices.DeleteFunc(ms.Prompts(), func(p Prompt) bool { return p.Agent != agent })
}

// Latest is the last prompt so far.
func (ms *Models) Latest() Prompt {
	all := ms.Prompts()
	return all[len(all)-1]
}

// Agent returns an agent on one of these models.
func (ms *Models) Agent(id string) *agents.Agent {
	return &agents.Agent{ID: id, Name: strings.ToUpper(id), Purpose: id + " matters", Instructions: "Do " + id + " work.", Model: model{ms, id}}
}

// Shop describes a team of sales, workshop and admin with the default limits, for agents.NewTeam.
func (ms *Models) Shop() agents.Team {
	return agents.Team{
		ID: "shop", Name: "Shop", Default: "sales", Location: time.UTC, Service: agents.Service{TakeoverTimeout: 2 * time.Hour},
		Members: []*agents.Agent{ms.Agent("sales"), ms.Agent("workshop"), ms.Agent("admin")},
		Limits: agents.Limits{
			MaxHops: 3, MaxTasks: 6, MaxIterations: 25, MaxTokens: 200_000, Timeout: 2 * time.Minute,
			TurnsPerMinute: 30, DailyTokens: 50_000_000, WindowChars: 24_000, ToolResultChars: 8000,
		},
	}
}

type model struct {
	*Models
	agent string
}

func (m model) Name() string { return cmp.Or(m.Provider, "test") + "/" + m.agent }

func (m model) Spare() bool { return !m.Busy }

func (m model) Complete(ctx context.Context, request agents.Request) (agents.Completion, error) {
	request.Messages = slices.Clone(request.Messages)
	p := Prompt{Request: request, Agent: m.agent, At: time.Now()}
	checkMessages(m.t, p.Messages)
	checkTools(m.t, p.Tools)
	m.mu.Lock()
	m.prompts = append(m.prompts, p)
	serial := len(m.prompts)
	m.mu.Unlock()

	reply := m.script(p)
	if request.Preview != nil && reply.Text != "" {
		request.Preview(reply.Text)
	}
	if reply.Delay > 0 {
		select {
		case <-time.After(reply.Delay):
		case <-ctx.Done():
			return agents.Completion{}, ctx.Err()
		}
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].ID = strconv.Itoa(serial) + "-" + strconv.Itoa(i)
	}
	return reply.Completion, reply.Err
}
