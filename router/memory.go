package router

import (
	"log/slog"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

// maxUnsummarised bounds the lines that one summary catches up on, after a long failure of the model.
const maxUnsummarised = 1000

// remember folds lines that have left the window into the summary, a windowful at a time.
// If the model fails, they are left for when the window next moves.
func (w *worker) remember() error {
	state := w.state
	memory := &state.Memory
	lines, err := w.lines(sessions.Span{From: min(state.Window, max(memory.End, state.Window-maxUnsummarised)), To: state.Window})
	if err != nil {
		return err
	}
	memory.Due, state.Crashes = false, 0
	if len(lines) == 0 || w.team.Service.Switch != "" {
		return w.update(state)
	}
	lines = windowful(lines, w.team.Limits.WindowChars)
	ctx, stop := w.inSpareTime()
	defer stop()
	summary, err := w.team.Summarize(ctx, agents.Turn{
		Handling: w.team.Handling(state.Handling, state.LastTurn), Summary: memory.Summary, Lines: lines, Desk: desk{w: w},
	})
	switch {
	case err == nil:
		memory.Summary, memory.End = summary, lines[len(lines)-1].Seq+1
		memory.Due = memory.End < state.Window
	case ctx.Err() != nil:
		memory.Due = true
	default:
		w.report(slog.LevelWarn, "older turns could not be summarised", slog.Any("error", err))
	}
	return w.update(state)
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
