package console_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/access"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestTheOverviewChartsNothingOneDayAndAMonth(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Config: webtest.Shop + "  north: {name: North, members: [sales], project: north}\n"})
	tab := consoletest.Open(t, g, g.Key(access.Operator, ""), "/console/overview")
	tab.Shows(".empty h2", "Nothing to count yet")
	tab.Has(`[...document.querySelectorAll("option")].map(option => option.text)`, "All teams", "North", "Shop")
	tab.Screens("overview-empty")

	g.Worked("north", 0, router.Tally{Project: "north", Turns: 1, Wait: 800 * time.Millisecond, Usage: conversation.Usage{Input: 90, Output: 10}})
	tab.Fill("#team", "north")
	tab.Shows(".chart .figure", "1", "0", "800 ms", "0", "100", "–")
	tab.Has(`document.getElementById("csv").search`, "?team=north")
	tab.Has(`[...document.querySelectorAll(".mark")].filter(bar => bar.getBBox().height).length`, "3")
	tab.Screens("overview-one-day")

	for day := range 30 {
		n := int64(100 + day%7*20 - day)
		g.Worked("shop", day, router.Tally{
			Turns: n, Handoffs: n / 4, Failed: int64(day % 9 / 7), Wait: time.Duration(n) * 2 * time.Second, Guesses: 10, Hits: 9, Saved: 9 * time.Second,
			Usage: conversation.Usage{Input: n * 1500, Cost: float64(n) / 100},
		})
	}
	tab.Fill("#team", "")
	tab.Shows("#guesses .figure", "90%", "4 min 30 s")
	tab.Shows(".chart:first-child .figure", "4,266")
	tab.Screens("overview")

	g.Worked("shop", 3, router.Tally{Turns: 9e9, Wait: 1 << 62, Saved: 1 << 62, Usage: conversation.Usage{Input: 4e18, Cost: 7e8}})
	tab.Go(g.URL + "/console/overview")
	tab.Shows(".chart:is(:first-child, :last-child) .figure", "9.0 billion", "700.0 million")
	tab.Has(`[...document.querySelectorAll(".chart:first-child .mark")].every(bar => bar.getBBox().height >= 1)`, "true")
	tab.Has(`document.querySelector(".chart svg").ariaLabel.includes("9.0 billion")`, "true")
	tab.Click("#days summary")
	tab.Has(`document.querySelectorAll("#days tbody tr").length`, "30")
	tab.Screens("overview-huge")

	north := g.Key(access.Operator, "north")
	assert.NotContains(t, consoletest.Get(g, north, "/console/overview").Body, "Shop")
	assert.Equal(t, 404, consoletest.Get(g, north, "/console/overview?team=shop").Status)
}

// unlinked is a channel that waits for a phone. A test gives each pairing its outcome.
type unlinked struct {
	webtest.Platform
	gateway  chan channels.Gateway
	outcomes chan error
	left     chan struct{}
}

func (u *unlinked) Receive(ctx context.Context, gateway channels.Gateway) {
	gateway.Report(errors.New("no phone is linked: pair one"))
	u.gateway <- gateway
	<-ctx.Done()
}

func (u *unlinked) Pair(ctx context.Context, phone string, show func(channels.PairCode)) (string, error) {
	if phone == "" {
		show(channels.PairCode{QR: strings.Repeat("2@Ab+/9z,", 26)})
	} else {
		show(channels.PairCode{Code: "K7PM-2XQD"})
	}
	select {
	case <-ctx.Done():
		u.left <- struct{}{}
		return "", ctx.Err()
	case err := <-u.outcomes:
		if err == nil {
			(<-u.gateway).Report(nil)
		}
		return phone, err
	}
}

func TestAnAdminLinksAPhone(t *testing.T) {
	phone := &unlinked{gateway: make(chan channels.Gateway, 1), outcomes: make(chan error), left: make(chan struct{}, 9)}
	g := webtest.Start(t, webtest.Options{Chat: func(*agents.Team) channels.Channel { return phone }})
	g.Service.Chats = map[string]string{"phone": "https://chat.example.com/c/front-desk"}
	tab := consoletest.Open(t, g, webtest.Token, "/console/channels")
	tab.Shows("h2 .tag", "Working", "Down")
	tab.Shows("pre", `<script src="https://chat.example.com/c/front-desk/embed.js" async></script>`)
	tab.Screens("channels")
	operators := consoletest.Get(g, g.Key(access.Operator, ""), "/console/channels").Body
	assert.Contains(t, operators, "No phone is linked: pair one")
	assert.NotContains(t, operators, "Link a phone")
	assert.NotContains(t, consoletest.Get(g, g.Key(access.Admin, "north"), "/console/channels").Body, "front-desk")

	tab.Click("[data-pair]")
	tab.Has(`(qr => qr.checkVisibility() && qr.naturalWidth > 0)(document.getElementById("pair-qr"))`, "true")
	tab.Screens("pair-qr")
	tab.Click("#pairing [data-close]")
	<-phone.left

	tab.Click("[data-pair]")
	phone.outcomes <- errors.New("no phone took the code in time")
	tab.Shows("#pair-problem", "No phone took the code in time")

	tab.Fill("[name=phone]", "+34600000000")
	tab.Click("#pairing .primary")
	tab.Shows("#pair-code strong", "K7PM-2XQD")
	tab.Screens("pair-code")
	phone.outcomes <- nil
	tab.Shows(".toast", "Linked to +34600000000")
	tab.Shows("h2 .tag", "Working", "Working")
}
