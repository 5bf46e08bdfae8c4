// Package webchat is a chat page that the gateway serves itself.
//
// The page posts messages (post.go) and follows one stream (stream.go). All that it shows comes from the
// transcript, so sending a reply only wakes the visitor's streams, and a page that was away misses nothing.
package webchat

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/texts"
)

// Options describe a chat.
type Options struct {
	Name      string // the channel's name in the configuration
	Token     string // the last part of its address: letters, digits, - and _
	Title     string
	Notice    string // optional; shown above the conversation
	Texts     texts.Catalogue
	AgentName func(id string) string
}

// Chat is a web chat: a channels.Channel, Server, Typist and Previewer.
type Chat struct {
	options  Options
	gateway  channels.Gateway
	audience *audience
	limits   *limits
}

// New returns a chat that is served at Path once it is mounted.
func New(o Options) *Chat { return &Chat{options: o, audience: newAudience(), limits: newLimits()} }

// Path is where the chat is served.
func (c *Chat) Path() string { return "/c/" + c.options.Token }

// Mount implements channels.Server.
func (c *Chat) Mount(mux *http.ServeMux, gateway channels.Gateway) {
	c.gateway = gateway
	path := c.Path()
	mux.Handle("GET "+path, withHeaders(http.HandlerFunc(c.servePage)))
	mux.Handle("GET "+path+"/{$}", http.RedirectHandler(path, http.StatusFound))
	mux.Handle("GET "+path+"/static/{file}", withHeaders(http.StripPrefix(path, http.FileServerFS(static))))
	mux.Handle("POST "+path+"/messages", c.forVisitor(c.post))
	mux.Handle("GET "+path+"/events", c.forVisitor(c.stream))
}

// Receive implements channels.Channel. Messages come through the routes that Mount adds.
func (c *Chat) Receive(ctx context.Context, _ channels.Gateway) { <-ctx.Done() }

// Format implements channels.Channel. A reply is one part with no payload, since the page reads the transcript.
func (c *Chat) Format(string) [][]byte { return [][]byte{nil} }

// Send implements channels.Channel.
func (c *Chat) Send(_ context.Context, to channels.Recipient, _ channels.Outgoing) error {
	c.audience.each(to.Chat, func(w *watcher) {
		w.settle()
		w.wake()
	})
	return nil
}

// Typing implements channels.Typist. The indicator stays until the reply.
func (c *Chat) Typing(_ context.Context, to channels.Recipient) error {
	c.audience.each(to.Chat, (*watcher).showTyping)
	return nil
}

// Preview implements channels.Previewer. The last draft stays until the reply takes its place.
func (c *Chat) Preview(_ context.Context, to conversation.Address) func(draft string) {
	if !c.audience.watches(to.Chat) {
		return nil
	}
	show := func(draft string) { c.audience.each(to.Chat, func(w *watcher) { w.showDraft(draft) }) }
	show("") // an earlier draft of this turn was dropped
	return show
}

// The length of a visitor's secret. The page makes one of 64 hex digits.
const minSecret, maxSecret = 32, 128

// forVisitor lets in a request that bears a visitor's secret, and tells next which conversation is theirs.
// A secret in a header, unlike a cookie, also works in another site's frame, and no other site can have it sent.
func (c *Chat) forVisitor(next func(http.ResponseWriter, *http.Request, conversation.Address) *refusal) http.Handler {
	return withHeaders(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refused := &refusal{status: http.StatusUnauthorized, why: noSecret}
		if secret, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok && len(secret) >= minSecret && len(secret) <= maxSecret {
			hash := sha256.Sum256([]byte(secret))
			refused = next(w, r, conversation.Address{Chat: hex.EncodeToString(hash[:16])})
		}
		if refused != nil {
			refused.write(w, c.wordsFor(r))
		}
	}))
}
