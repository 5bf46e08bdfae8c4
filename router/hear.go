package router

import (
	"cmp"
	"strings"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
)

// batch is how many items of the inbox one turn takes: those that belong together and fit the window, and always the first.
func (w *worker) batch() int {
	if begun := w.state.Begun; begun != nil {
		return min(begun.Messages, len(w.inbox))
	}
	room := w.team.Limits.WindowChars
	for i := range w.inbox {
		it := &w.inbox[i]
		room -= agents.Size(conversation.Line{Text: it.Text, Quote: it.Quote}) + w.weight(it.Attachment)
		if i > 0 && (room < 0 || it.alone() || w.inbox[0].alone() || w.forPerson(&w.state, i) != w.forPerson(&w.state, 0)) {
			return i
		}
	}
	return len(w.inbox)
}

// hearing is what the customer's messages in a turn ask for.
type hearing struct {
	words                                 bool // for the agents
	start, reset, person, unreadable, cut bool
}

// hear writes the first n items of the inbox into the transcript.
func (t *turn) hear(n int) (h hearing) {
	for i := range n {
		it := &t.w.inbox[i]
		if it.Request != nil {
			for _, earlier := range it.Request.History {
				t.add(earlier)
			}
		}
		t.Consume++
		line := t.add(it.line())
		reading := t.w.readings[t.w.first+int64(i)]
		reading.fill(line)
		if t.State.Ref = cmp.Or(it.Ref, t.State.Ref); it.Kind == channels.Staff {
			line.Problem = "" // that agents cannot read its file does not mean that it failed to arrive
			t.staffWrote()
			continue
		}
		t.State.Heard = later(t.State.Heard, it.sent())
		if !t.holds(it, line) {
			h.add(it, line, t)
		}
	}
	return h
}

const notAnswered = "a message was not answered: "

// holds keeps a message from the agents, if the channel or its lists say so.
func (t *turn) holds(it *item, line *conversation.Line) bool {
	why := t.w.route.door.refusal(t.w.contact, it.Author)
	if why == "" && it.Hold != "" && !t.w.contact.Group {
		t.State.Problem = notAnswered + it.Hold
	}
	if why = cmp.Or(why, it.Hold); why != "" {
		line.Problem, line.Hidden = why, true
	}
	return line.Hidden
}

func (h *hearing) add(it *item, line *conversation.Line, t *turn) {
	switch unread := line.Problem != ""; {
	case it.Cut:
		h.cut, line.Hidden, line.Problem = true, true, tooLong+", so only its start was kept"
		t.State.Problem = notAnswered + tooLong
	case it.Kind == channels.Start:
		h.start = true
	case it.Kind == channels.Reset:
		h.reset = true
	case it.Kind == channels.Person && t.w.team.Service.Escalation != nil:
		h.person = true
	case it.Kind == channels.Unreadable, it.empty() && t.State.Paused == nil: // to a paused run, it means "go on"
		h.unreadable = true
	default:
		h.unreadable = h.unreadable || unread
		h.words = h.words || !unread || strings.TrimSpace(it.Text) != ""
	}
}

// said is the customer's words in this turn.
func (t *turn) said() string {
	var words []string
	for _, line := range t.Lines {
		if line.Role == conversation.Customer && !line.Hidden && line.Item > t.w.first {
			words = append(words, strings.TrimSpace(line.Text+"\n"+line.Extract))
		}
	}
	return strings.Join(words, "\n")
}
