package strategies_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/conversation"
)

// obliging is a model that works for a set time, makes every decision well, and records nothing.
type obliging time.Duration

func (obliging) Name() string { return "obliging" }

func (m obliging) Complete(_ context.Context, r agents.Request) (agents.Completion, error) {
	p := fake.Prompt{Request: r}
	var calls fake.Reply
	for _, tool := range r.Tools {
		if r.MustCall && calls.Calls == nil || p.Fresh() && p.Offers("list_tasks") && tool.Description == "a member" {
			calls = calls.And(fake.CallWith(tool.Name, wellFormed(tool, "m1")))
		}
	}
	if calls.Calls != nil {
		return calls.Completion, nil
	}
	time.Sleep(time.Duration(m))
	return agents.Completion{Text: "Done."}, nil
}

// crew is a team whose lead needs no time, and whose other members each work for a set time.
func crew(b *testing.B, strategy string, others int, work time.Duration) func() time.Duration {
	s := newShop(b, strategy, nil)
	s.Default, s.Members = "m0", []*agents.Agent{{ID: "m0", Model: obliging(0)}}
	s.Parallel, s.Limits.MaxTasks, s.Rounds = others, 8, 2
	for i := range others {
		s.Members = append(s.Members, &agents.Agent{ID: "m" + strconv.Itoa(i+1), Purpose: "a member", Model: obliging(work)})
	}
	team := s.build()
	return func() time.Duration {
		run := team.Begin().Draft(b.Context(), s.turn).Record
		if run.Status != conversation.Completed {
			b.Fatal(run.Problem)
		}
		return run.Took
	}
}

func BenchmarkStrategy(b *testing.B) {
	for _, name := range strategies.Names() {
		b.Run(name, func(b *testing.B) {
			turn := crew(b, name, 3, 0)
			b.ReportAllocs()
			for b.Loop() {
				turn()
			}
		})
	}
}

func BenchmarkEightMembersAgainstOne(b *testing.B) {
	for _, name := range []string{"coordinator", "concurrent", "broadcast"} {
		b.Run(name, func(b *testing.B) {
			one, eight := crew(b, name, 1, 100*time.Millisecond), crew(b, name, 8, 100*time.Millisecond)
			var alone, together time.Duration
			for b.Loop() {
				alone, together = alone+one(), together+eight()
			}
			b.ReportMetric(float64(together)/float64(alone), "x-one-member")
		})
	}
}
