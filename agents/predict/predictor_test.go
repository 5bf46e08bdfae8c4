package predict_test

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/agents/predict"
)

func TestItLearnsFromDecisionsInAnyScript(t *testing.T) {
	for name, l := range map[string]language{
		"English": english,
		"Russian": speak(" ", "ну мой вот пожалуйста можно спасибо", "Шлем купить каталог", "прокол ТОРМОЗА цепь", "счёт возврат квитанция"),
		"Arabic":  speak(" ", "من فضلك هل يمكن شكرا اليوم", "خوذة شراء كتالوج", "ثقب فرامل سلسلة", "فاتورة استرداد إيصال"),
		"Hindi":   speak(" ", "मेरा कृपया क्या आज धन्यवाद", "हेलमेट खरीदना सूची", "पंचर ब्रेक चेन", "बिल वापसी रसीद"),
		"Chinese": speak("", "请问 我的 今天 谢谢 可以 那个", "头盔 购买 目录", "爆胎 刹车 链条", "发票 退款 收据"),
		"Thai":    speak("", "ครับ ของฉัน วันนี้ ขอบคุณ ได้ไหม", "หมวก ซื้อ แคตตาล็อก", "ยางรั่ว เบรก โซ่", "ใบแจ้งหนี้ คืนเงิน ใบเสร็จ"),
		"emoji":   speak("", "🙂 👍 🙏", "🚲", "🔧", "🧾"),
	} {
		p := predict.New().Predictor(shop(everyone...))
		play(p, l, 1, 500, everyone...)
		s := play(p, l, 2, 1000, everyone...)
		assert.Greater(t, s.recall(), 0.9, name)
		assert.Less(t, s.wasted, 30, name)
	}
}

type headings struct {
	knowledge.Library // whose method of that name this stands in for
	topics            []string
}

func (h headings) Topics() []string { return append(h.Library.Topics(), h.topics...) }

func TestItStartsFromPurposesExamplesEdgesAndKnowledge(t *testing.T) {
	team := shop("front", "sales", "workshop", "admin", "legal", "rentals", "tours", "jobs")
	team.Members[1].Purpose = "selling helmets"
	team.Members[2].Examples = []string{"I have a puncture"}
	team.Members[3].Knowledge = headings{topics: []string{"Invoices"}}
	team.Edges = []agents.Edge{{From: "front", To: "legal", Handoff: true, When: "a lawsuit"}}
	p := predict.New().Predictor(team)

	for text, member := range map[string]string{"one helmet": "sales", "Punctured!": "workshop", "my invoice": "admin", "lawsuit": "legal", "hello": ""} {
		assert.Equal(t, member, target(p, "front", text), text)
	}
}

func TestNoCallStartsBeforeFiftyDecisions(t *testing.T) {
	p := predict.New().Predictor(shop(everyone...))
	var s score
	for range 50 {
		s.decide(p, "sales", "my invoice", "admin")
	}
	assert.Zero(t, s.used+s.wasted)
	s.decide(p, "sales", "my invoice", "admin")
	assert.Equal(t, 1, s.used)
}

func TestATeamThatOptsOutOrIsAloneHasNoPredictor(t *testing.T) {
	off := shop(everyone...)
	off.Service.Predict = false
	assert.Nil(t, predict.New().Predictor(off))
	assert.Nil(t, predict.New().Predictor(shop("sales")))
}

func TestGuessingStopsWhileItDoesNotPayAndResumesWhenItWould(t *testing.T) {
	p := predict.New().Predictor(shop(everyone...))
	starts := func(worth agents.Worth) (n int) {
		for range 100 {
			prediction := p.Predict(agents.Situation{Agent: "sales", Text: "my invoice"})
			if _, start := prediction.Target(); start {
				n++
			}
			prediction.Learn("admin", worth)
		}
		return n
	}
	starts(agents.Paid)
	assert.Less(t, starts(agents.Wasted), 40, "the target is right, but a tool always runs first")
	assert.Zero(t, starts(agents.Wasted))
	assert.Greater(t, starts(agents.Paid), 80)
}

func TestHandoffsThatCannotBeForeseenCostFewCalls(t *testing.T) {
	p := predict.New().Predictor(shop(everyone...))
	random := rand.New(rand.NewPCG(1, 0))
	var s score
	for range 5000 {
		s.decide(p, "sales", english.say(random, ""), everyone[random.IntN(3)])
	}
	assert.Less(t, s.wasted, 5000*3/100)
}

func TestWhatWasLearntOutlivesEditsAndStaysInItsProject(t *testing.T) {
	memory := predict.New()
	play(memory.Predictor(shop("sales", "workshop")), english, 1, 300, "sales", "workshop")

	grown := shop("admin", "workshop", "sales")
	grown.Members[0].Purpose = "invoices, refunds and receipts"
	p := memory.Predictor(grown)
	assert.Equal(t, "workshop", target(p, "sales", "about my brakes"))
	assert.Greater(t, play(p, english, 2, 300, everyone...).recall(), 0.85)

	assert.NotEqual(t, "workshop", target(memory.Predictor(shop("sales", "admin")), "sales", "about my brakes"))
	other := shop(everyone...)
	other.Service.Project = "other"
	assert.Zero(t, play(memory.Predictor(other), english, 3, 50, everyone...).used)
}

func TestItFollowsAChangeOfDutiesInAnOldTeam(t *testing.T) {
	p := predict.New().Predictor(shop(everyone...))
	play(p, english, 1, 20_000, everyone...)
	swapped := speak(" ", strings.Join(english.filler, " "), "helmet buy catalogue", "invoice refund receipt", "puncture brakes chain")
	play(p, swapped, 2, 3000, everyone...)
	assert.Greater(t, play(p, swapped, 3, 500, everyone...).recall(), 0.9)
}

func TestTurnsLearnSideBySideFromAnyText(t *testing.T) {
	p := predict.New().Predictor(shop(everyone...))
	var all sync.WaitGroup
	for seed := range uint64(8) {
		all.Go(func() {
			var s score
			for _, text := range []string{"", "\xff\x00", strings.Repeat("語 word ", 1e5)} {
				s.decide(p, "gone", text, "outside")
			}
			play(p, english, seed, 200, everyone...)
		})
	}
	all.Wait()
	assert.Greater(t, play(p, english, 9, 300, everyone...).recall(), 0.9)
}

func BenchmarkDecision(b *testing.B) {
	for name, ids := range map[string][]string{"3 members": everyone, "17 members": append(strings.Split("abcdefghijklmn", ""), everyone...)} {
		b.Run(name, func(b *testing.B) {
			p, random := predict.New().Predictor(shop(ids...)), rand.New(rand.NewPCG(1, 0))
			var texts [300]string
			for i := range texts {
				texts[i] = english.say(random, everyone[i%3]) + " and it would be good to know soon"
			}
			var s score
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				s.decide(p, "sales", texts[i%300], everyone[(i+i%7/6)%3]) // one in seven surprises it
			}
		})
	}
}
