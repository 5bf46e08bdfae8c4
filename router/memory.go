package router

import (
	"log/slog"
	"slices"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

// maxUnsummarised bounds the lines that one summary catches up on, after a long failure of the model.
const maxUnsummarised = 1000

// summarising is a summary that is being written beside the worker's chores, so that no reply waits for it.
type summarising struct {
	before, after sessions.Memory
	failed        bool
	done          chan struct{}
}

// tendMemory takes in a summary that is ready, for the next write to store, and begins the next one if it is due.
// If the model fails, the lines are left for when the window next moves.
func (w *worker) tendMemory() error {
	memory := &w.state.Memory
	if s := w.summarising; s != nil {
		select {
		case <-s.done:
		default:
			return nil
		}
		if w.summarising = nil; memory.End == s.before.End && w.ctx.Err() == nil { // else the agents have been told to forget
			*memory = s.after
			memory.Due = !s.failed && memory.End < w.state.Window
		}
	}
	if !memory.Due || !w.crew.accepting.Load() || w.ctx.Err() != nil {
		return nil //nolint:nilerr // the next worker writes it
	}
	lines, err := w.lines(sessions.Span{From: min(w.state.Window, max(memory.End, w.state.Window-maxUnsummarised)), To: w.state.Window})
	if err != nil {
		return err
	}
	lines = slices.DeleteFunc(lines, func(l conversation.Line) bool { return l.Hidden })
	if len(lines) == 0 {
		memory.End = max(memory.End, w.state.Window)
	}
	if memory.Due = len(lines) > 0 && w.team.Service.Switch == ""; memory.Due {
		w.summarise(windowful(lines, w.team.Limits.WindowChars))
	}
	return nil
}

func (w *worker) summarise(lines []conversation.Line) {
	team, memory := w.team, w.state.Memory
	s := &summarising{before: memory, after: memory, done: make(chan struct{})}
	turn := agents.Turn{Handling: team.Handling(w.state.Handling, w.state.LastTurn), Summary: memory.Summary, Lines: lines, Desk: desk{w: w, team: team}}
	w.summarising = s
	go func() {
		defer close(s.done)
		summary, err := team.Summarize(w.ctx, turn)
		if s.failed = err != nil; !s.failed {
			s.after = sessions.Memory{Summary: summary, End: lines[len(lines)-1].Seq + 1}
		} else if w.ctx.Err() == nil {
			w.report(slog.LevelWarn, "older turns could not be summarised", slog.Any("error", err))
		}
	}()
}

// remember waits for the summary, or for something more urgent.
func (w *worker) remember() error {
	if s := w.summarising; s != nil && w.await(remembering, s.done) {
		w.state.Crashes = 0
		return nil
	}
	return w.refresh()
}

// windowful is the first lines that fit a window, and at least one.
func windowful(lines []conversation.Line, room int) []conversation.Line {
	for i, line := range lines {
		if room -= agents.Size(line); room < 0 && i > 0 {
			return lines[:i]
		}
	}
	return lines
}
