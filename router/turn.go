package router

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/texts"
)

// turn is a commit in the making: the messages that it consumes, and the replies to them.
type turn struct {
	sessions.Change
	w      *worker
	batch  []channels.Message
	window []conversation.Line // the lines before it that agents see
}

func (w *worker) newTurn(batch []channels.Message, window []conversation.Line) *turn {
	t := &turn{Change: sessions.Change{State: w.state, Consume: len(batch)}, w: w, batch: batch, window: window}
	// A turn without an answer must not bring back an agent that the idle reset has let go.
	t.State.Handling = w.route.Team.Handler(w.state.Handling, w.state.LastTurn).ID
	t.State.Problem, t.State.Crashes = "", 0
	for _, m := range batch {
		t.add(lineOf(m))
	}
	return t
}

// lineOf is a message as the transcript has it.
func lineOf(m channels.Message) conversation.Line {
	line := conversation.Line{Role: conversation.Customer, At: m.At, Text: m.Text}
	if m.Kind == channels.Unreadable {
		line.Text = "[unreadable: " + m.Text + "]"
	}
	return line
}

func (t *turn) has(kind channels.Kind) bool {
	return slices.ContainsFunc(t.batch, func(m channels.Message) bool { return m.Kind == kind })
}

func (t *turn) add(line conversation.Line) {
	line.Seq = t.State.Lines
	t.State.Lines++
	t.Lines = append(t.Lines, line)
}

// say adds a reply to the transcript and to the outbox.
func (t *turn) say(line conversation.Line) {
	for _, payload := range t.w.route.Channel.Format(line.Text) {
		t.State.Outbox = append(slices.Clip(t.State.Outbox), conversation.Part{Line: t.State.Lines, Payload: payload})
	}
	line.At = time.Now()
	t.add(line)
}

// tell says one of the gateway's own texts.
func (t *turn) tell(key texts.Key) {
	t.say(conversation.Line{Role: conversation.Gateway, Text: t.w.route.Team.Texts.Text(key, t.w.contact.Language)})
}

// unanswered shows operators why the customer's messages got no real answer.
func (t *turn) unanswered(why string) {
	t.State.Problem = why
	for i := range t.batch {
		t.Lines[i].Problem = why
	}
}

// forget has the agents start afresh, at the default agent.
func forget(state *sessions.State) { state.Handling, state.Window = "", state.Lines }

// commit stores the turn in one write. It is not applied if it was to be stored only if quiet, and is not.
func (t *turn) commit() (applied bool, _ error) {
	w := t.w
	window := slices.DeleteFunc(slices.Concat(t.window, t.Lines), func(l conversation.Line) bool { return l.Seq < t.State.Window })
	window = w.route.Team.Limits.Trim(window)
	t.State.Window = t.State.Lines - int64(len(window))
	t.State.Version, t.State.LastTurn, t.State.Refilled = rand.Uint64(), time.Now(), w.takeTurn(w.state)

	applied, err := w.save(t.Change)
	if applied {
		w.windows.keep(w.lease.Session, t.State, window)
		t.log()
	}
	return applied, err
}

func (t *turn) log() {
	level, attrs := slog.LevelInfo, []slog.Attr{slog.Int("messages", t.Consume)}
	if run := t.Lines[len(t.Lines)-1].Run; run != nil {
		attrs = append(attrs, slog.String("agent", run.Agent), slog.String("status", string(run.Status)),
			slog.Int64("tokens", agents.Tokens(run.Usage)), slog.Int64("ms", run.Took.Milliseconds()))
	}
	if t.State.Problem != "" {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("problem", t.State.Problem))
	}
	t.w.report(level, "turn", attrs...)
}
