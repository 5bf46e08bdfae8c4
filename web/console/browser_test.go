package console_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/web/access"
	"switchboard/web/browsertest"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestSigningInLeadsToThePageThatWasWanted(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	tab := browsertest.Open(t, s.URL+pageOf(s.chat("1", "Ana Example", "hello")))
	signIn := func(token string) {
		tab.Fill("#token", token)
		tab.Click("#sign-in button")
	}
	signIn("wrong")
	tab.Shows("#refused", "That key doesn’t work here. Check that you copied all of it.")
	tab.Screens("sign-in")
	signIn(s.Key(access.Run, ""))
	tab.Shows("#refused", "That key is for programs. Ask for an operator’s key.")
	token := s.Key(access.Operator, "")
	signIn(token)
	tab.Shows("h1", "Ana Example")
	tab.Shows("#delete")
	tab.Has("document.cookie", "")

	s.Call(webtest.Token, "DELETE", "/api/v1/keys/"+strings.Split(token, "_")[1], "")
	tab.Shows("h1", "Sign in")
	signIn(webtest.Token)
	tab.Shows("#delete", "Delete")
	tab.Click("#sign-out")
	tab.Shows("h1", "Sign in")
}

func TestHandlingChangesLiveAndTheFocusStays(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	tab := consoletest.Open(t, s.Gateway, webtest.Token, "/console")
	tab.Has("location.hash", "")
	tab.Screens("sessions-empty")
	s.chat("1", "Ana Example", "hello")
	s.chat("2", "Ben Example", "hello")
	tab.Shows("td.handling", "Sales", "Sales")
	tab.Has(`(document.querySelectorAll(".cover")[1].focus(), document.activeElement.innerText)`, "Ana Example")

	s.Restart()
	s.chat("1", "Ana Example", "my brakes squeak")
	tab.Shows("tbody :is(.who, .handling)", "Ana Example", "Workshop", "Ben Example", "Sales")
	tab.Has("document.activeElement.innerText", "Ana Example")
	tab.Shows("#pulse", "Live")

	tab.Fill("[name=search]", "ben")
	tab.Shows("tbody .who", "Ben Example")
	tab.Fill("[name=handling]", "workshop")
	tab.Shows(".empty h2", "No one matches")
	tab.Has("location.search", "?search=ben&handling=workshop")
}

func TestStaffTakeOverReplyAndHandBack(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	tab := consoletest.Open(t, s.Gateway, s.Key(access.Operator, ""), pageOf(s.chat("1", "Ana Example", "my brakes squeak")))
	tab.Shows(".handoff", "Sales passed this to Workshop: the brakes need repair")
	tab.Click("#take-over")
	tab.Shows("#release", "Hand back")

	tab.Fill("#reply textarea", "Yes, ")
	tab.Has(`(getSelection().selectAllChildren(document.querySelector(".words")), getSelection())`, "my brakes squeak")
	s.chat("1", "Ana Example", "is anyone there?")
	tab.Shows("#status", "Needs your reply")
	tab.Has("getSelection()", "my brakes squeak")

	file := filepath.Join(t.TempDir(), "prices.txt")
	require.NoError(t, os.WriteFile(file, []byte("Pads: 12"), 0o600))
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("[name=files]"), []string{file}))
	tab.Has(`(field => (field.focus(), field.selectionStart = 99, field.value))(document.querySelector("#reply textarea"))`, "Yes, ")
	tab.Enter("I am here.")
	tab.Shows(".operator :is(.author, .file bdi, .words)", "The operator", "prices.txt", "Yes, I am here.")
	tab.Has(`document.querySelector("#reply textarea").value`, "")
	tab.Screens("session-taken")

	tab.Click("#release")
	tab.Shows("#status", "With the agents")
	s.chat("1", "Ana Example", "thanks")
	assert.True(t, s.Models.Latest().Mentions("Yes, I am here."))
	assert.Equal(t, "sales workshop workshop", s.Models.Order())
}

func TestApprovingRunsTheCallAsShownAndRefusingDoesNot(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	tab := consoletest.Open(t, s.Gateway, webtest.Token, pageOf(s.chat("1", "Ana Example", "Please refund order A-1042")))
	tab.Shows(".approval pre", "{\n  \"order\": \"A-1042\",\n  \"amount\": 49.90\n}")
	tab.Screens("session-approval")
	tab.Fill(".approval input", "It was worn")
	tab.Click(".refuse")
	tab.Shows(".approval")
	s.Await(webtest.Answered)
	assert.Empty(t, s.refund.Calls())

	s.chat("2", "Ben Example", "Please refund order A-1042")
	tab.Go(s.URL + "/console")
	tab.Click("#urgent + tr .cover")
	tab.Shows("h1", "Ben Example")
	tab.Click(".approve")
	tab.Shows(".approval")
	s.Await(webtest.Answered)
	require.Len(t, s.refund.Calls(), 1)
	assert.JSONEq(t, refundArguments, string(s.refund.Calls()[0].Arguments))
}

