package strategies

import (
	"context"

	"switchboard/agents"
)

// sequential has each member work once, in order. The last one answers.
func sequential(settings Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		members := s.Team().Members
		last := len(members) - 1
		var passed []agents.Output
		for i, member := range members[:last] {
			output, err := s.Ask(ctx, key("turn", i+1), member, notes(minutes(passed), "Do your part. A teammate goes on from what you write."))
			if err != nil {
				return agents.Reply{}, err
			}
			if passed = append(passed, output); settings.PassLast && latest(passed) != nil {
				passed = latest(passed)
			}
		}
		if last == 0 {
			return s.Answer(ctx, "answer", members[0], agents.Brief{})
		}
		return s.Answer(ctx, "answer", members[last], notes(minutes(passed), "Do your part. What you write is all that the customer gets."))
	}
}

// concurrent joins what all members write at once.
func concurrent(Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		outputs, err := s.AskAll(ctx, "all", s.Team().Members, agents.Brief{})
		if err != nil {
			return agents.Reply{}, err
		}
		return s.Conclude(ctx, outputs...)
	}
}

// broadcast has the lead merge what the others write at once.
func broadcast(Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		outputs, err := s.AskAll(ctx, "all", followers(s.Team()), agents.Brief{})
		if err != nil {
			return agents.Reply{}, err
		}
		return s.Answer(ctx, "answer", s.Team().Lead(), notes(minutes(outputs), answerFromWork))
	}
}
