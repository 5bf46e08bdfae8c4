package webchat_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/texts"
	"switchboard/web/webtest"
)

func TestEachTabSeesTheRepliesAndWhoWroteThem(t *testing.T) {
	v := newVisitor(t, start(t, nil))
	first, second := v.watch(), v.watch()
	v.say("hello")
	first.read(2)
	v.say("my invoice")
	first.read(4)
	v.say("/reset")
	first.read(6)
	v.say("hello")

	want := []bubble{
		{Text: "hello"}, {HTML: "sales here", Name: "SALES"},
		{Text: "my invoice"}, {HTML: "admin here", Name: "ADMIN"},
		{Text: "/reset"}, {HTML: texts.Catalogue{}.Text(texts.Reset, "")},
		{Text: "hello"}, {HTML: "sales here", Name: "SALES"},
	}
	assert.Equal(t, want, first.read(8))
	assert.Equal(t, want, second.read(8))
}

func TestAVisitorReachesOnlyTheirOwnSessionAndOperatorsCannotPassForThem(t *testing.T) {
	g := start(t, nil)
	v := newVisitor(t, g)
	other := newVisitor(t, g).watch()
	v.say("something private")
	session := g.Await(webtest.Answered)

	assert.NotContains(t, g.Do("GET", "/api/v1/sessions/"+session.ID, "", "Authorization", "Bearer "+webtest.Token).Body, v.secret)
	assert.Empty(t, visitor{t: t, g: g, secret: session.ChatID}.watch().lines)
	assert.Equal(t, http.StatusUnauthorized, g.Do("GET", path+"/events", "").Status)
	assert.Equal(t, http.StatusUnauthorized, visitor{g: g, secret: "short"}.post(message(t, "1", "hello")).Status)
	assert.Equal(t, http.StatusNotFound, g.Do("GET", "/c/another-token", "").Status)

	g.Restart()
	other.ends()
	assert.NotContains(t, other.raw, "private")
}

func TestARestartEndsStreamsAndLosesNothingAndARepeatedPostIsHarmless(t *testing.T) {
	g := start(t, echo)
	v := newVisitor(t, g)
	before := v.watch()
	require.Equal(t, http.StatusNoContent, v.post(message(t, "1", "one")).Status)
	before.read(2)

	g.Restart()
	before.ends()
	require.Equal(t, http.StatusNoContent, v.post(message(t, "1", "one")).Status)
	v.say("two")
	g.Await(webtest.Answered)
	assert.Equal(t, []bubble{{Text: "one"}, {HTML: "one", Name: "SALES"}, {Text: "two"}, {HTML: "two", Name: "SALES"}}, v.watch().lines)
}

func TestASlowReplyShowsTypingThenDraftsUntilItTakesTheirPlace(t *testing.T) {
	model := make(dictation)
	v := newVisitor(t, start(t, model.script(t)))
	s := v.watch()
	v.say("hello")
	s.until(func() bool { return s.typing })
	assert.Equal(t, []bubble{{Text: "hello"}}, s.waiting)

	model <- "We have"
	s.until(func() bool { return s.draft == "We have" })
	model <- "We have **two**"
	s.until(func() bool { return s.draft == "We have <strong>two</strong>" })
	model <- ""
	assert.Equal(t, "We have <strong>two</strong>", s.read(2)[1].HTML)
	assert.Empty(t, s.draft)
	assert.Empty(t, s.waiting)
	assert.False(t, s.typing)
}

func TestAVisitorIsNotToldWhyTheModelFailed(t *testing.T) {
	g := start(t, func(agentstest.Prompt) agentstest.Reply { return agentstest.Reply{Err: errors.New("out of credit")} })
	v := newVisitor(t, g)
	s := v.watch()
	v.post(message(t, "1", "hola"), "Accept-Language", "en;q=0.5, es-MX")
	assert.Equal(t, bubble{HTML: texts.Catalogue{}.Text(texts.Fallback, "es")}, s.read(2)[1])
	assert.Contains(t, g.Await(webtest.Answered).Problem, "out of credit")
	assert.NotContains(t, s.raw+v.watch().raw, "credit")
}

func TestAnErasedSessionLeavesThePageAndTheNextOneAppears(t *testing.T) {
	g := start(t, echo)
	v := newVisitor(t, g)
	s := v.watch()
	v.say("old")
	s.read(2)
	require.NoError(t, g.API.Delete(t.Context(), g.Await(webtest.Answered).ID))

	v.say("new")
	s.until(func() bool { return slices.Equal(s.lines, []bubble{{Text: "new"}, {HTML: "new", Name: "SALES"}}) })
}

func TestAModelsWordsStayText(t *testing.T) {
	link := func(url, label string) string {
		return `<a href="` + url + `" target="_blank" rel="noopener noreferrer">` + label + `</a>`
	}
	g := start(t, echo)
	for markdown, want := range map[string]string{
		"2*3*4 in <size> & order_no_1":              "2*3*4 in &lt;size&gt; &amp; order_no_1",
		"<script>alert(1)</script>":                 "&lt;script&gt;alert(1)&lt;/script&gt;",
		"**a *b*** ~~c~~ `<d>`":                     "<strong>a <em>b</em></strong> <s>c</s> <code>&lt;d&gt;</code>",
		"> a\n\n```\nhttps://a.example\n```":        "<blockquote>a</blockquote>\n\n<pre>https://a.example</pre>",
		"[a](javascript:alert(1)) [b](data:,x)":     "[a](javascript:alert(1)) [b](data:,x)",
		"![logo](https://a.example/l.png)":          "![logo](" + link("https://a.example/l.png", "https://a.example/l.png") + ")",
		"[call](tel:+3460) [a](mailto:a@a.b)":       link("tel:+3460", "call") + " " + link("mailto:a@a.b", "a"),
		`[https://b.example](https://a.example/"x)`: link("https://a.example/&#34;x", "https://b.example"),
		"(See https://a.example/x_(y)?a=1&b=2).":    "(See " + link("https://a.example/x_(y)?a=1&amp;b=2", "https://a.example/x_(y)?a=1&amp;b=2") + ").",
	} {
		v := newVisitor(t, g)
		v.say(markdown)
		assert.Equal(t, []bubble{{Text: markdown}, {HTML: want, Name: "SALES"}}, v.watch().read(2))
	}
}

func TestThePageSpeaksTheVisitorsLanguageOrElseTheTeams(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Chat: chatIn(texts.Catalogue{Language: "es"})})
	english, spanish := []string{`lang="en"`, "Start afresh", "Hello!"}, []string{`lang="es"`, "Empezar de nuevo", "¡Hola!"}
	for header, want := range map[string][]string{"en-GB,es;q=0.8": english, "es-AR": spanish, "fi": spanish, "": spanish, ";;;": spanish} {
		page := g.Do("GET", path, "", "Accept-Language", header)
		for _, words := range want {
			assert.Contains(t, page.Body, words, header)
		}
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
	}
}
