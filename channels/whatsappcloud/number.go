// Package whatsappcloud is the channel for a business number on Meta's WhatsApp Cloud API:
// it receives by webhook, and sends through the Graph API.
package whatsappcloud

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/secrets"
)

// Options configure a Number. All are required, unless they say otherwise.
type Options struct {
	Name          string // the channel's name in the configuration; its webhook is /webhooks/<Name>
	PhoneNumberID string
	Token         secrets.Secret // for the Graph API
	AppSecret     secrets.Secret // signs what is posted to the webhook
	VerifyToken   secrets.Secret // shown by Meta when the webhook is registered
	APIURL        string         // such as https://graph.facebook.com
	APIVersion    string         // such as v25.0
	// Template, if set, carries texts outside the 24-hour window, as the one parameter of its body.
	Template, TemplateLanguage string
	// Directory, if set, is the same for all of a gateway's numbers, so that those of one Meta app can share a webhook.
	Directory *Directory
	Client    *http.Client
	Log       *slog.Logger
}

// Number is one business phone number.
type Number struct {
	name        string
	id          string
	appSecret   secrets.Secret
	verifyToken secrets.Secret
	template    channels.Template // with no parameters yet
	directory   *Directory
	graph       *graph
	log         *slog.Logger

	mu      sync.Mutex
	gateway channels.Gateway // set while Receive runs
	problem error            // what keeps the number from sending
}

var _ interface {
	channels.Channel
	channels.Server
	channels.Typist
	channels.Checker
	channels.Fetcher
	channels.Addresser
	channels.Templater
} = (*Number)(nil)

// New makes a number, without calling Meta.
func New(options Options) *Number {
	return &Number{
		name:        options.Name,
		id:          options.PhoneNumberID,
		appSecret:   options.AppSecret,
		verifyToken: options.VerifyToken,
		template:    channels.Template{Name: options.Template, Language: options.TemplateLanguage},
		directory:   cmp.Or(options.Directory, &Directory{}),
		graph:       newGraph(options),
		log:         options.Log.With("channel", options.Name),
	}
}

// Receive keeps the gateway told of the number's state until ctx ends. The messages come through the webhook.
func (n *Number) Receive(ctx context.Context, gateway channels.Gateway) {
	n.mu.Lock()
	n.gateway = gateway
	gateway.Report(n.problem)
	n.mu.Unlock()

	<-ctx.Done()

	n.mu.Lock()
	n.gateway = nil
	n.mu.Unlock()
}

// report notes a problem of the whole number, or with nil that it works.
func (n *Number) report(problem error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.gateway != nil && (problem != nil || n.problem != nil) {
		n.gateway.Report(problem)
	}
	n.problem = problem
}

// Check tries the token, and returns the number as customers see it.
func (n *Number) Check(ctx context.Context) (string, error) {
	var me struct {
		Phone string `json:"display_phone_number"`
	}
	if err := n.graph.get(ctx, n.id+"?fields=display_phone_number", &me); err != nil {
		return "", fmt.Errorf("looking up WhatsApp number %s: %w", n.id, err)
	}
	return cmp.Or(me.Phone, n.id), nil
}

var userID = regexp.MustCompile(`^[A-Z]{2}\.(ENT\.)?[A-Za-z0-9]{1,128}$`)

// Resolve takes a phone number with its country code, or a business-scoped user ID.
func (n *Number) Resolve(_ context.Context, to string) (conversation.Contact, error) {
	if phone, ok := channels.Phone(to); ok {
		return n.contact("", phone), nil
	}
	if id := strings.TrimSpace(to); userID.MatchString(id) {
		return n.contact(id, ""), nil
	}
	return conversation.Contact{}, fmt.Errorf(
		"%w: write a phone number with its country code, such as +15550100, or a WhatsApp user ID, such as US.1234", channels.ErrBadRequest)
}

// contact prefers the user ID, since a customer with a username may hide their phone number at any time.
func (n *Number) contact(user, phone string) conversation.Contact {
	contact := conversation.Contact{
		Address: conversation.Address{Channel: n.name, Account: n.id, Chat: cmp.Or(user, phone)},
		Phone:   phone,
		Aliased: true,
	}
	if user != "" {
		contact.Alias = phone
	}
	return contact
}
