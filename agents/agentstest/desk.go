package agentstest

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"switchboard/agents"
	"switchboard/conversation"
)

// Desk is a session in memory.
type Desk struct {
	CrashAt     int   // if set, this checkpoint, counted from 1, and all later ones fail
	DailyTokens int64 // 0 for no limit

	mu          sync.Mutex
	checkpoints int
	journal     *conversation.Journal
	tokens      int64
}

// Checkpoint keeps the journal.
func (d *Desk) Checkpoint(journal conversation.Journal, _ []agents.Attachment) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.checkpoints++; d.CrashAt > 0 && d.checkpoints >= d.CrashAt {
		return errors.New("the session is no longer ours")
	}
	d.journal = &journal
	return nil
}

// Journal is the last one stored, or nil.
func (d *Desk) Journal() *conversation.Journal {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.journal
}

// Load gives a file's ID as its bytes.
func (*Desk) Load(_ context.Context, id string) ([]byte, error) { return []byte(id), nil }

// Outlast never ends.
func (*Desk) Outlast() context.Context { return context.Background() }

// Spend counts tokens against DailyTokens.
func (d *Desk) Spend(usage conversation.Usage) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tokens += agents.Tokens(usage); d.DailyTokens > 0 && d.tokens >= d.DailyTokens {
		return agents.LimitError("the team reached daily_tokens")
	}
	return nil
}

// Turn is a customer's first message, on a desk of its own.
func Turn(text string) agents.Turn {
	return agents.Turn{Lines: []conversation.Line{{Role: conversation.Customer, Text: text}}, Desk: &Desk{}}
}

// Resume goes on with a run as another process would: from the JSON of its journal, or from the start if there is none.
func Resume(team *agents.Team, journal *conversation.Journal) *agents.Run {
	if journal == nil {
		return team.Begin()
	}
	var stored conversation.Journal
	encoded, err := json.Marshal(journal)
	if err := errors.Join(err, json.Unmarshal(encoded, &stored)); err != nil {
		panic(err)
	}
	return team.Resume(stored)
}

// Tool is a toolbox of one tool, which records its calls.
type Tool struct {
	agents.Action // without Run, it answers "NAME worked"

	mu    sync.Mutex
	calls []agents.Invocation
}

// NewTool returns a tool that takes any arguments.
func NewTool(name string, risk agents.Risk) *Tool {
	return &Tool{Action: agents.Action{Tool: agents.Tool{Name: name, Parameters: json.RawMessage(`{"type":"object"}`)}, Risk: risk}}
}

// Actions lists the tool.
func (t *Tool) Actions(context.Context) ([]agents.Action, error) {
	action := t.Action
	action.Run = func(ctx context.Context, call agents.Invocation) (agents.Result, error) {
		t.mu.Lock()
		t.calls = append(t.calls, call)
		t.mu.Unlock()
		if t.Run != nil {
			return t.Run(ctx, call)
		}
		return agents.Result{Text: t.Name + " worked"}, nil
	}
	return []agents.Action{action}, nil
}

// Calls lists the calls that ran.
func (t *Tool) Calls() []agents.Invocation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.calls
}
