package console_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/teams"
	"switchboard/web/api"
	"switchboard/web/browsertest"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

const (
	shopPage  = "/console/teams/shop"
	teamsFile = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  book: {type: http, description: Books a visit, url: "http://127.0.0.1:1/book"}
agents:
  sales: {name: Sales, purpose: sales matters, model: test/sales, instructions: "Be kind.\nBe brief."}
  workshop: {name: Workshop, purpose: workshop matters, model: test/workshop, tools: [book]}
  admin: {name: Accounts, purpose: admin matters, model: test/admin}
teams:
  shop: {name: Bike shop, members: [sales, workshop, admin], folder: stores/north, limits: {max_hops: 2}}
`
)

// studio is a gateway, and a browser on its pages for teams.
type studio struct {
	*webtest.Gateway
	*browsertest.Tab
	t *testing.T
}

func startTeams(t *testing.T) *webtest.Gateway {
	return webtest.Start(t, webtest.Options{Config: teamsFile, Tools: map[string]agents.Toolbox{"book": agentstest.NewTool("book", agents.Write)}})
}

func openStudio(t *testing.T) studio {
	t.Parallel()
	g := startTeams(t)
	return studio{g, consoletest.Open(t, g, webtest.Token, "/console/teams"), t}
}

// edit loads a page, and waits until its form is at work.
func (s studio) edit(path string) {
	s.t.Helper()
	s.Go(s.URL + path)
	s.Has(`document.querySelectorAll("form[data-ready]").length`, "1")
}

func (s studio) change(method, path, body string) {
	s.t.Helper()
	response := s.Call(webtest.Token, method, "/api/v1"+path, body)
	require.Less(s.t, response.Status, http.StatusMultipleChoices, response.Body)
}

func (s studio) ask(chat, text string) {
	s.Platform.Say(chat, "", text)
	s.Await(func(t api.Transcript) bool { return t.ChatID == chat && webtest.Answered(t) })
}

func (s studio) document(id string) string {
	item, err := s.Service.Catalog.Get(s.t.Context(), teams.Actor{}, teams.Ref{ID: id})
	require.NoError(s.t, err)
	return string(item.Document)
}

func (s studio) save(revision int) {
	s.t.Helper()
	s.Click("main > .editor .saving .primary")
	s.Has(`document.querySelector("form[data-ready]")?.dataset.revision`, strconv.Itoa(revision))
}

func (s studio) links(pairs ...string) {
	s.t.Helper()
	s.Has(`[...document.querySelectorAll(".link:has(.line)")].map(link => link.dataset.link.trim()).sort()`, pairs...)
}

// drag moves the mouse, or a finger, from the middle of one element to that of another, once the canvas has stopped being redrawn.
func (s studio) drag(from, to string, finger bool) {
	s.t.Helper()
	s.Has(fmt.Sprintf(`(handle => {
		handle.watched ??= requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => handle.settled = true)));
		return document.readyState === "complete" && handle.settled === true;
	})(document.querySelector(%q))`, from), "true")
	s.Tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		at, err := chromedp.Run(ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(`document.getElementById("canvas").scrollIntoView({block: "center"}),
			[%q, %q].map(s => document.querySelector(s).getBoundingClientRect()).flatMap(r => [r.x + r.width/2, r.y + r.height/2])`, from, to)))
		if err != nil {
			return err
		}
		if !finger {
			return chromedp.Do(ctx,
				chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, at[0], at[1], chromedp.ButtonLeft),
				chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[2], at[3], chromedp.ButtonLeft),
				chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, at[2], at[3], chromedp.ButtonLeft))
		}
		for _, touch := range []input.DispatchTouchEventParams{
			{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at[0], Y: at[1]}}},
			{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: at[2], Y: at[3]}}},
			{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
		} {
			if _, err := chromedp.Call(ctx, input.DispatchTouchEvent, touch); err != nil {
				return err
			}
		}
		return nil
	}))
}
