package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"switchboard/conversation"
)

// transfer is a model's request to hand the message on.
type transfer struct {
	to            *seat
	Reason, Brief string
}

// firstTransfer finds the first of the calls that asks for a teammate.
func firstTransfer(links []link, calls []Call) *transfer {
	for _, call := range calls {
		if i := slices.IndexFunc(links, func(l link) bool { return l.Name == call.Name }); i >= 0 {
			t := &transfer{to: links[i].to}
			_ = json.Unmarshal([]byte(call.Arguments), t) // garbled arguments do not stop a handoff
			return t
		}
	}
	return nil
}

// handOff passes the message along the team's edges, from whoever has the session, until one member answers.
func handOff(ctx context.Context, s *Stage) (Reply, error) { return (&relay{Stage: s}).run(ctx) }

// Lead is handOff from the lead, whoever had the session.
func Lead(ctx context.Context, s *Stage) (Reply, error) {
	s.handling = s.team.Default
	return handOff(ctx, s)
}

// Route is handOff with a lead that only classifies: it must pick a member, and does nothing more.
func Route(ctx context.Context, s *Stage) (Reply, error) {
	return (&relay{Stage: s, classifies: true}).run(ctx)
}

// relay is a message on its way from member to member.
type relay struct {
	*Stage
	classifies bool
	had        []*seat
	forecast   *forecast // about the member who had it last
}

// trail is what a message takes along, also into and out of the members that are teams.
type trail struct {
	hops      int
	exchanges []Message // the tool calls so far, whose results each new agent sees
}

func (r *relay) run(ctx context.Context) (Reply, error) {
	if r.trail == nil {
		r.trail = new(trail)
	}
	defer func() { r.forecast.close() }()
	_, within, _ := strings.Cut(r.handling, "/")
	asked := &transfer{to: r.team.seats[r.team.Member(r.handling).ID]}
	for keeper := asked.to.ID; ; within = "" {
		member := asked.to
		r.had = append(r.had, member)
		reply, err := r.give(ctx, asked, within)
		// A member that sees only a brief, or a team with no way back out, leaves the session with whoever gave it the message.
		if member.Team == nil && !member.Briefed {
			keeper = member.ID
		} else if member.Team != nil && reply.keeps {
			keeper = member.ID + "/" + reply.Handling
		}
		reply.Handling, reply.keeps = keeper, true
		if asked = reply.transfer; asked == nil || err != nil || r.team.seats[asked.to.ID] != asked.to {
			return reply, err // an answer, or a transfer for the team around this one to make
		}
		r.pass(member)
		r.Stage.run.put(entry{Step: conversation.Step{
			Path: r.path + member.ID + "/handoff", Kind: conversation.Handoff, Agent: reply.Agent, Subject: asked.to.ID, Detail: asked.Reason + asked.Brief,
		}})
	}
}

// pass counts a transfer from a member. Classifying is not a hop.
func (r *relay) pass(from *seat) {
	if !r.classifying(from) {
		r.trail.hops++
	}
}

// give has one member work on the message.
func (r *relay) give(ctx context.Context, asked *transfer, within string) (Reply, error) {
	before := r.forecast
	r.forecast = nil
	defer before.close()
	member, reply := asked.to, Reply{Agent: asked.to.ID}
	messages, err := r.view(ctx, r.path+member.ID, member, asked.brief())
	if err != nil {
		return reply, err
	}
	if member.Team != nil {
		links, _ := r.linksOf(member)
		inner := r.within(r.path+member.ID, member.Team, messages, within)
		inner.final, inner.preview, inner.trail = r.final, r.preview, r.trail
		inner.exits = slices.DeleteFunc(slices.Clone(links), func(l link) bool { return slices.Contains(r.had, l.to) })
		return inner.play(ctx)
	}
	v, err := r.receive(ctx, member, messages)
	if err != nil {
		return reply, err
	}
	if before != nil {
		v.early = before.guess
	}
	r.forecast = r.foresee(ctx, v)
	v.forecast = r.forecast
	end, err := v.work(ctx)
	if t := end.transfer; err == nil && t != nil && slices.Contains(r.had, t.to) {
		v.forbidTransfers("a transfer to "+t.to.ID, "it already had this message")
		end, err = v.work(ctx)
	}
	if err == nil {
		v.forecast.decided(v, end.transfer)
	}
	r.trail.exchanges = append(r.trail.exchanges, v.exchanges...)
	reply.Text, reply.transfer = end.text, end.transfer
	return reply, err
}

// receive prepares the visit of the agent that got the message last.
func (r *relay) receive(ctx context.Context, member *seat, messages []Message) (*visit, error) {
	links, capped := r.linksOf(member)
	v, err := r.open(ctx, r.path+member.ID, member, messages)
	if err != nil {
		return nil, err
	}
	v.final, v.blind, v.links = r.final, r.blind || member.Briefed, links
	if r.classifying(member) {
		v.actions, v.decision = nil, &decision{}
	} else if v.offerTeamwork(); !member.Briefed {
		v.follow(r.trail.exchanges)
	}
	if capped != "" {
		v.forbidTransfers("transfers", capped)
	}
	return v, nil
}

// brief is what came with a transfer to a member that sees nothing else. If there is none, one is written for it.
func (asked *transfer) brief() Brief {
	if !asked.to.Briefed || strings.TrimSpace(asked.Brief) == "" {
		return Brief{}
	}
	return Brief{Task: briefPreamble + asked.Brief}
}

func (r *relay) classifying(member *seat) bool { return r.classifies && member.ID == r.team.Default }

// linksOf is the transfers that a member is offered, or why there are none.
func (r *relay) linksOf(member *seat) (links []link, capped string) {
	if r.classifying(member) {
		return member.transfers, ""
	}
	links = member.transfers
	for _, exit := range r.exits {
		if !slices.ContainsFunc(links, func(l link) bool { return l.Name == exit.Name }) {
			links = append(slices.Clip(links), exit)
		}
	}
	hops := len(r.had) - 1
	if r.classifying(r.had[0]) {
		hops--
	}
	if len(links) > 0 && (hops >= r.team.Limits.MaxHops || r.trail.hops >= r.Stage.run.team.Limits.MaxHops) {
		return nil, fmt.Sprintf("the turn reached max_hops, %d", r.trail.hops)
	}
	return links, ""
}

func (v *visit) forbidTransfers(what, why string) {
	v.links = nil
	v.record("refusal", conversation.Step{Kind: conversation.Refusal, Subject: what, Detail: why + ", so " + v.ID + " is asked with no transfer tools"})
}
