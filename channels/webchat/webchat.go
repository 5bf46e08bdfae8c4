// Package webchat is a chat page that the gateway serves itself.
//
// The page posts messages (post.go) and follows one stream (stream.go). All that it shows comes from the
// transcript, so sending a reply only wakes the visitor's streams, and a page that was away misses nothing.
// Those streams may be on other gateways (twins.go).
package webchat

import (
	"context"
	"encoding/json"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/texts"
)

// Options describe a chat. The functions are called at each use, since a team may be edited.
type Options struct {
	Name      string // the channel's name in the configuration
	Token     string // the last part of its address: letters, digits, - and _
	Title     string
	Notice    string // optional; shown above the conversation
	Texts     func() texts.Catalogue
	AgentName func(id string) string
}

// Chat is a web chat: a channels.Channel, Server, Greeter, Typist, Previewer and Relayer.
type Chat struct {
	options   Options
	gateway   channels.Gateway
	audience  *audience
	twins     *twins
	limits    *limits
	started   *lru.Cache[string, bool] // whether a chat has a session, as last seen; it spares a post a read
	inTransit *semaphore.Weighted      // the bytes of files that requests hold
}

// New returns a chat that is served at Path once it is mounted.
func New(o Options) *Chat {
	started, _ := lru.New[string, bool](maxChats) // fails only for a size under 1
	return &Chat{
		options: o, audience: newAudience(), twins: newTwins(), limits: newLimits(),
		started: started, inTransit: semaphore.NewWeighted(maxBytesInTransit),
	}
}

// Path is where the chat is served.
func (c *Chat) Path() string { return "/c/" + c.options.Token }

// Mount implements channels.Server.
func (c *Chat) Mount(mux *http.ServeMux, gateway channels.Gateway) {
	c.gateway = gateway
	path := c.Path()
	mux.Handle("GET "+path, withHeaders(http.HandlerFunc(c.servePage)))
	mux.Handle("GET "+path+"/{$}", http.RedirectHandler(path, http.StatusFound))
	mux.Handle("GET "+path+"/embed.js", withHeaders(http.HandlerFunc(c.serveLauncher)))
	mux.Handle("GET "+path+"/static/{file}", withHeaders(http.StripPrefix(path, http.FileServerFS(static))))
	mux.Handle("POST "+path+"/messages", c.forVisitor(c.post))
	mux.Handle("POST "+path+"/files", c.forVisitor(c.upload))
	mux.Handle("GET "+path+"/files/{id}", c.forVisitor(c.download))
	mux.Handle("GET "+path+"/events", c.forVisitor(c.stream))
}

// Receive implements channels.Channel. Messages come through the routes that Mount adds, so it only relays.
func (c *Chat) Receive(ctx context.Context, gateway channels.Gateway) { c.twins.run(ctx, gateway) }

// Format implements channels.Channel. A reply is one part with no payload, since the page reads the transcript.
func (c *Chat) Format(string) [][]byte { return [][]byte{nil} }

// Send implements channels.Channel.
func (c *Chat) Send(_ context.Context, to channels.Recipient, part channels.Outgoing) error {
	c.announce(note{What: replied, Chat: to.Chat, Line: part.Line})
	return nil
}

// ShowsIntro implements channels.Greeter.
func (*Chat) ShowsIntro() {}

// Typing implements channels.Typist. The indicator stays until the reply.
func (c *Chat) Typing(_ context.Context, to channels.Recipient) error {
	c.announce(note{What: typing, Chat: to.Chat})
	return nil
}

// Preview implements channels.Previewer. The last draft stays until the reply takes its place.
func (c *Chat) Preview(_ context.Context, to conversation.Address) func(draft string) {
	if !c.audience.watches(to.Chat) && !c.twins.watch(to.Chat) {
		return nil
	}
	show := func(draft string) { c.announce(note{What: drafted, Chat: to.Chat, Draft: draft}) }
	show("") // an earlier draft of this turn was dropped
	return show
}

// Relayed implements channels.Relayer.
func (c *Chat) Relayed(encoded []byte) {
	var n note
	if json.Unmarshal(encoded, &n) != nil {
		return
	}
	if n.Bill != (bill{}) {
		c.limits.charge(n.Bill)
	}
	c.twins.heard(n)
	c.hear(n)
}

// announce tells a chat's streams, wherever they are.
func (c *Chat) announce(n note) {
	c.hear(n)
	c.twins.tell(n)
}

func (c *Chat) hear(n note) {
	if n.What == posted {
		c.started.Add(n.Chat, true)
	}
	c.audience.tell(n)
}
