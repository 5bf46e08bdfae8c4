package webchat_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
	"switchboard/web/browsertest"
)

func (s *site) listen() (url string) { return s.Serve(s.t, s.chat) + path }

func TestAVisitorChatsByKeyboardAndFindsItAllAfterAReload(t *testing.T) {
	const question, answer = "<b>sizes</b>?", "We have 2*3*4 <img src=x> in stock"
	s := newSite(t)
	tab := browsertest.Open(t, s.listen())
	tab.Shows("h1, .notice, .bubble", "Bikes & <Co>", "Not a language model.", "Hello! How can we help you today?")
	tab.Shows("#log[aria-busy]")
	tab.Has("document.activeElement.id", "text")

	tab.Enter(question)
	asked := s.Next(t)
	require.NoError(t, s.chat.Typing(t.Context(), to(asked)))
	tab.Shows("#log .bubble, #typing", question, "")
	tab.Has("document.activeElement.value", "")
	s.chat.Preview(t.Context(), asked.From.Address)("We have")
	tab.Shows("#draft, #typing", "We have")
	s.reply(asked, "We have 2*3*4 <img src=x> in **stock**")
	tab.Shows("#log .bubble, #log .reply .name, #draft", question, "AGENT", answer)
	tab.Shows("#log :is(b, img, strong)", "stock")

	tab.Do(chromedp.EmulateViewport(320, 480), chromedp.Reload())
	tab.Shows("#log .bubble", question, answer)
	tab.Has("document.documentElement.scrollWidth <= innerWidth", "true")
	tab.Click("#reset")
	assert.Equal(t, channels.Reset, s.Next(t).Kind)
	require.NoError(t, s.SendLine(t.Context(), s.chat, asked, conversation.Line{Role: conversation.Operator, Text: "Here I am"}))
	tab.Shows(".divider, .divider + * > *", "New conversation", "Staff", "Here I am")
}

func TestThePageExplainsRefusalsAndLosesNoMessage(t *testing.T) {
	s := newSite(t)
	tab := browsertest.Open(t, s.listen())
	tab.Has("document.activeElement.id", "text")
	tab.Has(`(document.getElementById("text").value = "a".repeat(4001)).length`, "4001")
	tab.Enter("")
	tab.Shows("#status, #log .bubble", "That message is too long. Please shorten it to 4,000 characters.")
	tab.Has(`document.getElementById("text").value.length`, "4001")
	tab.Has(`document.getElementById("text").value = ""`, "")

	s.Fail(errors.New("the disk is full"))
	tab.Enter("hello")
	tab.Shows("#status", "The chat isn’t available right now. We’ll keep trying.")
	tab.Do(chromedp.Reload())
	tab.Shows("[data-note] .bubble", "hello")
	s.Fail(nil)
	tab.Shows("#log .bubble, #status:not(:empty), [data-note]", "hello")

	tab.Enter("hello")
	s.Next(t)
	s.reply(s.Next(t), "twice")
	tab.Shows("#log .bubble, #status:not(:empty), [data-note]", "hello", "hello", "twice")
	assert.Len(t, s.Messages(), 2)
}

func onDisk(t *testing.T, dir, name string, data []byte) string {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	return filepath.Join(dir, name)
}

func TestFilesGoBothWaysAndAreThereAfterAReload(t *testing.T) {
	s, dir, photo := newSite(t), t.TempDir(), channeltest.Sample(channels.Photo)
	tab := browsertest.Open(t, s.listen())
	tab.Has("document.activeElement.id", "text")
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#picker"), []string{
		onDisk(t, dir, note.Name, note.Data), onDisk(t, dir, "film.mp4", make([]byte, conversation.MaxFileSize+1)), onDisk(t, dir, photo.Name, photo.Data),
	}))
	tab.Shows("#status, #tray button", "That file is too large. Please send one of up to 20 MB.", note.Name, photo.Name)
	tab.Enter("this one")
	assert.Equal(t, note.Data, s.Next(t).Attachment.Data)
	asked := s.Next(t)
	assert.Equal(t, "this one", asked.Text)
	assert.Equal(t, photo.Data, asked.Attachment.Data)

	drawing := channeltest.File{Name: "<i>.svg", MIME: "image/svg+xml", Data: []byte("<svg onload='alert(1)'/>")}
	require.NoError(t, s.SendLine(t.Context(), s.chat, asked, conversation.Line{Text: "Like these"}, photo, drawing))
	for range 2 {
		tab.Shows("#log :is(.bubble, .file b), #tray button", note.Name, "this one", "Like these", drawing.Name)
		tab.Has("[...document.images].map(image => image.naturalWidth)", "400", "400")
		tab.Do(chromedp.Reload())
	}
}

// embedding opens a page of another site, with a strict policy and the snippet, in a browser that gives the frame no storage.
func embedding(t *testing.T, chat string) *browsertest.Tab {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		gateway := strings.TrimSuffix(chat, path)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src "+gateway+"; frame-src "+gateway)
		fmt.Fprintf(w, `<!doctype html><meta name="viewport" content="width=device-width"><h1>Shop</h1><script src="%s/embed.js" async></script>`, chat)
	}))
	t.Cleanup(shop.Close)
	profile, err := os.MkdirTemp("", "profile") //nolint:usetesting // Chromium may still be writing as the test ends
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	onDisk(t, filepath.Join(profile, "Default"), "Preferences", []byte(`{"profile": {"cookie_controls_mode": 1,
		"content_settings": {"exceptions": {"cookies": {"127.0.0.1,*": {"setting": 2}}}}}}`))
	tab := browsertest.Open(t, chat, chromedp.UserDataDir(profile))
	tab.Has("(() => { try { return localStorage } catch (error) { return error.name } })()", "SecurityError")
	tab.Do(chromedp.Navigate(strings.Replace(shop.URL, "127.0.0.1", "localhost", 1)))
	return tab
}

const widget = `document.querySelector("switchboard-chat").shadowRoot`

func TestTheSnippetWorksByKeyboardAndKeepsItsVisitorWithoutThirdPartyStorage(t *testing.T) {
	s := newSite(t)
	streams := make(chan struct{}, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path+"/events" {
			streams <- struct{}{}
		}
		s.mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	tab := embedding(t, server.URL+path)
	<-streams // of the page by itself
	state := widget + `.querySelector("dialog").open, ` + widget + `.activeElement?.localName, ` + widget + `.querySelector("button").ariaLabel`
	openAndSay := func(words string) channels.Message {
		tab.Has(state, "false", "undefined", "Chat with us")
		tab.Do(chromedp.KeyEvent(kb.Tab))
		tab.Enter("")
		<-streams
		tab.Has(state, "true", "iframe", "Chat with us")
		tab.Enter(words)
		return s.Next(t)
	}

	first := openAndSay("hello")
	tab.Do(chromedp.KeyEvent(kb.Escape))
	tab.Has(state, "false", "button", "Chat with us")
	s.reply(first, "hello")
	tab.Has(state, "false", "button", "Chat with us: New message")

	tab.Do(chromedp.EmulateViewport(360, 640), chromedp.Reload())
	again := openAndSay("me again")
	assert.Equal(t, "me again", again.Text)
	assert.Equal(t, first.From.Address, again.From.Address)
	tab.Has(widget+`.querySelector("iframe").offsetWidth, `+widget+`.querySelector("iframe").offsetHeight`, "360", "640")
}