func TestAMessageSaysWhyItWasNotAnsweredAndIsRetried(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	s := openShop(t, webtest.Options{Script: func(agentstest.Prompt) agentstest.Reply {
		if mended.Load() {
			return agentstest.Say("Here at last")
		}
		return agentstest.Reply{Err: errors.New("out of credit")}
	}})
	tab := consoletest.Open(t, s.Gateway, webtest.Token, pageOf(s.chat("1", "Ana Example", "hello")))
	tab.Has(`/^Not answered: .*out of credit/.test(document.querySelector(".customer .problem").innerText)`, "true")
	tab.Screens("session-failed")
	mended.Store(true)
	tab.Click(".retry")
	tab.Shows(".agent :is(.words, .delivery), .problem", "Here at last", "Sent")

	tab.Go(s.URL + pageOf(s.chat(webtest.Blocked, "Ben Example", "hello")))
	tab.Has(`/^Not delivered: .*blocked the bot/.test(document.querySelector(".agent .problem").innerText)`, "true")
}

func TestASessionIsReassignedAnnotatedForgottenAndDeleted(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	session := s.chat("1", "Ana Example", "hello")
	tab := consoletest.Open(t, s.Gateway, webtest.Token, pageOf(session))
	tab.Click("[data-open=reassign]")
	tab.Fill("[name=agent]", "accounts")
	tab.Click("#reassign .primary")
	tab.Shows("#holder strong", "Accounts")

	tab.Click("[data-open=attribute]")
	tab.Fill("[name=name]", "customer.number")
	tab.Fill("[name=value]", strings.Repeat("é", 600))
	tab.Click("#attribute .primary")
	tab.Has(`document.querySelector("#attribute .field-problem").innerText.includes("at most 1,000")`, "true")
	tab.Screens("dialog")
	tab.Fill("[name=value]", "C-7")
	tab.Click("#attribute .primary")
	tab.Shows(".attribute span", "C-7")
	tab.Click(".remove")
	tab.Shows(".attribute")

	tab.Click("#delete")
	tab.Click(`#confirm[open] [value=""]`)
	tab.Click("#forget")
	consoletest.Confirm(tab)
	tab.Shows("#holder strong, #forgotten", "The agents no longer see the messages above", "Sales")

	tab.Click("#delete")
	consoletest.Confirm(tab)
	tab.Shows(".empty h2, .toast", "No one has written yet", "Conversation deleted")
	tab.Go(s.URL + pageOf(session))
	tab.Shows("h1", "There is nothing here")
	tab.Screens("missing")
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `</title></pre>'"><img src=x id=injected onerror=alert(1)><script>alert(1)</script>`
	quoted := `"` + strings.ReplaceAll(hostile, `"`, `\"`) + `"`
	s := openShop(t, webtest.Options{Script: func(p agentstest.Prompt) agentstest.Reply {
		switch {
		case p.Agent == "sales":
			return agentstest.CallWith("transfer_to_accounts", `{"reason":`+quoted+`}`)
		case p.Fresh():
			return agentstest.CallWith("refund", `{"to":`+quoted+`,"amount":"1`+"\u202e"+`09"}`)
		}
		return agentstest.Say(hostile + " [pay](javascript:alert(1))")
	}})
	tab := consoletest.Open(t, s.Gateway, webtest.Token, "/console")
	harmless := func() {
		tab.Has(`document.querySelectorAll("#injected, main script, [href^=javascript]").length, document.querySelector("main").textContent.includes("id=injected")`, "0", "true")
		tab.Screens("hostile")
	}
	text := hostile + "\n\nevent: end\n" + strings.Repeat("W", 200)
	session := s.sendPhoto("1", hostile, hostile, text)
	harmless()
	tab.Go(s.URL + pageOf(session))
	tab.Shows(".customer .words", text)
	tab.Has(`document.querySelector(".bubble img").naturalWidth, document.querySelector(".approval pre").innerText.includes("1\\u202e09")`, "160", "true")
	harmless()
	tab.Go(s.URL + "/console/runs")
	harmless()
	tab.Click(".cover")
	tab.Shows("#steps h2", "Steps")
	harmless()
}
