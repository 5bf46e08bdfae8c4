package agents

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"switchboard/conversation"
)

// Stage is one team at work on one request. Its methods are the primitives that strategies are made of.
// Each takes a key, which names that piece of work within the stage, and must not depend on timing.
type Stage struct {
	run      *Run
	team     *Team
	path     string // ends with a slash
	dialogue []Message
	handling string
	final    bool // its answer goes to the customer
	blind    bool // its dialogue is a task, and not the customer's words
	preview  func(string)
	outer    *Stage // the stage on which this team is a member, if any
	exits    []link // the transfers out of this team, to members of the one around it
	trail    *trail // set if the message was handed to this team
	slots    chan struct{}
	pool     *pool // set once members share the task list

	// Toolkit, if a strategy sets it, adds tools for each member that works on this stage.
	Toolkit func(member *Agent) []Action
	// Solo keeps the members from delegating and from calling helpers.
	Solo bool
}

// Reply is a team's answer.
type Reply struct {
	Text     string
	Agent    string // who wrote it
	Handling string // who keeps the session

	keeps    bool // the team can hand the session on again
	transfer *transfer
}

func (t *Team) stage(run *Run, path string, dialogue []Message, handling string) *Stage {
	s := &Stage{run: run, team: t, path: path, dialogue: dialogue, handling: t.Handling(handling, time.Now())}
	if t.Parallel > 0 {
		s.slots = make(chan struct{}, t.Parallel)
	}
	return s
}

// within is the stage of a member that is a team.
func (s *Stage) within(path string, team *Team, dialogue []Message, handling string) *Stage {
	inner := team.stage(s.run, path+"/", dialogue, handling)
	inner.outer, inner.blind = s, s.blind
	return inner
}

func (s *Stage) play(ctx context.Context) (Reply, error) {
	if s.team.Strategy == nil {
		return handOff(ctx, s)
	}
	reply, err := s.team.Strategy(ctx, s)
	if reply.Handling == "" {
		reply.Handling = s.team.Default
	}
	return reply, err
}

// Team is the team that works on this stage.
func (s *Stage) Team() *Team { return s.team }

// LeadOnly reports whether the customer is one who gets a coordinator's lead alone.
func (s *Stage) LeadOnly() bool { return s.run.turn.LeadOnly }

// SideBySide runs n jobs at once, waits for all, and returns the error that decides what becomes of the turn.
func (*Stage) SideBySide(n int, job func(i int) error) error { return sideBySide(n, job) }

// Remark notes something in the trace.
func (s *Stage) Remark(key, detail string) {
	s.run.put(entry{Step: conversation.Step{Path: s.path + key, Kind: conversation.Remark, Detail: detail}})
}

// takeSlot waits until one more member may work. Whoever has a slot never waits for work that needs one.
func (s *Stage) takeSlot(ctx context.Context) error {
	if s.slots == nil {
		return nil
	}
	select {
	case s.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Stage) freeSlot() {
	if s.slots != nil {
		<-s.slots
	}
}

// sideBySide runs n jobs at once, and waits for all. It returns the first one's error that ends the turn, or else the first pause.
// A panic in any is raised again here, where the worker contains it.
func sideBySide(n int, job func(i int) error) error {
	if n == 1 {
		return job(0)
	}
	errs, panics := make([]error, n), make([]func(), n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			defer func() {
				if failure := recover(); failure != nil {
					panics[i] = func() { panic(failure) }
				}
			}()
			errs[i] = job(i)
		})
	}
	all.Wait()
	for _, raise := range panics {
		if raise != nil {
			raise()
		}
	}
	for _, err := range errs {
		if _, paused := errors.AsType[*pause](err); err != nil && !paused {
			return err
		}
	}
	return cmp.Or(errs...)
}
