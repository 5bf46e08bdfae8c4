package router

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// API is the channel of the runs that programs and schedules ask for. Its addresses hold the caller, their session and the team.
const API = "api"

// apiChannel sends nothing: callers wait for the commit.
type apiChannel struct{}

func (apiChannel) Receive(context.Context, channels.Gateway) {}

func (apiChannel) Format(string) [][]byte { return nil }

func (apiChannel) Send(context.Context, channels.Recipient, channels.Outgoing) error { return nil }

func (apiChannel) ShowsIntro() {}

// Question asks a team for one run.
type Question struct {
	Team    string
	Caller  string // the ID of the API key or schedule; its sessions are its own
	Session string // the caller's name for the conversation
	User    string // optional; who tools are told that they act for
	Text    string

	Key        string              // optional; a second question with this key in the session is a Conflict
	History    []conversation.Line // optional; lines to put before it
	Unattended bool                // nobody is there to answer or approve
	Deliver    *Destination        // optional; where the answer is sent too
}

// Destination is a customer, as WriteFirst takes them.
type Destination struct {
	Channel string `json:"channel"`
	To      string `json:"to"`
}

// request is what an inbox keeps of a Question beside its text.
type request struct {
	Caller     string              `json:"caller"` // random; names the call that waits for it
	Key        string              `json:"key,omitempty"`
	User       string              `json:"user,omitempty"`
	History    []conversation.Line `json:"history,omitempty"`
	Unattended bool                `json:"unattended,omitempty"`
	Deliver    *Destination        `json:"deliver,omitempty"`
}

// Progress follows a run that this gateway makes. Its functions are optional, are called concurrently, and must not block.
type Progress struct {
	Draft func(text string) // the answer so far, and "" when that is withdrawn
	Step  func(conversation.Step)
}

// Call is a question that is stored, and will be answered whether or not anyone waits. Close it.
type Call struct {
	RunID string

	router   *Router
	name     string
	progress Progress
	lines    chan []conversation.Line // of its commit; nil if another gateway has them
}

// AddressOf is where a caller's session with a team takes place.
func AddressOf(team, caller, session string) conversation.Address {
	return conversation.Address{Channel: API, Account: caller, Chat: session, Topic: team}
}

// Ask stores a question.
func (r *Router) Ask(ctx context.Context, q Question, progress Progress) (*Call, error) {
	if r.options.Teams.Team(q.Team) == nil {
		return nil, NotFound("agent or team")
	}
	if err := checkText("message", q.Text); err != nil {
		return nil, err
	}
	call := &Call{router: r, name: rand.Text(), progress: progress, lines: make(chan []conversation.Line, 1)}
	r.callers.Store(call.name, call)
	contact := conversation.Contact{Address: AddressOf(q.Team, q.Caller, q.Session), Username: q.User}
	it := item{
		Message: channels.Message{Text: strings.TrimSpace(q.Text)},
		Request: &request{Caller: call.name, User: q.User, Key: q.Key, History: q.History, Unattended: q.Unattended, Deliver: q.Deliver},
	}
	if q.Key != "" {
		it.ID = "run:" + q.Key
	}
	id := sessions.IDOf(contact.Address)
	end, err := r.enqueue(ctx, id, contact, it, nil)
	if err == nil && end == 0 {
		err = Conflict("a run with this idempotency key was made already")
	}
	if err != nil {
		call.Close()
		return nil, err
	}
	call.RunID = runID(id, end)
	return call, nil
}

// Wait returns once the run has ended or paused.
func (c *Call) Wait(ctx context.Context) (Outcome, error) {
	for {
		select {
		case lines := <-c.lines:
			if lines != nil {
				return outcomeOf(c.RunID, lines), nil
			}
		case <-time.After(tick):
		case <-ctx.Done():
			return Outcome{}, ctx.Err()
		}
		outcome, err := persist(ctx, func() (Outcome, error) { return c.router.Outcome(ctx, c.RunID) })
		if err != nil || outcome.Run.Status != conversation.Running {
			return outcome, err
		}
	}
}

// Close ends the call's Progress. The run goes on.
func (c *Call) Close() { c.router.callers.Delete(c.name) }

// callers is the calls that are open on this gateway, by name.
type callers struct{ sync.Map }

func (cs *callers) find(name string) *Call {
	found, _ := cs.Load(name)
	call, _ := found.(*Call)
	return call
}

func (cs *callers) progress(asked *request) Progress {
	if asked != nil {
		if call := cs.find(asked.Caller); call != nil {
			return call.progress
		}
	}
	return Progress{}
}

// hand gives a call its commit's lines, or with none has it look in the store. It reports whether the call is here.
func (cs *callers) hand(name string, lines []conversation.Line) bool {
	call := cs.find(name)
	if call != nil {
		select {
		case call.lines <- lines:
		default:
		}
	}
	return call != nil
}

// finished tells whoever waits for a request that it is committed.
func (w *worker) finished(asked *request, lines []conversation.Line) {
	if asked != nil && !w.callers.hand(asked.Caller, lines) {
		w.announce(w.writing, notice{Kind: ended, Text: asked.Caller})
	}
}
