package predict

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"switchboard/agents"
)

const (
	cellBits = 16
	cells    = 1 << cellBits // every pair of a feature and an agent shares these, whatever the team's size
	trust    = cells         // one more, for how much the members' own descriptions count

	rate = 0.3 // AdaGrad's
	// evidenceCap keeps the steps from dying away, so that an old team still follows a change.
	evidenceCap = 10

	fewestDecisions = 50
	// breakEven is the chance from which a guess is worth it, if a saved wait is worth four discarded calls.
	breakEven = 0.2
	// allowedWaste is the share of decisions that may cost a discarded call. Past it, the threshold rises.
	allowedWaste = 0.025
	// Guessing stops while fewer than leastHitRate of about the last recentGuesses paid.
	leastHitRate  = 1.0 / 3
	recentGuesses = 32
)

// experience is what has been learnt of one team: logistic regression over hashed features, and how well it has guessed.
type experience struct {
	mu sync.RWMutex
	learnt
	unsaved uint64 // decisions that the store has not had
	version int64  // of the stored copy that it includes; only Memory.Run uses it
}

// learnt is the part of an experience that is stored.
type learnt struct {
	record
	weights  []float32
	evidence []float32 // each weight's squared gradients so far
}

type record struct {
	Decisions uint64
	Threshold float32
	HitRate   float32 // of the guesses that it made, or would have made while it was stopped
}

func newLearnt() learnt {
	return learnt{record{Threshold: breakEven, HitRate: 0.5}, make([]float32, cells+1), make([]float32, cells+1)}
}

// cell is the place of a feature's weight for an agent.
func cell(f, agent feature) uint64 {
	return (uint64(agent)<<32 | uint64(f^agent)) * 0x9e3779b97f4a7c15 >> (64 - cellBits)
}

func (l *learnt) sum(features []feature, agent feature) (total float32) {
	for _, f := range features {
		total += l.weights[cell(f, agent)]
	}
	return total
}

func (l *learnt) nudge(at uint64, gradient float32) {
	l.evidence[at] = min(l.evidence[at]+gradient*gradient, evidenceCap)
	l.weights[at] += rate * gradient / float32(math.Sqrt(float64(l.evidence[at])+0.1))
}

func (r *record) guessing() bool { return r.Decisions >= fewestDecisions && r.HitRate >= leastHitRate }

// count notes a decision, and what the guess at it was worth.
func (r *record) count(worth agents.Worth) {
	const step, highest = 0.02, 0.9
	r.Decisions++
	r.Threshold -= step * allowedWaste
	switch worth {
	case agents.Paid:
		r.HitRate += (1 - r.HitRate) / recentGuesses
	case agents.Wasted:
		if r.guessing() {
			r.Threshold += step
		}
		r.HitRate -= r.HitRate / recentGuesses
	}
	r.Threshold = min(max(r.Threshold, breakEven), highest)
}

// absorb takes in what other gateways have stored. Each weight leans to the side that has more evidence for it.
func (e *experience) absorb(stored learnt) {
	if e.unsaved == 0 {
		e.learnt = stored
		return
	}
	if stored.Decisions > 2*e.Decisions {
		e.record = stored.record
	}
	e.Decisions = max(e.Decisions, stored.Decisions+e.unsaved)
	for i, theirs := range stored.evidence {
		if ours := e.evidence[i]; theirs > 0 {
			e.weights[i], e.evidence[i] = (e.weights[i]*ours+stored.weights[i]*theirs)/(ours+theirs), max(ours, theirs)
		}
	}
}

// format starts a stored copy. It must change with the features or the cells.
const format = 1

func (l *learnt) encode() []byte {
	body := append(make([]byte, 0, 32+8*len(l.weights)), format)
	for _, part := range l.parts() {
		body, _ = binary.Append(body, binary.LittleEndian, part) // each has a fixed size
	}
	return body
}

func (l *learnt) parts() []any { return []any{&l.record, l.weights, l.evidence} }

// decode reports whether a body is a sound copy in this format.
func decode(body []byte) (l learnt, ok bool) {
	if len(body) == 0 || body[0] != format {
		return l, false
	}
	l, body = newLearnt(), body[1:]
	for _, part := range l.parts() {
		n, err := binary.Decode(body, binary.LittleEndian, part)
		if err != nil {
			return l, false
		}
		body = body[n:]
	}
	wild := func(x float32) bool { return !(math.Abs(float64(x)) < 1e6) }
	return l, !wild(l.Threshold) && !wild(l.HitRate) && !slices.ContainsFunc(l.weights, wild) &&
		!slices.ContainsFunc(l.evidence, func(x float32) bool { return wild(x) || x < 0 })
}

func (l *learnt) clone() learnt {
	return learnt{l.record, slices.Clone(l.weights), slices.Clone(l.evidence)}
}
