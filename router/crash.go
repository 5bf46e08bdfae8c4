package router

import (
	"slices"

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
	next, due := w.next(&w.state, 0)
	if !w.mayDo(next, due) {
		return nil
	}
	if w.state.Crashes >= len(suspectsAtOnce) {
		return w.setAside(next)
	}
	share := suspectRoom / suspectsAtOnce[w.state.Crashes]
	if w.suspects.Acquire(w.ctx, share) != nil {
		return errInterrupted
	}
	defer w.suspects.Release(share)
	state := w.state
	state.Crashes++
	if err := w.update(state); err != nil || w.released {
		return err
	}
	return w.step()
}

func (w *worker) setAside(guilty chore) error {
	state := w.state
	switch state.Crashes = 0; guilty {
	case delivering:
		return w.giveUp(crashedTooOften)
	case posting:
		i := nextPost(state.Posts)
		state.Posts, state.Problem = slices.Delete(slices.Clone(state.Posts), i, i+1), postLost+crashedTooOften
	case remembering:
		state.Memory = sessions.Memory{Summary: state.Memory.Summary, End: state.Window}
	default:
		return w.change(func(t *turn) error {
			t.abandon()
			if n := w.batch(); n > 0 && t.Consume == 0 {
				t.discard(n)
			}
			t.unanswered(crashedTooOften)
			t.tell(texts.Fallback)
			// Or the next prompt would hold it again.
			t.State.Window, t.State.Memory.End, t.State.Owed = t.State.Lines, t.State.Lines, false
			return nil
		})
	}
	return w.update(state)
}

// discard consumes items without acting on them.
func (t *turn) discard(n int) {
	switch front := &t.w.inbox[0]; {
	case front.Decision != nil:
		t.takeDecision()
	case front.aside():
		t.Consume = 1
		t.add(front.line()).Problem = crashedTooOften
	default:
		t.hear(n)
	}
}
