package agents

import (
	"context"
	"slices"
	"strings"
)

// Predictor foresees one team's handoffs. It is called concurrently, on every turn, and must not block.
type Predictor interface {
	Predict(Situation) Prediction
}

// Situation is an agent that may pass a message on, and is about to be asked.
type Situation struct {
	Agent  string
	Text   string // the message
	Handed bool   // it has just been given the message by a teammate
}

// Prediction is what a predictor makes of a situation.
type Prediction interface {
	// Target is the member whom the message is likely to go to, if any, and whether its call is to start now.
	Target() (member string, start bool)
	// Learn is called at most once, with the member whom the model chose: the agent itself if it kept the message.
	Learn(chosen string, worth Worth)
}

// Worth says whether starting the target's call early paid, or would have.
type Worth int

// The worths of a prediction.
const (
	Moot Worth = iota // it had no target, or one whose call may not start early
	Paid
	Wasted
)

// Confined is Knowledge that says where a search sends its query. An agent with any other is never asked early.
type Confined interface {
	// Models names those that Search gives the query to, as Model.Name would.
	Models() []string
}

// sparing is a Model that knows whether its provider has room for a call that nobody needs yet. No other is asked early.
type sparing interface{ Spare() bool }

// forecast is a prediction about one visit, and what became of it. A nil one does nothing.
type forecast struct {
	Prediction
	target *seat  // nil if the prediction is moot
	launch func() // if set, it starts the guess, once the visit's own first call is admitted
	guess  *guess

	chosen string // once the model has decided
	direct bool   // it did so at once, with no tool run that the next agent would be shown
}

// foresee predicts where a visit will send its message.
func (r *relay) foresee(ctx context.Context, v *visit) *forecast {
	if r.team.Predictor == nil || v.run.turn.Rehearsal || len(v.links) == 0 || v.history < 0 {
		return nil
	}
	if _, replaying := v.run.journal.find(v.path + "/1"); replaying {
		return nil
	}
	f := &forecast{Prediction: r.team.Predictor.Predict(Situation{Agent: v.ID, Text: v.messages[v.history].Text, Handed: len(r.had) > 1})}
	id, start := f.Target()
	if target := r.team.seats[id]; target != nil && !slices.Contains(r.had, target) && v.confides(target) {
		if f.target = target; start {
			f.launch = func() { f.guess = r.guess(ctx, v, target) }
		}
	}
	return f
}

// confides reports whether a teammate can be asked early: it is one whom the visit may transfer to, its prompt does not
// depend on what the visit says, and the customer's words would reach only providers that the visit gives them to anyway.
func (v *visit) confides(target *seat) bool {
	if _, ok := target.Model.(sparing); !ok || target.Briefed || v.Briefed || provider(target.Model.Name()) != provider(v.Model.Name()) ||
		!slices.ContainsFunc(v.links, func(l link) bool { return l.to == target }) {
		return false
	}
	if target.Knowledge == nil {
		return true
	}
	theirs, ok := target.Knowledge.(Confined)
	if !ok {
		return false
	}
	told := []string{v.Model.Name()}
	if ours, ok := v.Knowledge.(Confined); ok {
		told = append(told, ours.Models()...)
	}
	return !slices.ContainsFunc(theirs.Models(), func(model string) bool {
		return !slices.ContainsFunc(told, func(other string) bool { return provider(other) == provider(model) })
	})
}

func provider(model string) string {
	name, _, _ := strings.Cut(model, "/")
	return name
}

func (f *forecast) begin() {
	if f != nil && f.launch != nil {
		f.launch()
		f.launch = nil
	}
}

// heard discards the guess as soon as a completion is no transfer to its target.
func (f *forecast) heard(t *transfer) {
	if f != nil && (t == nil || t.to != f.target) {
		f.guess.discard("the message did not go straight to this agent")
	}
}

// decided notes how the visit ended.
func (f *forecast) decided(v *visit, t *transfer) {
	if f == nil {
		return
	}
	if f.chosen, f.direct = v.ID, v.calls == 1 && len(v.exchanges) == 0; t != nil {
		f.chosen = t.to.ID
	}
}

// close discards a guess that nobody took, and tells the predictor.
func (f *forecast) close() {
	if f == nil {
		return
	}
	f.guess.discard("the turn went on without it")
	switch {
	case f.chosen == "":
	case f.target == nil:
		f.Learn(f.chosen, Moot)
	case f.chosen == f.target.ID && f.direct && (f.guess == nil || !f.guess.wasted):
		f.Learn(f.chosen, Paid)
	default:
		f.Learn(f.chosen, Wasted)
	}
}
