package strategies

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"switchboard/agents"
)

func part(member *agents.Agent) string {
	if member.Role == "" {
		return ""
	}
	return "Your role: " + member.Role
}

// groupChat goes round the members. The last to speak answers.
func groupChat(settings Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		members, rounds := s.Team().Members, 2
		if s.Supervised() {
			rounds = 1
		}
		turns := cmp.Or(settings.Rounds, rounds) * len(members)
		var said []agents.Output
		for turn := range turns - 1 {
			member := members[turn%len(members)]
			output, err := s.Ask(ctx, key("turn", turn+1), member, notes(minutes(said), part(member), "Your team is discussing this. Add your part, building on the others."))
			if err != nil {
				return agents.Reply{}, err
			}
			said = append(said, output)
		}
		last := members[len(members)-1]
		reply, err := s.Answer(ctx, "answer", last, notes(minutes(said), part(last), "You speak last, and what you write is all that the customer gets."))
		if agents.IsSetback(err) && latest(said) != nil {
			return s.Conclude(ctx, latest(said)...)
		}
		return reply, err
	}
}

type pick struct {
	Next string `json:"next,omitempty"`
	Done bool   `json:"done"`
}

// selector has the lead's model pick each speaker. The last one's words are the answer.
func selector(settings Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		team := s.Team()
		pickTool := tool("pick_speaker", "Picks who speaks next, or ends the discussion.", object(fields{
			"done": flag("The last thing written answers the customer in full."), "next": memberID(team, "Who speaks next, unless it is done."),
		}, "done"))
		var said []agents.Output
		for round := 1; round <= cmp.Or(settings.Rounds, 6); round++ {
			brief := notes(roster(team), minutes(said), "You chair this discussion, and do not answer the customer.")
			picked, err := agents.Decide(ctx, s, key("pick", round), team.Lead(), brief, pickTool, func(p pick) error {
				if p.Done {
					return nil
				}
				return checkMember(team, p.Next)
			})
			if fatal(err) != nil {
				return agents.Reply{}, err
			} else if err != nil || picked.Done {
				break
			}
			member := team.Member(picked.Next)
			output, err := s.Ask(ctx, key("turn", round), member,
				notes(minutes(said), part(member), "It is your turn. The customer gets only the last thing written, so make yours complete."))
			if err != nil {
				return agents.Reply{}, err
			}
			said = append(said, output)
		}
		if latest(said) == nil {
			return s.Answer(ctx, "answer", team.Lead(), notes(minutes(said)))
		}
		return s.Conclude(ctx, latest(said)...)
	}
}

type review struct {
	Accept   bool   `json:"accept"`
	Feedback string `json:"feedback,omitempty"`
}

var reviewTool = tool("review", "Accepts the draft, or sends it back.", object(fields{
	"accept": flag("It can go to the customer as it is."), "feedback": text("What must change, if it cannot."),
}, "accept"))

func (r review) check() error {
	if !r.Accept && strings.TrimSpace(r.Feedback) == "" {
		return errors.New("a draft that is sent back needs feedback")
	}
	return nil
}

// actorCritic has the first member draft, and redraft for as long as the second objects.
func actorCritic(settings Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		actor, critic := s.Team().Members[0], s.Team().Members[1]
		var drafts []agents.Output
		var brief agents.Brief
		for round := 1; ; round++ {
			draft, err := s.Ask(ctx, key("draft", round), actor, brief)
			if err != nil {
				return agents.Reply{}, err
			}
			if drafts = append(drafts, draft); draft.Failed || round > cmp.Or(settings.Rounds, 3) {
				break
			}
			shown := "The draft of the answer:\n" + draft.Text
			verdict, err := agents.Decide(ctx, s, key("review", round), critic, notes(shown, "Review it."), reviewTool, review.check)
			if fatal(err) != nil {
				return agents.Reply{}, err
			} else if err != nil || verdict.Accept {
				break
			}
			brief = notes(shown, critic.Name+" objects:\n"+verdict.Feedback, "Write the whole answer again, and nothing else.")
		}
		return s.Conclude(ctx, latest(drafts)...)
	}
}

// debate has the others argue in turn, and the lead rule.
func debate(settings Settings) agents.Strategy {
	sides := []string{"Argue for the proposal, or the first option.", "Argue against the proposal, or for another option."}
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		debaters := followers(s.Team())
		var said []agents.Output
		for turn := range cmp.Or(settings.Rounds, 2) * len(debaters) {
			seat := turn % len(debaters)
			side := sides[seat%len(sides)]
			if role := part(debaters[seat]); role != "" {
				side = role + "\nUnless that gives you a position: " + side
			}
			output, err := s.Ask(ctx, key("turn", turn+1), debaters[seat], notes(minutes(said), "This is a debate. Hold your position, and rebut the others.", side))
			if err != nil {
				return agents.Reply{}, err
			}
			said = append(said, output)
		}
		return s.Answer(ctx, "answer", s.Team().Lead(), notes(minutes(said), "Rule on this debate.", answerFromWork))
	}
}
