package evals

import (
	"context"
	"errors"
	"slices"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
)

const (
	perConversation = 5    // messages, so that one long chat does not stand for all
	maxScanned      = 2000 // of the latest sessions, in search of the teams'
)

// Edit is a change of an agent or a team that is not saved yet.
type Edit struct {
	ID            string
	Before, After map[string]*agents.Team // all that the editor sees, by ID
}

// Replayed is what an edit would do to recent conversations.
type Replayed struct {
	Conversations int                `json:"conversations"`
	Messages      int                `json:"messages" doc:"How many were replayed, those with errors included"`
	Moved         []Message          `json:"moved" nullable:"false" doc:"Those that another agent would answer"`
	Errors        []Message          `json:"errors" nullable:"false" doc:"Those that got no answer, so it is not known whether they move"`
	Usage         conversation.Usage `json:"usage"`
}

// Message is a real message that was replayed.
type Message struct {
	Session sessions.ID `json:"session"`
	Team    string      `json:"team"`
	Line    int64       `json:"line" doc:"Its seq in the transcript"`
	Message string      `json:"message" doc:"The customer's words"`
	From    string      `json:"from" doc:"The agent that answered it"`
	To      string      `json:"to,omitempty" doc:"The agent that would"`
	Answer  string      `json:"answer,omitempty" doc:"What that one would say"`
	Anyway  bool        `json:"anyway,omitempty" doc:"It goes there without the edit too"`
	Error   string      `json:"error,omitempty"`

	turn  agents.Turn
	usage conversation.Usage
}

// Replay gives up to limit of the latest answered messages to the teams that an edit touches, as they would be after it.
// Project, if set, is the only one whose sessions are read.
func Replay(ctx context.Context, r *router.Router, project string, edit Edit, limit int) (Replayed, error) {
	messages, err := recent(ctx, r, project, edit, limit)
	if err != nil {
		return Replayed{}, err
	}
	all := Replayed{Messages: len(messages), Moved: []Message{}, Errors: []Message{}}
	for i, m := range sideBySide(messages, func(m Message) Message { return m.replay(ctx, r, edit) }) {
		if i == 0 || m.Session != messages[i-1].Session {
			all.Conversations++
		}
		if all.Usage = agents.Sum(all.Usage, m.usage); m.Error != "" {
			all.Errors = append(all.Errors, m)
		} else if m.To != m.From {
			all.Moved = append(all.Moved, m)
		}
	}
	return all, ctx.Err()
}

func (m Message) replay(ctx context.Context, r *router.Router, edit Edit) Message {
	ask := func(team *agents.Team) (agents.Answer, error) {
		load := func(ctx context.Context, id string) ([]byte, error) { return r.File(ctx, m.Session, id) }
		// A draft cannot raise the limits that it is tried under.
		spend := func(ctx context.Context, _ *agents.Team, usage conversation.Usage) error {
			return r.Spend(ctx, edit.Before[m.Team], usage)
		}
		answer, err := desk{ctx, team, spend, load}.rehearse(m.turn)
		m.usage = agents.Sum(m.usage, answer.Record.Usage)
		return answer, err
	}
	after, err := ask(edit.After[m.Team])
	if err != nil {
		m.Error = err.Error()
		return m
	}
	if m.To, m.Answer = after.Record.Agent, after.Text; m.To != m.From {
		before, err := ask(edit.Before[m.Team])
		m.Anyway = err == nil && before.Record.Agent == m.To
	}
	return m
}

// touches reports whether a team is the edited one, or has it as a member at any depth.
func (e Edit) touches(team string) bool {
	return e.Before[team] != nil && e.After[team] != nil && (team == e.ID || seats(e.After[team])[e.ID] != "")
}

func recent(ctx context.Context, r *router.Router, project string, edit Edit, limit int) (messages []Message, _ error) {
	const page = 200
	var after sessions.Cursor
	for range maxScanned / page {
		list, next, err := r.Sessions(ctx, router.Filter{Project: project}, after, page)
		if err != nil {
			return nil, err
		}
		for _, session := range slices.DeleteFunc(list, func(s router.Summary) bool { return !edit.touches(s.Team) }) {
			transcript, err := r.Transcript(ctx, session.ID, 0, pageLines)
			if err != nil && !errors.Is(err, sessions.ErrNotFound) { // it may have been erased meanwhile
				return nil, err
			}
			messages = append(messages, answered(transcript, edit.After[session.Team], min(perConversation, limit-len(messages)))...)
			if len(messages) == limit {
				return messages, nil
			}
		}
		if after = next; next.ID == "" {
			break
		}
	}
	return messages, nil
}

// answered is the last few messages of a transcript that an agent of the team answered, latest first.
func answered(t router.Transcript, team *agents.Team, limit int) (messages []Message) {
	for i, entry := range slices.Backward(t.Entries) {
		if len(messages) == limit {
			break
		}
		if entry.Run == nil || entry.Run.Team != team.ID {
			continue
		}
		// A run that follows another with no message between was about an approval.
		if m, ok := momentAt(t, i, team); ok && m.run == entry.Run {
			line := m.message()
			messages = append(messages, Message{Session: t.ID, Team: team.ID, Line: line.Seq, Message: agents.Wording(line), From: m.run.Agent, turn: m.Turn})
		}
	}
	return messages
}
