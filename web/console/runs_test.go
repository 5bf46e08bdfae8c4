package console_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/agents/agentstest"
	"switchboard/web/api"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestABusyShopShowsWhoNeedsAPersonAndHowEachWasAnswered(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{Platforms: map[string]string{"telegram": "shop", "whatsapp": "shop", "website": "shop"}}).on("whatsapp")
	s.chat("1", "Dana Example", "Can I speak to the manager?")
	s.on("website").chat("2", "Eli Sample", "When are you open?")
	s.on("telegram").chat("3", "Farid Example", "Could you send the invoice again?")
	taken := s.chat("4", "Gus Sample", "Do you have a city bike?")
	s.Call(webtest.Token, "POST", "/api/v1/sessions/"+taken.ID+"/messages", `{"text":"I have put one aside for you until Saturday.","take_over":true}`)
	s.Await(webtest.Answered)
	s.on("telegram").chat("5", "Carla Sample", "Please refund order A-1042")
	s.on("website").chat("6", "Ben Sample", "Do you have a city bike?")
	s.chat("7", "Ana Example", "Do you have a city bike?")
	session := s.sendPhoto("7", "Ana Example", "wheel.png", "Also, the brakes on my old one squeak")

	tab := consoletest.Open(t, s.Gateway, webtest.Token, "/console")
	tab.Shows("td.status .tag", "Needs approval", "Asked for a person")
	tab.Screens("sessions")
	tab.Go(s.URL + pageOf(session))
	tab.Shows(".problem", "The photo could not be read: no agent of the team has vision")
	tab.Screens("session")
	tab.Go(s.URL + "/console/runs")
	tab.Screens("runs")
	tab.Click("#recent .cover")
	tab.Shows(".did", "Sales asked the model test/sales", "Sales passed the customer to Workshop", "Workshop asked the model test/workshop")
	tab.Shows("#agents tbody :is(th, [data-label='Tokens read'], [data-label=Cost])",
		"Sales", "1,200", "0.0020", "Workshop", "1,200", "0.0020", "Whole run", "2,400", "0.0040")
	tab.Screens("run")
}

func TestAMemberOfARunningTeamIsToldAndStopped(t *testing.T) {
	t.Parallel()
	g := webtest.Start(t, webtest.Options{
		Config: strings.Replace(webtest.Shop, "name: Shop,", "name: Shop, strategy: coordinator,", 1),
		Script: func(p agentstest.Prompt) agentstest.Reply {
			switch {
			case p.Agent != "sales":
				return agentstest.Say("done").After(time.Hour)
			case p.Fresh() && !p.Mentions("in a hurry"):
				return agentstest.Delegate("workshop", "Find a free slot this week")
			}
			return agentstest.Say("We will call you")
		},
	})
	tab := consoletest.Open(t, g, webtest.Token, "/console/runs")
	g.Platform.Say("1", "Ana Example", "When can you fix my bike?")
	tab.Shows(".member b, .doing", "SALES", "1 model call", "WORKSHOP", "Find a free slot this week")
	tab.Shows(".task", "Find a free slot this week")
	tab.Click(".running summary")
	tab.Screens("running")

	tab.Click(".members li:first-child .tell")
	tab.Fill("dialog[open] textarea", "She is in a hurry")
	tab.Click("dialog[open] .primary")
	tab.Has(`document.querySelector(".running details[open]").innerText.includes("She is in a hurry")`, "true")
	tab.Click(".stop")
	consoletest.Confirm(tab)
	tab.Shows("#idle, td.result", "No answer is being written right now.", "Answered")
	g.Await(func(session api.Transcript) bool { return session.LastText == "We will call you" })
	assert.True(t, g.Models.Latest().Mentions("She is in a hurry"))
}

func TestAHandoffShowsOnceThoughItsRunPaused(t *testing.T) {
	t.Parallel()
	g := webtest.Start(t, webtest.Options{
		Config: strings.Replace(webtest.Shop, "name: Shop,", "name: Shop, edges: [{from: sales, to: workshop}, {from: workshop, to: admin}],", 1),
		Script: func(p agentstest.Prompt) agentstest.Reply {
			switch {
			case p.Agent == "sales":
				return agentstest.CallWith("transfer_to_workshop", `{"reason":"it squeaks"}`)
			case p.Fresh() && p.Agent == "workshop":
				return agentstest.Delegate("admin", "Look up the warranty")
			case p.Fresh():
				return agentstest.CallWith("ask_user", `{"question":"Which bike?"}`)
			}
			return agentstest.Say("Bring it **today**")
		},
	})
	g.Platform.Say("1", "Ana Example", "My brakes squeak")
	g.Await(func(session api.Transcript) bool { return session.LastText == "Which bike?" })
	g.Platform.Say("1", "Ana Example", "The red one")
	session := g.Await(func(session api.Transcript) bool { return strings.Contains(session.LastText, "today") })

	tab := consoletest.Open(t, g, webtest.Token, pageOf(session))
	tab.Shows(".words", "My brakes squeak", "Which bike?", "The red one", "Bring it today")
	tab.Shows(".handoff", "SALES passed this to WORKSHOP: it squeaks")
}
