package webchat_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"switchboard/web/browsertest"
	"switchboard/web/webtest"
)

func TestAVisitorChatsByKeyboardAndFindsItAllAfterAReload(t *testing.T) {
	const question, answer = "<b>sizes</b>?", "We have 2*3*4 <img src=x> in stock"
	model := make(dictation)
	tab := browsertest.Open(t, start(t, model.script(t)).URL+path)
	tab.Shows("h1, .notice, .bubble", "Bikes & <Co>", "Not a language model.", "Hello! How can we help you today?")
	tab.Shows("#log[aria-busy]")

	tab.Enter(question)
	tab.Shows("#log .bubble, #typing", question, "")
	tab.Has("document.activeElement.value", "")
	model <- "We have"
	tab.Shows("#draft, #typing", "We have")
	model <- "We have 2*3*4 <img src=x> in **stock**"
	model <- ""
	tab.Shows("#log .bubble, #log .reply .name, #draft", question, "SALES", answer)
	tab.Shows("#log :is(b, img, strong)", "stock")

	tab.Do(chromedp.EmulateViewport(320, 480), chromedp.Reload())
	tab.Shows("#log .bubble", question, answer)
	tab.Has("document.documentElement.scrollWidth <= innerWidth", "true")
	tab.Click("#reset")
	tab.Shows(".divider, .divider + * .bubble", "New conversation", "Done, we are starting afresh. How can we help?")
}

func TestThePageExplainsRefusalsAndLosesNoMessage(t *testing.T) {
	g := start(t, echo)
	tab := browsertest.Open(t, g.URL+path)
	tab.Has(`(document.getElementById("text").value = "a".repeat(4001)).length`, "4001")
	tab.Enter("")
	tab.Shows("#status, #log .bubble", "That message is too long. Please shorten it to 4,000 characters.")
	tab.Has(`document.getElementById("text").value.length`, "4001")
	tab.Do(chromedp.Reload())

	g.Store.Down.Store(true)
	tab.Enter("hello")
	tab.Shows("#status", "The chat isn’t available right now. We’ll keep trying.")
	tab.Do(chromedp.Reload())
	tab.Shows("[data-note] .bubble", "hello")
	g.Store.Down.Store(false)
	tab.Shows("#log .bubble, #status:not(:empty), [data-note]", "hello", "hello")

	g.Restart()
	tab.Enter("hello")
	tab.Shows("#log .bubble, #status:not(:empty), [data-note]", "hello", "hello", "hello", "hello")
	assert.Len(t, g.Await(webtest.Answered).Lines, 4)
}
