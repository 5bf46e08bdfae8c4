package router_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// platform is where replies arrive.
type platform struct {
	mu       sync.Mutex
	refuse   func(text string) error // optional; it may also take time
	sent     map[string][]string
	attempts []time.Time
	keys     []string // of the attempts
	typing   []time.Time
}

func (p *platform) delivered(chat string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sent[chat])
}

func (p *platform) onSend(refuse func(text string) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refuse = refuse
}

// connection is one gateway's channel to the platform. It splits replies at "|".
type connection struct {
	*platform
	*gateway
	owned   bool
	mounted *channels.Gateway
}

func (c *connection) Mount(_ *http.ServeMux, gateway channels.Gateway) { *c.mounted = gateway }

func (c *connection) OwnerOnly() (receives, sends bool) { return c.owned, c.owned }

func (c *connection) Receive(ctx context.Context, _ channels.Gateway) {
	c.receiving.Store(true)
	defer c.receiving.Store(false)
	<-ctx.Done()
}

func (c *connection) Resolve(_ context.Context, to string) (conversation.Contact, error) {
	if to == "" {
		return conversation.Contact{}, fmt.Errorf("%w: nobody", channels.ErrBadRequest)
	}
	return contact(to), nil
}

// Fetch gives an attachment's Ref as its bytes, unless that is "gone" or "endless".
func (c *connection) Fetch(_ context.Context, a channels.Attachment) (io.ReadCloser, error) {
	if string(a.Ref) == "gone" {
		return nil, &channels.SendError{Failure: channels.Permanent, Err: errors.New("it has expired")}
	}
	if string(a.Ref) == "endless" {
		return io.NopCloser(rand.NewChaCha8([32]byte{})), nil
	}
	return io.NopCloser(bytes.NewReader(a.Ref)), nil
}

func (c *connection) FormatTemplate(template channels.Template) ([]byte, error) {
	if template.Name == "" {
		return nil, fmt.Errorf("%w: it has no name", channels.ErrBadRequest)
	}
	return []byte("template " + template.Name), nil
}

func (c *connection) Format(markdown string) (parts [][]byte) {
	for part := range strings.SplitSeq(markdown, "|") {
		parts = append(parts, []byte(part))
	}
	return parts
}

func (c *connection) Send(_ context.Context, to channels.Recipient, part channels.Outgoing) error {
	if c.link.dead.Load() || c.owned && !c.receiving.Load() {
		return errCut
	}
	c.mu.Lock()
	refuse := c.refuse
	c.attempts, c.keys = append(c.attempts, time.Now()), append(c.keys, part.Key)
	if part.File != nil {
		part.Payload = []byte(part.File.Name + "=" + string(part.Data))
	}
	c.mu.Unlock()
	if refuse != nil {
		if err := refuse(string(part.Payload)); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sent == nil {
		c.sent = map[string][]string{}
	}
	c.sent[to.Chat] = append(c.sent[to.Chat], string(part.Payload))
	return nil
}

func (c *connection) Typing(context.Context, channels.Recipient) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.typing = append(c.typing, time.Now())
	return nil
}
