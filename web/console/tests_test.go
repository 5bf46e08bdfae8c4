package console_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/evals"
	"switchboard/web/access"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestAnAdminWritesSavesRunsAndDeletesTests(t *testing.T) {
	s := openShop(t, webtest.Options{Script: func(p agentstest.Prompt) agentstest.Reply {
		if p.Mentions("outage") {
			return agentstest.Reply{Err: errors.New("the provider refused the request")}
		}
		return shopkeeper(p)
	}})
	session := s.chat("1", "Ana Ruiz", "Hello, do you have city bikes?", "My brakes squeak <b>a lot</b>", "Thanks, see you then")
	tab := consoletest.Open(t, s.Gateway, webtest.Token, "/console/tests")
	tab.Shows(".empty h2", "No tests yet")
	tab.Screens("tests-empty")

	tab.Click("#add")
	tab.Fill("[name=name]", "A warranty claim goes to the workshop")
	tab.Fill(".line textarea", "I bought a bike in May")
	tab.Click("#add-line")
	tab.Fill(".line:nth-child(2) textarea", "How can we help?")
	tab.Click("#add-line")
	tab.Fill(".line:nth-child(3) textarea", "Is the frame under warranty?")
	tab.Click("#save")
	tab.Shows(".field-problem", "expect: nothing is expected, so the case could never fail; expect an agent, a tool or some text")
	tab.Fill("[name='expect.agent']", "workshop")
	tab.Fill("[name='expect.text']", "two years\nreceipt")
	tab.Click("#save")
	tab.Shows(".cases .name", "A warranty claim goes to the workshop")

	tab.Go(s.URL + pageOf(session))
	tab.Click("#save-case")
	tab.Click("[name=line][value='2']")
	tab.Screens("tests-capture")
	tab.Click("#save")
	tab.Has(`[...document.querySelectorAll("#case [name=name], #case [name=handling], #case [name='expect.agent']")].map(e => e.value)`,
		"My brakes squeak <b>a lot</b>", "sales", "workshop")
	tab.Fill("[name='expect.no_tools']", "refund")
	tab.Screens("tests-case")
	tab.Click("#save")
	tab.Shows(".cases .name", "A warranty claim goes to the workshop", "My brakes squeak <b>a lot</b>")
	saved, err := evals.Shelf{Store: s.Store}.List(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, []evals.Line{{Customer: "I bought a bike in May"}, {Reply: "How can we help?"}, {Customer: "Is the frame under warranty?"}}, saved[0].Conversation)
	assert.Equal(t, evals.Expect{Agent: "workshop", NoTools: []string{"refund"}}, saved[1].Expect)
	assert.Equal(t, "Ana Ruiz", saved[1].Customer.Name, "an edit keeps what the form does not show")

	outage := `{"name":"Opening hours","team":"shop","conversation":[{"customer":"Are you open during the outage?"}],"expect":{"agent":"sales"}}`
	require.Equal(t, http.StatusCreated, s.Call(webtest.Token, "POST", "/api/v1/cases", outage).Status)
	tab.Go(s.URL + "/console/tests")
	tab.Click("#run")
	tab.Shows("#outcome", "1 of 3 passed")
	tab.Shows(".verdict", "Failed", "Passed", "Error")
	tab.Shows(".findings .failed", "Sales answered, not Workshop", `The answer lacks "two years"`, `The answer lacks "receipt"`)
	tab.Shows("#confusion tbody :is(th, td)", "Sales", "0", "0", "Workshop", "1", "1")
	tab.Screens("tests-report")

	tab.Click(".cases li:nth-child(2) button")
	tab.Shows(".cases li:nth-child(2) blockquote b", "Workshop")
	tab.Click(".cases li:nth-child(3) .name")
	tab.Click("#delete")
	consoletest.Confirm(tab)
	tab.Shows("#run", "Run 2 tests")
}

func TestAnOperatorReadsAndRunsTestsButChangesNone(t *testing.T) {
	s := openShop(t, webtest.Options{})
	session := s.chat("1", "Ana", "Hello")
	require.Equal(t, http.StatusCreated, s.Call(webtest.Token, "POST", "/api/v1/sessions/"+session.ID+"/cases", `{}`).Status)
	key := s.Key(access.Operator, "")
	assert.NotContains(t, consoletest.Get(s.Gateway, key, pageOf(session)).Body, "Save as a test case")

	tab := consoletest.Open(t, s.Gateway, key, "/console/tests")
	tab.Click("#run")
	tab.Shows("#outcome, #add", "All passed")
	tab.Click(".cases .name")
	tab.Has(`document.querySelector("[name=name]").matches(":disabled"), !!document.querySelector("#save, #delete")`, "true", "false")
}
