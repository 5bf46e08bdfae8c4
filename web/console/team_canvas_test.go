package console_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestAnEdgeIsDrawnCheckedAndSaved(t *testing.T) {
	s := openStudio(t)
	s.ask("1", "my invoice")
	s.edit(shopPage)
	s.Has(`document.querySelector('[data-link="sales admin"] text').textContent`, "1")
	s.Screens("team")

	s.drag("[data-id=sales] .handle", "[data-id=workshop]", false)
	s.Fill("#edge [name=when]", "<b>it</b> is broken")
	s.Screens("team-edge")
	s.Click("#edge [name=keep]")
	s.Click("#edge .primary")
	s.links("sales", "sales workshop")

	s.Tab.Do(chromedp.EmulateViewport(390, 844, chromedp.EmulateTouch))
	s.Has(`document.querySelector("[data-id=admin]").getBoundingClientRect().right < 390`, "true")
	s.drag("[data-id=workshop] .handle", "[data-id=admin]", true)
	s.Fill("#edge [name=type]", "delegate")
	s.Click("#edge .primary")
	s.Shows("#edges .hint", "Handoff · if <b>it</b> is broken", "Delegate")

	s.Click("[data-replay]")
	s.Shows(".replay li .tag", "admin → sales")
	s.Screens("team-draft")
	s.save(2)
	assert.JSONEq(t, `{"name":"Bike shop","members":["sales","workshop","admin"],"folder":"stores/north","limits":{"max_hops":2},"edges":[
		{"from":"sales","to":"workshop","type":"handoff","when":"<b>it</b> is broken"},{"from":"workshop","to":"admin","type":"delegate"}]}`, s.document("shop"))
}

func TestATeamIsEditedFromTheKeyboardAndItsLists(t *testing.T) {
	s := openStudio(t)
	s.edit(shopPage)
	s.Tab.Do(chromedp.Focus(chromedp.CSS("[data-id=workshop]")))
	s.Enter("")
	s.Shows("#reach dd", "workshop matters", "Sales, Accounts", "book", "None")
	s.Click("#connect")
	s.Click("#edge [name=drop]")
	s.links("admin sales", "admin workshop", "sales", "sales admin", "sales workshop", "workshop admin")

	s.Click("#edit-agent")
	s.Fill("#agent [name=name]", "Repairs")
	s.Click("#agent [name=tools]")
	s.Screens("team-agent")
	s.Click("#agent .primary")
	s.Shows("#members .pick", "Sales", "Repairs", "Accounts")
	assert.JSONEq(t, `{"name":"Repairs","purpose":"workshop matters","model":"test/workshop","tools":[]}`, s.document("workshop"))

	s.Click("[data-open=add-member]")
	for name, value := range map[string]string{"id": "hire", "purpose": "rentals", "model": "test/hire"} {
		s.Fill("#recruit [name="+name+"]", value)
	}
	s.Screens("team-member")
	s.Click("#recruit button")
	s.Click(`[aria-label="Move up hire"]`)
	s.Click(`[aria-label="Remove Sales"]`)
	s.Fill("[name=strategy]", "sequential")
	s.links("hire admin", "workshop", "workshop hire")

	s.Tab.Do(chromedp.Focus(chromedp.CSS("#team .group:has([name='limits.max_hops']) summary")), chromedp.KeyEvent(" "))
	s.Fill("[name='limits.max_hops']", "")
	s.Fill("[name='limits.max_tasks']", "51")
	s.Click("#team .saving .primary")
	s.Has(`document.querySelector("[aria-invalid]")?.name`, "limits.max_tasks")
	s.Screens("team-refused")
	s.Fill("[name='limits.max_tasks']", "9")
	s.save(2)
	assert.JSONEq(t, `{"name":"Bike shop","strategy":"sequential","members":["workshop","hire","admin"],"folder":"stores/north","limits":{"max_tasks":9}}`, s.document("shop"))
}

