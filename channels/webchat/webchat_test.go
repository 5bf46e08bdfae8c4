package webchat_test

import (
	"cmp"
	"crypto/rand"
	"errors"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
	"switchboard/texts"
)

func TestConformance(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	channeltest.Run(t, channeltest.Platform{
		Media: []channels.Medium{channels.Photo, channels.Voice, channels.Document},
		Start: func(t *testing.T, gateway *channeltest.Gateway) channeltest.Harness {
			s := mount(t, &store{Gateway: gateway})
			views := map[channeltest.Customer]*view{channeltest.Ana: s.watch(channeltest.Ana), channeltest.Ben: s.watch(channeltest.Ben)}
			return channeltest.Harness{
				Channel: s.chat,
				Write: func(from channeltest.Customer, text string) channeltest.Offer {
					body := message(rand.Text(), text)
					return func() bool { return s.post(from, body).Code == http.StatusNoContent }
				},
				WriteFile: func(from channeltest.Customer, file channeltest.File, caption string) channeltest.Offer {
					return func() bool { return s.upload(from, caption, file).Code == http.StatusNoContent }
				},
				Next: func(to channeltest.Customer) channeltest.Shown {
					reply := views[to].nextReply()
					shown := channeltest.Shown{Text: html.UnescapeString(tags.ReplaceAllString(reply.HTML, ""))}
					for _, file := range reply.Files {
						shown.File = channeltest.File{Medium: file.Medium, Name: file.Name, Data: s.get(to, "/files/"+file.ID).Body.Bytes()}
					}
					return shown
				},
			}
		},
	})
}

func TestEachTabSeesWhoWroteAndNothingThatIsForOperators(t *testing.T) {
	s := newSite(t)
	first, second := s.watch(1), s.watch(1)
	asked := s.hear(1, "/Reset")
	for _, line := range []conversation.Line{
		{Role: conversation.Gateway, Text: "Done"},
		{Role: conversation.Customer, Text: "listen", Extract: "private", Problem: "private"},
		{Role: conversation.Agent, Agent: "sales", Text: "Hello", Run: &conversation.Run{Problem: "private"}, Notes: []string{"private"}},
		{Role: conversation.Operator, Agent: "sales", Speaker: "private", Text: "On my way"},
	} {
		require.NoError(t, s.SendLine(t.Context(), s.chat, asked, line))
	}
	want := []bubble{
		{By: "visitor", Text: "/Reset", Reset: true}, {By: "bot", HTML: "Done"}, {By: "visitor", Text: "listen"},
		{By: "bot", HTML: "Hello", Name: "SALES"}, {By: "staff", HTML: "On my way"},
	}
	assert.Equal(t, want, first.read(5))
	assert.Equal(t, want, second.read(5))
	assert.NotContains(t, first.raw, "private")
}

func TestAVisitorReachesOnlyTheirOwnSession(t *testing.T) {
	s := newSite(t)
	asked := s.hear(1, "something private")
	s.reply(asked, "hello")
	assert.Empty(t, s.watch(2).lines)
	assert.NotContains(t, secretOf(1), asked.From.Chat, "operators, who see the chat ID, cannot pass for the visitor")

	for _, route := range []string{"GET /events", "GET /files/file0", "POST /messages", "POST /files"} {
		for _, header := range []string{"", "Bearer short", "Bearer " + strings.Repeat("a", 129)} {
			method, route, _ := strings.Cut(route, " ")
			request := s.request(1, method, route, message("1", "hello"))
			request.Header.Set("Authorization", header)
			assert.Equal(t, http.StatusUnauthorized, s.serve(request).Code)
		}
	}
	assert.Len(t, s.Offered(), 1)
}

func TestATurnCostsOneReadHoweverManyPartsItsReplyHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		v := s.watch(1)
		for turn := range 3 {
			asked := s.hear(1, "hello")
			s.reply(asked, "hello")
			v.nextReply()
			require.NoError(t, s.chat.Send(t.Context(), to(asked), channels.Outgoing{Part: conversation.Part{Line: int64(2*turn + 1)}}))
			synctest.Wait()
		}
		assert.EqualValues(t, 1+3, s.reads.Swap(0))

		for range 3 {
			s.reply(s.hear(2, "hello"), "hello")
		}
		assert.EqualValues(t, 1, s.reads.Load(), "with no stream, only the first post asks whether there is a session")
	})
}

func TestAStreamEndsWhenTheStoreFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		v := s.watch(1)
		s.Fail(errors.New("the disk is full"))
		began := time.Now()
		assert.False(t, v.next())
		assert.Equal(t, 15*time.Second, time.Since(began))
	})
}

func TestAModelsWordsStayText(t *testing.T) {
	link := func(url, label string) string {
		return `<a href="` + url + `" target="_blank" rel="noopener noreferrer">` + label + `</a>`
	}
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
		s := newSite(t)
		s.reply(s.hear(1, markdown), markdown)
		assert.Equal(t, []bubble{{By: "visitor", Text: markdown}, {By: "bot", HTML: want, Name: "AGENT"}}, s.watch(1).read(2))
	}
}

func TestThePageSpeaksTheVisitorsLanguageOrElseTheTeamsAsItIsNow(t *testing.T) {
	s := newSite(t)
	require.Contains(t, s.get(1, "").Body.String(), "Hello!")
	s.texts = texts.Catalogue{Language: "es"}
	english, spanish := []string{`lang="en"`, "Start afresh", "Hello!"}, []string{`lang="es"`, "Empezar de nuevo", "¡Hola!"}
	for header, want := range map[string][]string{"en-GB,es;q=0.8": english, "es-AR": spanish, "fi": spanish, "": spanish, ";;;": spanish} {
		request := s.request(1, http.MethodGet, "", "")
		request.Header.Set("Accept-Language", header)
		page := s.serve(request)
		for _, words := range want {
			assert.Contains(t, page.Body.String(), words, cmp.Or(header, "no header"))
		}
		assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestAnErasedSessionLeavesThePageAndTheNextOneAppears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		v := s.watch(1)
		s.reply(s.hear(1, "old"), "old")
		v.read(2)
		s.Gateway = channeltest.NewGateway()
		time.Sleep(time.Second)

		s.reply(s.hear(1, "new"), "new")
		require.True(t, v.next())
		assert.Equal(t, []bubble{{By: "visitor", Text: "new"}, {By: "bot", HTML: "new", Name: "AGENT"}}, v.lines)
	})
}
