package router

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/texts"
)

// turn is a commit in the making: the items that it consumes, and the lines that it writes.
type turn struct {
	sessions.Change
	w      *worker
	window []conversation.Line // the stored lines that agents see, with room after them for the turn's
	room   int                 // what the window may hold after this turn
}

func (w *worker) newTurn() (*turn, error) {
	window, err := patiently(w.ctx, func() ([]conversation.Line, error) { return w.windows.take(w.ctx, w.lease.Session, w.state) })
	t := &turn{Change: sessions.Change{State: w.state}, w: w, window: window, room: w.team.Limits.WindowChars}
	// A turn without an answer must not bring back an agent that the idle reset has let go.
	t.State.Handling = cmp.Or(w.team.Handling(w.state.Handling, w.state.LastTurn), w.state.Handling)
	t.State.Project, t.State.Phone, t.State.Crashes = cmp.Or(w.route.project(w.team), w.state.Project), w.contact.Phone, 0
	return t, err
}

// change commits a turn that needs no agent.
func (w *worker) change(fill func(*turn) error) error {
	t, err := w.newTurn()
	if err == nil {
		err = fill(t)
	}
	if err == nil {
		_, err = t.commit()
	}
	return err
}

// add writes a new line, and returns it for as long as no other is written.
func (t *turn) add(line conversation.Line) *conversation.Line {
	line.Seq, line.Item = t.State.Lines, t.w.first+int64(t.Consume)
	if line.At.IsZero() {
		line.At = time.Now()
	}
	if t.State.Lines++; line.Role != conversation.Note {
		t.State.LastText = shorten(cmp.Or(line.Text, line.Extract), 80)
	}
	t.Lines = append(slices.Grow(t.Lines, 2), line) // a message seldom comes without a reply
	return &t.Lines[len(t.Lines)-1]
}

// amend changes a stored line, if there is one at seq.
func (t *turn) amend(seq int64, change func(*conversation.Line)) error {
	lines, err := t.w.lines(sessions.Span{From: seq, To: seq + 1, Details: true})
	for _, line := range lines {
		change(&line)
		line.Run, line.Notes = nil, nil // they stay as they are stored
		t.Lines = append(t.Lines, line)
	}
	return err
}

// note writes a line that only operators see.
func (t *turn) note(text string) *conversation.Line {
	return t.add(conversation.Line{Role: conversation.Note, Text: text, Hidden: true})
}

// say adds a reply to the transcript and to the outbox.
func (t *turn) say(line conversation.Line) *conversation.Line {
	if t.introduces() {
		line.Text = t.text(texts.Intro) + "\n\n" + line.Text
	}
	added := t.add(line)
	t.send(added, nil)
	return added
}

// introduces reports whether the next reply opens with the intro: one that the team has written, for a new customer.
func (t *turn) introduces() bool {
	_, shown := t.w.route.Channel.(channels.Greeter)
	return !t.State.Greeted && !shown && !t.w.contact.Group && len(t.w.team.Texts.Overrides[texts.Intro]) > 0
}

// send puts a line's text, or else a payload that stands for it, and its files into the outbox.
func (t *turn) send(line *conversation.Line, payload []byte) {
	t.State.Greeted = true
	if t.w.route.Name == API {
		return // its callers read the transcript
	}
	payloads := [][]byte{payload}
	if payload == nil {
		if payloads = nil; line.Text != "" {
			payloads = t.w.route.Channel.Format(line.Text)
		}
	}
	outbox, now := slices.Clip(t.State.Outbox), later(time.Now(), line.At) // which another gateway's clock may have set
	for i := range len(payloads) + len(line.Files) {
		part := conversation.Part{Line: line.Seq, Key: partKey(t.w.lease.Session, line.Seq, i, now), Staff: line.Role == conversation.Operator}
		if i < len(payloads) {
			part.Payload = payloads[i]
		} else {
			part.File = &line.Files[i-len(payloads)]
		}
		outbox = append(outbox, part)
	}
	t.State.Outbox = outbox
}

func (t *turn) text(key texts.Key) string { return t.w.team.Texts.Text(key, t.w.contact.Language) }

// tell says one of the gateway's own texts.
func (t *turn) tell(key texts.Key) {
	t.State.Greeted = t.State.Greeted || key == texts.Intro
	t.say(conversation.Line{Role: conversation.Gateway, Text: t.text(key)})
}

// unanswered shows operators why the customer's messages got no real answer.
func (t *turn) unanswered(why string) {
	if t.State.Problem = why; t.w.state.Owed {
		t.Lines = append(t.owed(), t.Lines...)
	}
	for i := range t.Lines {
		if line := &t.Lines[i]; line.Role == conversation.Customer && !line.Hidden {
			line.Problem = why
		}
	}
}

// owed is the customer's stored lines that nobody has replied to.
func (t *turn) owed() (lines []conversation.Line) {
	for _, line := range slices.Backward(t.window) {
		if line.Hidden {
			continue
		} else if line.Role != conversation.Customer {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

// forget has the agents start afresh, at the default agent.
func (t *turn) forget() {
	t.abandon()
	s := &t.State
	s.Handling, s.Window, s.Memory = t.w.team.Default, s.Lines, sessions.Memory{End: s.Lines}
	s.Approvals, s.Owed = nil, false
}

// visible is the window with this turn's lines in it, until the next call.
func (t *turn) visible() []conversation.Line {
	t.window = slices.Grow(t.window, len(t.Lines)+1) // and the reply
	lines := t.window
	if slices.ContainsFunc(t.Lines, func(l conversation.Line) bool { return l.Seq < t.w.state.Lines }) {
		lines = slices.Clone(lines) // some are amended
	}
	for _, line := range t.Lines {
		if i, found := slices.BinarySearchFunc(lines, line.Seq, func(l conversation.Line, seq int64) int { return cmp.Compare(l.Seq, seq) }); found {
			lines[i] = line
		} else {
			lines = slices.Insert(lines, i, line)
		}
	}
	for i := range lines {
		if line := &lines[i]; line.Hidden { // so that what agents never read does not crowd out what they do
			line.Text, line.Extract, line.Quote, line.Files = "", "", "", nil
		}
	}
	return lines[len(lines)-min(len(lines), int(t.State.Lines-t.State.Window)):]
}

// commit stores the turn in one write. It is not applied if it was to be stored only if quiet, and is not.
func (t *turn) commit() (applied bool, _ error) {
	w, window := t.w, t.visible()
	// A paused run resumes on the lines that it saw.
	if kept := agents.Trim(window, t.room); len(kept) < len(window) && t.State.Paused == nil {
		window, t.State.Window, t.State.Memory.Due = slices.Clone(kept), t.State.Lines-int64(len(kept)), true
	}
	t.State.Version, t.State.LastTurn = rand.Uint64(), time.Now()
	applied, err := w.save(t.Change)
	if applied {
		w.windows.keep(w.lease.Session, t.State, window)
		w.readings = nil
	}
	return applied, err
}
