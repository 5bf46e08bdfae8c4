package predict

import (
	"math"
	"slices"

	"switchboard/agents"
)

const (
	maxDescribing = 2000 // words for each member
	// negligible is an error too small to learn from. Most turns are that well foreseen, and so change no weight.
	negligible = 0.01
)

// staying stands in for an agent, for what tells that a message stays where it is, wherever that is.
var staying = hash("\x00staying")

// topical is Knowledge that can say what it is about.
type topical interface{ Topics() []string }

// predictor is one revision of a team. All its revisions share one experience.
type predictor struct {
	experience func() *experience
	ids        []string
	members    []feature
	described  map[feature][]int // the members whose descriptions have a word
}

func newPredictor(team *agents.Team, experience func() *experience) *predictor {
	p := &predictor{experience: experience, described: map[feature][]int{}}
	for i, member := range team.Members {
		p.ids, p.members = append(p.ids, member.ID), append(p.members, hash(member.ID))
		var texts []string
		for _, edge := range team.Edges {
			if edge.To == member.ID && edge.Handoff {
				texts = append(texts, edge.When)
			}
		}
		p.describe(i, append(texts, descriptions(member)...))
	}
	return p
}

func descriptions(member *agents.Agent) []string {
	texts := append([]string{member.Name, member.Purpose}, member.Examples...)
	if knowledge, ok := member.Knowledge.(topical); ok {
		texts = append(texts, knowledge.Topics()...)
	}
	if member.Team != nil {
		for _, inner := range member.Team.Members {
			texts = append(texts, descriptions(inner)...)
		}
	}
	return texts
}

func (p *predictor) describe(member int, texts []string) {
	var words []feature
	count := 0
	for _, text := range texts {
		words = appendWords(words[:0], text)
		for _, word := range words {
			if having := p.described[word]; !slices.Contains(having, member) {
				p.described[word] = append(having, member)
				count++
			}
		}
		if count >= maxDescribing {
			return
		}
	}
}

// prediction implements agents.Prediction. It holds no text.
type prediction struct {
	*predictor
	features []feature
	scale    float32   // of each, so that a long message does not count for more than a short one
	fit      []float32 // of the message to each member's description
	chances  []float32
	current  int
	target   string
	start    bool
}

// Predict implements agents.Predictor.
func (p *predictor) Predict(s agents.Situation) agents.Prediction {
	n := len(p.members)
	var room [maxWords]feature
	words, numbers := appendWords(room[:0], s.Text), make([]float32, 2*n)
	g := &prediction{predictor: p, current: slices.Index(p.ids, s.Agent), fit: numbers[:n], chances: numbers[n:]}
	for _, word := range words {
		having := p.described[word]
		for _, member := range having {
			g.fit[member] += 1 / float32(len(having)*len(having)) // a word that several have says little
		}
	}
	place := hash(s.Agent).with(0)
	if s.Handed {
		place = place.with(0)
	}
	g.features = append(append(make([]feature, 0, len(words)+2), words...), blank, place)
	g.scale = min(1, 4/float32(math.Sqrt(float64(len(g.features)))))

	e := p.experience()
	e.mu.RLock()
	g.weigh(&e.learnt)
	record := e.record
	e.mu.RUnlock()

	likeliest := record.Threshold
	for i, chance := range g.chances {
		if i != g.current && chance >= likeliest {
			likeliest, g.target, g.start = chance, p.ids[i], record.guessing()
		}
	}
	return g
}

// weigh sets each member's chance of being chosen.
func (g *prediction) weigh(l *learnt) {
	for i, member := range g.members {
		score := l.sum(g.features, member)
		if i == g.current {
			score += l.sum(g.features, staying)
		}
		g.chances[i] = g.scale*score + (1+l.weights[trust])*g.fit[i]
	}
	highest, total := slices.Max(g.chances), float32(0)
	for i, score := range g.chances {
		g.chances[i] = float32(math.Exp(float64(score - highest)))
		total += g.chances[i]
	}
	for i := range g.chances {
		g.chances[i] /= total
	}
}

// Target implements agents.Prediction.
func (g *prediction) Target() (member string, start bool) { return g.target, g.start }

// Learn implements agents.Prediction.
func (g *prediction) Learn(chosen string, worth agents.Worth) {
	right, e := slices.Index(g.ids, chosen), g.experience()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.count(worth)
	e.unsaved++
	if right < 0 || 1-g.chances[right] < negligible { // the first is a transfer out of the team
		return
	}
	g.weigh(&e.learnt) // afresh, since other turns may have taught the same meanwhile
	var misfit float32
	for i, chance := range g.chances {
		miss := -chance
		if i == right {
			miss++
		}
		if misfit += miss * g.fit[i]; max(miss, -miss) < negligible {
			continue
		}
		for _, f := range g.features {
			if e.nudge(cell(f, g.members[i]), miss*g.scale); i == g.current {
				e.nudge(cell(f, staying), miss*g.scale)
			}
		}
	}
	e.nudge(trust, misfit)
}
