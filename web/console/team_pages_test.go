package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/web/access"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestAnAgentIsEditedTriedAndRestored(t *testing.T) {
	s := openStudio(t)
	original := s.document("sales")
	s.edit("/console/agents/sales")
	s.Fill("[name=instructions]", "Be kind.\nOffer a test ride.")
	s.Screens("agent")
	s.save(2)

	s.edit(shopPage + "/try")
	for _, message := range []string{"hello", "my invoice"} {
		s.Fill("#trial input", message)
		s.Enter("")
		s.Has(`trial.elements.message.value`, "")
	}
	s.Shows(".said.theirs .verbatim", "sales here", "admin here")
	s.Screens("team-try")
	assert.Contains(t, s.Models.Of("sales")[0].System, "Offer a test ride.")
	assert.True(t, s.Models.Latest().Mentions("hello"), "it is one conversation")

	s.Go(s.URL + "/console/agents/sales/history")
	s.Shows("#changed :is(del, ins)", "Be brief.", "Offer a test ride.")
	s.Screens("history")
	s.Go(s.URL + "/console/agents/sales/history?revision=1")
	s.Click("#restore")
	consoletest.Confirm(s.Tab)
	s.Has(`document.querySelector("form[data-ready]")?.dataset.revision`, "3")
	assert.JSONEq(t, original, s.document("sales"))

	s.Fill("[name=name]", "Mine")
	s.change("PATCH", "/agents/sales", `{"name":"Theirs"}`)
	s.Click(".saving .primary")
	s.Has(`document.querySelector(".field-problem")?.innerText.includes("changed meanwhile")`, "true")
	assert.Contains(t, s.document("sales"), "Theirs")
}

func TestATeamIsMadeCopiedSwitchedOffArchivedAndDeleted(t *testing.T) {
	s := openStudio(t)
	s.Go(s.URL + "/console/templates")
	s.Screens("templates")
	s.Click("[data-open=use-debate]")
	s.Fill("#use-debate [name=id]", "panel")
	s.Fill("#use-debate [name=model]", "test/any")
	s.Enter("")
	s.Has(`location.pathname, document.querySelector("form[data-ready]")?.elements.strategy.value`, "/console/teams/panel", "debate")

	s.Click("[data-open=copy]")
	s.Click("#copy .primary")
	s.Has(`location.pathname, document.readyState`, "/console/teams/panel-copy", "complete")
	s.Click("[data-open=switch]")
	s.Click("#switch [value=closed]")
	s.Click("#switch .primary")
	s.Shows("#off strong", "Switched off")
	s.edit("/console/teams/panel-copy")
	s.Screens("team-off")
	s.Click("#archive")
	s.Shows("#archive", "Unarchive")

	listed := func(query string, ids ...string) {
		s.Go(s.URL + "/console/teams" + query)
		s.Has(`[...document.querySelectorAll(".cover")].map(a => a.pathname.split("/").pop())`, ids...)
	}
	listed("?archived=true", "panel-copy")
	listed("?folder=stores", "shop")
	listed("?search=bike", "shop")
	listed("", "panel", "shop")
	s.Screens("teams")

	s.edit("/console/teams/panel")
	s.Click("#delete")
	consoletest.Confirm(s.Tab)
	s.Has(`location.search, document.readyState`, "?deleted=panel", "complete")
	s.Shows(".cover", "Bike shop")
	s.Click("#deleted a")
	s.Has(`location.pathname, document.readyState`, "/console/teams/panel/history", "complete")
	s.Click("#restore")
	consoletest.Confirm(s.Tab)
	s.Has(`document.querySelector("form[data-ready]")?.dataset.revision`, "3")

	s.Go(s.URL + "/console/teams")
	s.Click("[data-open=new]")
	s.Click("#new [value=admin]")
	s.Fill("#new [name=id]", "solo")
	s.Screens("teams-new")
	s.Click("#new .primary")
	s.Shows("#members .pick", "Accounts")
	s.Go(s.URL + shopPage + "/health")
	s.Shows(".grid h2", "sales", "workshop", "admin")
	s.Screens("team-health")
}

func TestAnOperatorSeesTeamsAndCannotChangeThem(t *testing.T) {
	t.Parallel()
	g := startTeams(t)
	operator := g.Key(access.Operator, "")
	tab := consoletest.Open(t, g, operator, shopPage)
	tab.Click("[data-id=workshop]")
	tab.Shows("#reach h2", "Workshop")
	tab.Has(`document.querySelectorAll(".handle, .sign, .saving, main :is(input:not([type=hidden]), select, textarea):enabled").length`, "0")
	tab.Screens("team-operator")
	for _, path := range []string{"/teams", "/agents", "/templates", "/teams/shop/health", "/teams/shop/history"} {
		page := consoletest.Get(g, operator, "/console"+path)
		assert.Equal(t, http.StatusOK, page.Status, path)
		assert.NotContains(t, page.Body, "data-api", path)
	}
	stranger := g.Key(access.Admin, "south")
	for _, path := range []string{"", "/try", "/health", "/history"} {
		assert.Equal(t, http.StatusNotFound, consoletest.Get(g, stranger, shopPage+path).Status, path)
	}
	assert.NotContains(t, consoletest.Get(g, stranger, "/console/teams").Body, "stores")
}

func TestAnEditThatTheFileReplacedIsFlaggedAndCanBeRestored(t *testing.T) {
	t.Parallel()
	g := startTeams(t)
	g.Call(webtest.Token, "PATCH", "/api/v1/teams/shop", `{"name":"Edited"}`)
	assert.NotContains(t, consoletest.Get(g, webtest.Token, shopPage).Body, "replaced an edit")

	g.Reload(strings.Replace(teamsFile, "Bike shop", "Cycle shop", 1))
	assert.Contains(t, consoletest.Get(g, webtest.Token, "/console/teams").Body, "Edit replaced")
	assert.Contains(t, consoletest.Get(g, webtest.Token, shopPage).Body, shopPage+"/history?revision=2")
	history := consoletest.Get(g, webtest.Token, shopPage+"/history?revision=2").Body
	assert.Contains(t, history, "<ins>Edited</ins>")
	assert.Contains(t, history, "/revisions/2/restore?revision=3")
}
