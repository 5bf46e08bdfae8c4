package predict_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/predict"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// language is what a shop's customers write: words of each agent's topic among filler.
type language struct {
	space  string
	filler []string
	topics map[string][]string
}

func speak(space, filler, sales, workshop, admin string) language {
	f := strings.Fields
	return language{space, f(filler), map[string][]string{"sales": f(sales), "workshop": f(workshop), "admin": f(admin)}}
}

var english = speak(" ", "well so my the please about could you thanks today", "helmet buy catalogue", "puncture brakes chain", "invoice refund receipt")

func (l language) say(random *rand.Rand, agent string) string {
	words := make([]string, 3+random.IntN(6))
	for i := range words {
		words[i] = l.filler[random.IntN(len(l.filler))]
	}
	if topic := l.topics[agent]; topic != nil {
		words[random.IntN(len(words))] = topic[random.IntN(len(topic))]
	}
	return strings.Join(words, l.space)
}

var everyone = []string{"sales", "workshop", "admin"}

func shop(ids ...string) *agents.Team {
	team := &agents.Team{ID: "shop", Service: agents.Service{Predict: true}}
	for _, id := range ids {
		team.Members = append(team.Members, &agents.Agent{ID: id})
	}
	return team
}

// score counts decisions, and the calls that were started early.
type score struct{ handoffs, used, wasted int }

func (s score) recall() float64 { return float64(s.used) / float64(s.handoffs) }

// decide plays one decision as the agent loop does.
func (s *score) decide(p agents.Predictor, from, text, to string) {
	prediction := p.Predict(agents.Situation{Agent: from, Text: text})
	target, start := prediction.Target()
	worth, count := agents.Wasted, &s.wasted
	switch target {
	case "":
		worth = agents.Moot
	case to:
		worth, count = agents.Paid, &s.used
	}
	if start {
		*count++
	}
	if from != to {
		s.handoffs++
	}
	prediction.Learn(to, worth)
}

// play has customers change the topic now and then.
func play(p agents.Predictor, l language, seed uint64, turns int, ids ...string) (s score) {
	random, from := rand.New(rand.NewPCG(seed, 0)), ids[0]
	for range turns {
		to, topic := from, ""
		if random.IntN(3) == 0 {
			to = ids[random.IntN(len(ids))]
			topic = to
		}
		s.decide(p, from, l.say(random, topic), to)
		from = to
	}
	return s
}

func target(p agents.Predictor, from, text string) string {
	member, _ := p.Predict(agents.Situation{Agent: from, Text: text}).Target()
	return member
}

// shelf is a store in memory.
type shelf struct {
	mu      sync.Mutex
	body    []byte
	version int64
	down    bool
}

func (s *shelf) Load(context.Context, string) ([]byte, int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, 0, errors.New("the store is down")
	}
	return s.body, s.version, nil
}

func (s *shelf) Save(_ context.Context, _ string, body []byte, version int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if version != s.version+1 {
		return errors.New("it was changed meanwhile")
	}
	s.body, s.version = body, version
	return nil
}

// start is a gateway on a store, after its team's first turn. It belongs in a synctest bubble.
func start(t *testing.T, store *shelf) (_ agents.Predictor, stop func()) {
	memory := predict.New()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { memory.Run(ctx, store, slog.New(slog.DiscardHandler)) })
	p := memory.Predictor(shop(everyone...))
	target(p, "sales", "hello")
	synctest.Wait()
	return p, func() {
		cancel()
		running.Wait()
	}
}
