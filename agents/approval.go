package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
)

const (
	maxOpenApprovals = 10 // per session
	awaitingResult   = "Awaiting approval: this has not been done yet. A member of staff decides, and the customer will be told. Do not call it again."
)

// Decision is an operator's word on an approval.
type Decision struct {
	conversation.Approval
	Approved bool
	Note     string // optional; for the agent
	Silent   bool   // a person has the session, so nobody reports to the customer
}

var risks = []Risk{Read, Write, Critical}

func (r Risk) reaches(level Risk) bool { return slices.Index(risks, r) >= slices.Index(risks, level) }

// needsApproval says why a call must wait for an operator, or is "".
func (v *visit) needsApproval(action *Action) string {
	switch {
	case action.origin != configured:
		return ""
	case action.Risk == Critical:
		return "the tool is critical"
	case v.run.unsureOf(action.Name):
		return "an earlier call of this tool may have taken effect"
	}
	pin, from := cmp.Or(v.Approval, action.Approval), Critical
	for s := v.Stage; s != nil; s = s.outer { // the outermost team has the last word
		if pin = cmp.Or(s.team.Approval, pin); s.team.ApproveFrom != "" && !s.team.ApproveFrom.reaches(from) {
			from = s.team.ApproveFrom
		}
	}
	switch {
	case pin == Always, action.Approval == Always: // nobody waives a tool's own "always"
		return "approval is set to always"
	case pin != Never && action.Risk.reaches(from):
		return "the team approves tools from the risk " + string(from)
	}
	return ""
}

func (r *Run) unsureOf(tool string) bool {
	return slices.Contains(r.turn.Unsure, tool) || slices.ContainsFunc(r.current(conversation.ToolCall), func(e entry) bool {
		return e.Subject == tool && e.Outcome == conversation.Unknown && !e.running
	})
}

// requestApproval settles a call that needs approval: it is noted once, however often it is asked for.
func (r *Run) requestApproval(step conversation.Step, reason string) conversation.Step {
	r.storing <- struct{}{} // calls side by side take turns, so that each sees the other's request
	defer func() { <-r.storing }()
	open := slices.Concat(r.turn.Approvals, r.requested())
	switch {
	case r.turn.Unattended, r.turn.Rehearsal:
		step.Output = "Refused: this needs approval, and nobody is here to give it."
	case slices.ContainsFunc(open, func(a conversation.Approval) bool { return a.Tool == step.Subject && sameJSON(a.Arguments, step.Input) }):
		step.Outcome, step.Output = conversation.Awaiting, awaitingResult
	case len(open) >= maxOpenApprovals:
		step.Output = "Refused: too many calls already wait for approval."
	default:
		step.Outcome, step.Output, step.Detail, step.Approval = conversation.Awaiting, awaitingResult, reason, strings.ToLower(rand.Text())
	}
	r.put(entry{Step: step})
	return step
}

// requested lists the approvals that the current draft has opened, and that the session does not have yet.
func (r *Run) requested() (approvals []conversation.Approval) {
	for _, e := range r.current(conversation.ToolCall) {
		if e.Approval != "" && !r.handedOver(e.Path) {
			approvals = append(approvals, conversation.Approval{
				ID: e.Approval, Agent: e.Agent, Tool: e.Subject, Arguments: cmp.Or(strings.TrimSpace(e.Input), "{}"), Reason: e.Detail, At: time.Now(),
			})
		}
	}
	return approvals
}

// handedOver reports whether a step was taken before a pause, whose commit has stored what followed from it.
func (r *Run) handedOver(path string) bool {
	return r.resumed != nil && slices.ContainsFunc(r.resumed.Steps[:r.resumed.Committed], func(s conversation.Step) bool { return s.Path == path })
}

// sameJSON ignores spacing and the order of keys.
func sameJSON(a, b string) bool {
	decode := func(text string) (value any) { // whatever JSON a model wrote
		decoder := json.NewDecoder(strings.NewReader(cmp.Or(strings.TrimSpace(text), "{}")))
		decoder.UseNumber()
		_ = decoder.Decode(&value)
		return value
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

// carryOut runs an approved call as the agent that asked, with the very arguments that were shown, and has it report.
func (s *Stage) carryOut(ctx context.Context, d Decision) (Reply, error) {
	inner, member := s.seatOf(d.Agent)
	verdict, messages := "refused", s.dialogue
	if d.Approved {
		verdict = "approved"
	}
	if member.Briefed {
		messages = nil
	}
	inner.preview = s.preview
	reply := Reply{Agent: member.ID, Handling: s.handling}
	v, err := inner.open(ctx, s.path+member.ID, member, withNote(messages, "Staff have "+verdict+" the call below. Tell the customer what came of it."))
	if err != nil {
		return reply, err
	}
	if v.final = true; member.ID != d.Agent {
		v.actions = nil // nobody borrows another's tool
	}
	call := Call{ID: "approved", Name: d.Tool, Arguments: d.Arguments}
	step := conversation.Step{Path: v.path + "/decision", Kind: conversation.ToolCall, Agent: d.Agent, Subject: d.Tool, Input: d.Arguments}
	if d.Approved {
		step, err = v.perform(ctx, step.Path, call, d.ID)
	} else {
		step.Outcome, step.Output = conversation.NotDone, paragraphs("Refused by staff, so nothing was done.", d.Note)
		s.run.put(entry{Step: step})
	}
	if err != nil || d.Silent {
		return reply, err
	}
	v.follow([]Message{{Role: Assistant, Calls: []Call{call}}, v.result(call, step)})
	end, err := v.work(ctx)
	reply.Text = end.text
	return reply, err
}

// seatOf is an agent, or the lead if it has left the team, and the stage of its own team.
func (s *Stage) seatOf(id string) (*Stage, *seat) {
	member := s.team.seats[s.team.Default]
	for _, candidate := range s.team.Members {
		if candidate.Team == nil && candidate.ID == id {
			return s, s.team.seats[id]
		} else if candidate.Team != nil {
			if _, found := candidate.Team.find(id); found != nil {
				member = s.team.seats[candidate.ID]
			}
		}
	}
	if member.Team == nil {
		return s, member
	}
	return s.within(s.path+member.ID, member.Team, s.dialogue, "").seatOf(id)
}
