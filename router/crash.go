package router

import (
	"switchboard/sessions"
	"switchboard/texts"
)

// Every session that a dying process held is suspected of having killed it. The more crashes in a row it has seen,
// the fewer suspects run beside it, so that bystanders get clear and only the guilty one is set aside.
var suspectsAtOnce = [...]int64{suspectRoom, suspectRoom, 256, 16, 1}

const suspectRoom = 1 << 20

const crashedTooOften = "set aside, because the gateway crashed on it again and again"

// recoverFromCrash does the first step of a session that its last holder never released.
func (w *worker) recoverFromCrash() error {
	if !w.ready(w.state, 0) {
		return nil
	}
	if w.state.Crashes >= len(suspectsAtOnce) {
		return w.setAside()
	}
	share := suspectRoom / suspectsAtOnce[w.state.Crashes]
	if w.suspects.Acquire(w.ctx, share) != nil {
		return nil //nolint:nilerr // the worker was stopped, which the next step deals with
	}
	defer w.suspects.Release(share)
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
