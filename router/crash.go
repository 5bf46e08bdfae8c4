package router

import (
	"switchboard/sessions"
	"switchboard/texts"
)

// Every session that a dying process held is suspected of having killed it. After suspectAfter crashes in a row
// the suspects run one at a time, so that only the guilty one goes on to reach guiltyAfter.
const (
	suspectAfter = 2
	guiltyAfter  = 4
)

const crashedTooOften = "set aside, because the gateway crashed on it again and again"

// recoverFromCrash does the first step of a session that its last holder never released.
func (w *worker) recoverFromCrash() error {
	if !w.ready(w.state, 0) {
		return nil
	}
	if w.state.Crashes >= guiltyAfter {
		return w.setAside()
	}
	if w.state.Crashes >= suspectAfter {
		select {
		case w.alone <- struct{}{}:
			defer func() { <-w.alone }()
		case <-w.ctx.Done():
			return nil
		}
	}
	state := w.state
	state.Crashes++
	if _, err := w.save(sessions.Change{State: state}); err != nil || w.released {
		return err
	}
	return w.step()
}

func (w *worker) setAside() error {
	if len(w.state.Outbox) > 0 {
		state := w.state
		state.Crashes = 0
		return w.giveUp(state, crashedTooOften)
	}
	t := w.newTurn(w.batch(), nil)
	t.unanswered(crashedTooOften)
	t.tell(texts.Fallback)
	t.State.Window = t.State.Lines // or the next prompt would hold it again
	_, err := t.commit()
	return err
}
