package agents

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"switchboard/conversation"
)

// journal is a run's steps, each under a path that does not depend on timing. Whoever is about to take a step
// looks there first, so a run that starts from a stored journal replays it, and goes on where it ends.
type journal struct {
	mu      sync.Mutex
	entries []entry
	places  map[string]int
	files   []Attachment // that steps refer to, and that are not yet stored
	key     string       // set once the journal is to be stored; from then on the draft cannot be dropped
}

type entry struct {
	conversation.Step
	reply   *Completion // of a model call; it is encoded only if the journal is stored
	running bool        // a side effect that this process is waiting for
}

// put records a step, in place of any at its path.
func (r *Run) put(e entry) {
	e.At = time.Since(r.budget.began)
	r.journal.mu.Lock()
	r.journal.add(e)
	observe := r.turn.Observe
	r.journal.mu.Unlock()
	if observe != nil {
		observe(e.Step)
	}
}

func (j *journal) add(e entry) {
	if place, ok := j.places[e.Path]; ok {
		j.entries[place] = e
		return
	}
	if j.places == nil {
		j.places = map[string]int{}
	}
	j.places[e.Path], j.entries = len(j.entries), append(j.entries, e)
}

func (j *journal) find(path string) (entry, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	place, ok := j.places[path]
	if !ok {
		return entry{}, false
	}
	return j.entries[place], true
}

// current lists the current draft's steps of one kind.
func (r *Run) current(kind conversation.StepKind) (found []entry) {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	for _, e := range r.journal.entries {
		if e.Kind == kind && strings.HasPrefix(e.Path, r.root) {
			found = append(found, e)
		}
	}
	return found
}

// trace is the steps as operators read them, without the tails of long results.
func (r *Run) trace() []conversation.Step {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	steps := make([]conversation.Step, len(r.journal.entries))
	for i, e := range r.journal.entries {
		if steps[i] = e.Step; e.Kind == conversation.ToolCall {
			steps[i].Output, _ = page(e.Output, 1, r.team.Limits.ToolResultChars)
		}
	}
	return steps
}

// pin makes the draft one that must be finished, unless it has been dropped already.
func (r *Run) pin(ctx context.Context) (key string, _ error) {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	if ctx.Err() == nil && r.journal.key == "" {
		r.journal.key = rand.Text()
	}
	return r.journal.key, context.Cause(ctx)
}

// stored is the journal as the session keeps it, and the files that are to be stored with it.
func (r *Run) stored() (conversation.Journal, []Attachment) {
	j := &r.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	stored := conversation.Journal{Key: j.key, Revision: r.team.Revision, Draft: r.drafts, Handler: r.turn.Handling, Took: time.Since(r.budget.began)}
	if r.resumed != nil {
		stored.Question, stored.Committed = r.resumed.Question, r.resumed.Committed
	}
	for _, e := range j.entries {
		if e.reply != nil {
			e.Replay, _ = json.Marshal(e.reply) // texts, and JSON that a provider's reply held
		}
		stored.Steps = append(stored.Steps, e.Step)
	}
	return stored, slices.Clone(j.files)
}

// checkpoint stores the journal. It fails if the session is no longer ours.
func (r *Run) checkpoint() error {
	r.storing <- struct{}{}
	defer func() { <-r.storing }()
	stored, files := r.stored()
	if err := r.turn.Desk.Checkpoint(stored, files); err != nil {
		return err
	}
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	r.journal.files = r.journal.files[len(files):]
	return nil
}

// Resume is Begin for a run that has a stored journal. Its next draft replays that one.
func (t *Team) Resume(stored conversation.Journal) *Run {
	r := t.Begin()
	r.resumed, r.journal.key, r.drafts = &stored, stored.Key, stored.Draft
	r.root = strconv.Itoa(r.drafts) + "/"
	r.budget.began = r.budget.began.Add(-stored.Took)
	for _, step := range stored.Steps {
		e := entry{Step: step}
		if e.Replay = nil; step.Replay != nil && json.Unmarshal(step.Replay, &e.reply) != nil {
			r.resumed.Revision = "damaged"
		}
		r.journal.add(e)
		switch {
		case step.Kind == conversation.ModelCall:
			agent := &Agent{}
			if _, s := t.find(step.Agent); s != nil {
				agent = s.Agent
			}
			r.budget.calls++
			r.budget.charge(agent, step.Usage)
		case step.Kind == conversation.Guess:
			r.budget.waste(step.Usage)
		case step.Kind == conversation.Task && strings.HasSuffix(step.Path, grantedTask):
			r.budget.tasks++
		}
	}
	return r
}
