package agents

import (
	"context"
	"errors"
	"strings"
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
	exits    []link // the transfers out of this team, to members of the one around it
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
	inner.blind = s.blind
	return inner
}

func (s *Stage) play(ctx context.Context) (Reply, error) {
	if s.team.Strategy == nil {
		return HandOff(ctx, s)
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

// Brief is what a member is asked. With no Task it sees the conversation.
type Brief struct {
	Task  string // if set, all that it sees
	Notes string // what it is told after the conversation or the task
}

func (s *Stage) prompt(b Brief) []Message {
	if b.Task != "" {
		return withNote([]Message{{Role: User, Text: b.Task}}, b.Notes)
	}
	return withNote(s.dialogue, b.Notes)
}

// Output is what a member gave.
type Output struct {
	Member *Agent
	Text   string // if it failed, a sentence that says so, fit for its lead
	Failed bool
}

// Ask has a member work for the team. If the member fails, that is its output; an error ends the turn, so return it.
// In a team that pauses between turns, the customer then sees the output.
func (s *Stage) Ask(ctx context.Context, key string, member *Agent, brief Brief) (Output, error) {
	return s.ask(ctx, s.path+key, s.team.seats[member.ID], brief, false)
}

func (s *Stage) ask(ctx context.Context, path string, member *seat, brief Brief, helper bool) (Output, error) {
	stored, done := s.run.journal.find(path)
	step := stored.Step
	if !done || step.Outcome == "" {
		step = conversation.Step{Path: path, Kind: conversation.Member, Agent: member.ID, Input: brief.Task}
		reply, err := s.inSlot(ctx, step, member, brief, helper)
		if step.Outcome, step.Output = conversation.Done, reply.Text; IsSetback(err) && ctx.Err() == nil {
			step.Outcome, step.Error = conversation.NotDone, err.Error()
		} else if err != nil {
			return Output{}, err
		}
		s.run.put(entry{Step: step})
	}
	if step.Outcome != conversation.Done {
		// The cause is for operators, since a provider's words must not reach a customer by way of a prompt.
		return Output{Member: member.Agent, Text: "(" + member.Name + " could not finish this.)", Failed: true}, nil
	}
	return Output{Member: member.Agent, Text: step.Output}, s.showOutput(path, member, step.Output)
}

func (s *Stage) inSlot(ctx context.Context, step conversation.Step, member *seat, brief Brief, helper bool) (Reply, error) {
	ctx, leave := s.run.crew.enter(ctx, member.ID)
	defer leave()
	if s.slots != nil {
		select {
		case s.slots <- struct{}{}:
			defer s.freeSlot()
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		}
	}
	s.run.put(entry{Step: step}) // with no outcome: it is at work
	return s.employ(ctx, step.Path, member, brief, func(v *visit) {
		if v.holdsSlot = s.slots != nil; !helper {
			v.offerTeamwork()
		}
	})
}

func (s *Stage) freeSlot() { <-s.slots }

// retakeSlot needs no context: whoever holds the slots ends with the turn.
func (s *Stage) retakeSlot() { s.slots <- struct{}{} }

// employ has a member work on a brief: a team by its own strategy, and an agent in a visit that prepare has set up.
func (s *Stage) employ(ctx context.Context, path string, member *seat, brief Brief, prepare func(*visit)) (Reply, error) {
	blind := s.blind || brief.Task != ""
	if member.Team != nil {
		inner := s.within(path, member.Team, s.prompt(brief), "")
		inner.blind = blind
		return inner.play(ctx)
	}
	v, err := s.open(ctx, path, member, s.prompt(brief))
	if err != nil {
		return Reply{Agent: member.ID}, err
	}
	v.blind = blind
	prepare(v)
	end, err := v.work(ctx)
	return Reply{Text: end.text, Agent: member.ID}, err
}

// AskAll is Ask for several members at once. The outputs are in the members' order.
func (s *Stage) AskAll(ctx context.Context, key string, members []*Agent, brief Brief) ([]Output, error) {
	outputs := make([]Output, len(members))
	err := sideBySide(len(members), func(i int) (err error) {
		outputs[i], err = s.Ask(ctx, key+"/"+members[i].ID, members[i], brief)
		return err
	})
	return outputs, err
}

// SideBySide runs n jobs at once, waits for all, and returns the error of the first that has one.
func (*Stage) SideBySide(n int, job func(i int) error) error { return sideBySide(n, job) }

// Answer has a member write the team's answer. The budget's last call is kept for it.
func (s *Stage) Answer(ctx context.Context, key string, member *Agent, brief Brief) (Reply, error) {
	if member.Team != nil {
		inner := s.within(s.path+key, member.Team, s.prompt(brief), "")
		inner.final, inner.preview = s.final, s.preview
		reply, err := inner.play(ctx)
		return Reply{Text: reply.Text, Agent: reply.Agent}, err
	}
	return s.employ(ctx, s.path+key, s.team.seats[member.ID], brief, func(v *visit) {
		v.final = s.final
		v.offerPerson()
	})
}

// Conclude is the reply made of outputs, less any that failed, with no further model call.
// If all failed because the budget kept what was left for the answer, the lead gives that.
func (s *Stage) Conclude(ctx context.Context, outputs ...Output) (reply Reply, _ error) {
	for _, output := range outputs {
		if !output.Failed {
			reply.Text, reply.Agent = paragraphs(reply.Text, output.Text), output.Member.ID
		}
	}
	if reply.Text != "" {
		return reply, nil
	}
	if s.final && s.run.budget.ending() {
		return s.Answer(ctx, "answer", s.team.Lead(), Brief{})
	}
	var causes []string
	for _, e := range s.run.current(conversation.Member) {
		if e.Error != "" && strings.HasPrefix(e.Path, s.path) {
			causes = append(causes, e.Agent+": "+e.Error)
		}
	}
	return reply, setback{errors.New("no member answered: " + strings.Join(causes, "; "))}
}

// Remark notes something in the trace.
func (s *Stage) Remark(key, detail string) {
	s.run.put(entry{Step: conversation.Step{Path: s.path + key, Kind: conversation.Remark, Detail: detail}})
}