func TestMessagesAndEscalationAreEdited(t *testing.T) {
	t.Parallel()
	g := webtest.Start(t, webtest.Options{Config: webtest.Shop + "  desk: {members: [sales], messages: {intro: {en: Hi, es: Hola}}}\n"})
	s := studio{g, consoletest.Open(t, g, webtest.Token, "/console/agents"), t}
	unfold := func() {
		s.edit("/console/teams/desk")
		for _, field := range []string{"predict", "escalation", "'messages.closed'"} {
			s.Click("#team .group:has([name=" + field + "]) summary")
		}
	}
	unfold()
	s.Fill("[name='messages.intro.es']", "Buenas")
	s.Fill("[name='messages.closed']", "Back on Monday")
	s.Click("[name=predict]")
	s.Click("[name=escalation]")
	s.Fill("[name='escalation.hours.mon-fri']", "9:00-13:00\n16:00-20:00")
	s.Screens("team-people")
	s.save(2)
	const kept = `"members":["sales"],"predict":false,"messages":{"intro":{"en":"Hi","es":"Buenas"},"closed":"Back on Monday"}`
	assert.JSONEq(t, `{`+kept+`,"escalation":{"hours":{"mon-fri":["9:00-13:00","16:00-20:00"]}}}`, s.document("desk"))

	unfold()
	s.Click("[name=escalation]")
	s.save(3)
	assert.JSONEq(t, `{`+kept+`}`, s.document("desk"))
}

func TestACheckThatGotNoAnswersSaysSo(t *testing.T) {
	t.Parallel()
	g := webtest.Start(t, webtest.Options{Script: func(p agentstest.Prompt) agentstest.Reply {
		if strings.Contains(p.System, "Be brief.") {
			return agentstest.Reply{Err: errors.New("out of credit")}
		}
		return agentstest.Say("Hello")
	}})
	s := studio{g, consoletest.Open(t, g, webtest.Token, "/console/agents"), t}
	s.ask("1", "hello")
	s.edit("/console/agents/sales")
	s.Fill("[name=instructions]", "Be brief.")
	s.Click("[data-replay]")
	s.Shows(".replay > :is(p, h2)", "Replayed 1 message from 1 conversation.", "1 message got no answer, and may move")
	s.Has(`document.querySelector(".replay .problem").innerText.includes("out of credit")`, "true")
}

// tangled lists the nodes that overlap or leave the canvas, and the links that pass behind a node.
const tangled = `(() => {
	const frame = canvas.getBoundingClientRect(), boxes = [...canvas.querySelectorAll(".node > rect")].map(r => r.getBoundingClientRect());
	const inside = (b, x, y) => x > b.left + 1 && x < b.right - 1 && y > b.top + 1 && y < b.bottom - 1;
	const crowded = a => !inside(frame, a.left, a.top) || !inside(frame, a.right, a.bottom) || boxes.some(b => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
	const hidden = line => Array.from({length: 20}, (_, i) => line.getPointAtLength(line.getTotalLength() * i / 19)).some(p => boxes.some(b => inside(b, frame.x + p.x, frame.y + p.y)));
	return [...boxes.filter(crowded).map(() => "a node"), ...[...canvas.querySelectorAll(".line")].filter(hidden).map(l => l.parentNode.dataset.link)];
})()`

func TestEveryStrategyIsDrawnUntangled(t *testing.T) {
	s := openStudio(t)
	var members []string
	for i := range 17 {
		s.change("POST", "/agents", fmt.Sprintf(`{"id":"m%d","name":"Specialist number %[1]d","purpose":"topic %[1]d","model":"test/m"}`, i))
		members = append(members, fmt.Sprintf(`"m%d"`, i))
	}
	for _, size := range []int{2, 5, 17} {
		s.change("POST", "/teams", fmt.Sprintf(`{"id":"of%d","members":[%s]}`, size, strings.Join(members[:size], ",")))
		for _, width := range []int64{390, 1200} {
			s.Tab.Do(chromedp.EmulateViewport(width, 800))
			s.edit(fmt.Sprintf("/console/teams/of%d", size))
			s.Has(fmt.Sprintf(`%q.split(" ").flatMap(name => {
				team.elements.strategy.value = name;
				team.dispatchEvent(new Event("input"));
				return [...%s, ...(canvas.querySelectorAll(".node").length === %d ? [] : ["a missing node"])].map(fault => name + ": " + fault);
			})`, strings.Join(strategies.Names(), " "), tangled, size))
			s.Has(`team.className.includes("changed")`, "true")
			s.Click("[data-discard]")
			s.Has(`document.querySelector("form[data-ready]")?.elements.strategy.value`, "handoff")
		}
		s.Screens(fmt.Sprint("team-of-", size))
	}
}
