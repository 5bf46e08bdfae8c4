package agents

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"switchboard/conversation"
)

// Brief is what a member is asked. With no Task it sees the conversation.
type Brief struct {
	Task  string // if set, all that it sees
	Notes string // what it is told after the conversation or the task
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

// AskAll is Ask for several members at once. The outputs are in the members' order.
func (s *Stage) AskAll(ctx context.Context, key string, members []*Agent, brief Brief) ([]Output, error) {
	outputs := make([]Output, len(members))
	err := sideBySide(len(members), func(i int) (err error) {
		outputs[i], err = s.Ask(ctx, key+"/"+members[i].ID, members[i], brief)
		return err
	})
	return outputs, err
}

func (s *Stage) ask(ctx context.Context, path string, member *seat, brief Brief, helper bool) (Output, error) {
	stored, _ := s.run.journal.find(path)
	step := stored.Step
	if step.Outcome == "" {
		step = conversation.Step{Path: path, Kind: conversation.Member, Agent: member.ID, Input: brief.Task}
		reply, err := s.inSlot(ctx, step, member, brief, helper)
		if step.Outcome, step.Output = conversation.Done, reply.Text; IsSetback(err) && ctx.Err() == nil {
			step.Outcome, step.Error = conversation.NotDone, err.Error()
		} else if err != nil {
			return Output{}, cmp.Or(context.Cause(ctx), err)
		}
		s.run.put(entry{Step: step})
	}
	if step.Outcome != conversation.Done {
		// The cause is for operators, since a provider's words must not reach a customer by way of a prompt.
		return Output{Member: member.Agent, Text: "(" + member.Name + " could not finish this.)", Failed: true}, nil
	}
	output := Output{Member: member.Agent, Text: step.Output}
	if helper {
		return output, nil
	}
	return output, s.showOutput(path, member, step.Output)
}

func (s *Stage) inSlot(ctx context.Context, step conversation.Step, member *seat, brief Brief, helper bool) (Reply, error) {
	ctx, leave := s.run.crew.enter(ctx, member.ID)
	defer leave()
	if err := s.takeSlot(ctx); err != nil {
		return Reply{}, err
	}
	defer s.freeSlot()
	s.run.put(entry{Step: step}) // with no outcome: it is at work
	return s.employ(ctx, step.Path, member, brief, func(v *visit) {
		if v.holdsSlot = true; !helper {
			v.offerTeamwork()
		}
	})
}

// employ has a member work on a brief: a team by its own strategy, and an agent in a visit that prepare has set up.
func (s *Stage) employ(ctx context.Context, path string, member *seat, brief Brief, prepare func(*visit)) (Reply, error) {
	reply := Reply{Agent: member.ID}
	messages, err := s.view(ctx, path, member, brief)
	if err != nil {
		return reply, err
	}
	blind := s.blind || brief.Task != "" || member.Briefed
	if member.Team != nil {
		inner := s.within(path, member.Team, messages, "")
		inner.blind = blind
		return inner.play(ctx)
	}
	v, err := s.open(ctx, path, member, messages)
	if err != nil {
		return reply, err
	}
	v.blind = blind
	prepare(v)
	end, err := v.work(ctx)
	reply.Text = end.text
	return reply, err
}

// view is what a member is shown. For one that must not see the customer's words, a teammate first writes a brief.
func (s *Stage) view(ctx context.Context, path string, member *seat, b Brief) ([]Message, error) {
	switch {
	case b.Task != "":
		return withNote([]Message{{Role: User, Text: b.Task}}, b.Notes), nil
	case !member.Briefed || s.blind:
		return withNote(s.dialogue, b.Notes), nil
	}
	brief, err := s.write(ctx, path+"/brief", "Do not answer. Write a brief for "+member.Name+
		", who does not see this conversation: all that they need to know, in your own words.")
	return withNote([]Message{{Role: User, Text: briefPreamble + brief}}, b.Notes), err
}

const briefPreamble = "A teammate hands you a customer, with this brief:\n\n"

// write has the team's spokesman, with no tools, write something for a teammate.
func (s *Stage) write(ctx context.Context, path, request string) (string, error) {
	writer := s.team.spokesman()
	if writer == nil {
		return "", setback{errors.New("every member of " + s.team.ID + " has context: summary, so none can read the conversation")}
	}
	reply, err := s.employ(ctx, path, writer, Brief{Notes: request}, func(v *visit) { v.noTools = true })
	return reply.Text, err
}

// Answer has a member write the team's answer. The budget's last call is kept for it.
func (s *Stage) Answer(ctx context.Context, key string, member *Agent, brief Brief) (Reply, error) {
	if member.Team != nil {
		inner := s.within(s.path+key, member.Team, withNote(s.dialogue, brief.Notes), "")
		inner.final, inner.preview = s.final, s.preview
		reply, err := inner.play(ctx)
		return Reply{Text: reply.Text, Agent: reply.Agent}, err
	}
	return s.employ(ctx, s.path+key, s.team.seats[member.ID], brief, func(v *visit) {
		v.final = s.final
		v.offerTeamwork()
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
