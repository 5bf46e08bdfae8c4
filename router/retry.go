package router

import (
	"context"
	"slices"
	"strings"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Retry has a line that shows a problem tried again: a reply is sent once more, and a customer's message is answered.
func (r *Router) Retry(ctx context.Context, id sessions.ID, seq int64) error {
	const farthest = 200 // lines from the end
	if seq < 0 {
		return NotFound("line")
	}
	return r.edit(ctx, id, func(t *turn) error {
		lines, err := t.w.lines(sessions.Span{From: seq, To: min(t.State.Lines, seq+farthest)})
		switch {
		case err != nil:
			return err
		case len(lines) == 0:
			return NotFound("line")
		case lines[0].Problem == "":
			return Conflict("nothing is wrong with this line")
		case t.w.route.Channel == nil:
			return Conflict("its channel is not configured on this gateway")
		case lines[0].Role == conversation.Customer:
			return t.answerAgain(lines)
		case strings.HasPrefix(lines[0].Text, templateMark):
			return Conflict("this line only stands for a template: send the template again")
		}
		line := lines[0]
		line.Problem, line.Hidden, t.State.Problem = "", false, ""
		t.Lines = append(t.Lines, line)
		t.send(&line, nil)
		return nil
	})
}

// answerAgain gives the agents the transcript's last lines once more, as if the gateway had not apologised for them.
func (t *turn) answerAgain(lines []conversation.Line) error {
	answered := slices.ContainsFunc(lines, func(l conversation.Line) bool { return l.Role == conversation.Agent || l.Role == conversation.Operator })
	switch {
	case answered || lines[len(lines)-1].Seq+1 < t.State.Lines:
		return Conflict("the conversation has moved on since this message")
	case !t.State.HumanUntil.IsZero():
		return Conflict("a person has this session: release it first")
	}
	t.abandon()
	for _, line := range lines {
		line.Hidden = line.Role != conversation.Customer
		if line.Role == conversation.Customer {
			line.Problem = ""
		}
		t.Lines = append(t.Lines, line)
	}
	t.State.Window, t.State.Owed, t.State.Problem, t.State.Told = min(t.State.Window, lines[0].Seq), true, "", ""
	return nil
}
