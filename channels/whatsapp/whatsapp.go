// Package whatsapp is the channel for an ordinary WhatsApp number, to which it is linked as a device through whatsmeow.
//
// whatsmeow depends on libsignal, which is under the GPL-3.0. No other package imports either, so that a build can leave them out.
package whatsapp

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.mau.fi/whatsmeow"

	"switchboard/channels"
	"switchboard/secrets"
)

// Options configure a Number. All but Database are required.
type Options struct {
	Name    string        // the channel's name in the configuration
	DataDir string        // the linked device is kept below it
	MaxAge  time.Duration // older messages go to operators
	Groups  string        // which messages of a group are answered: "off", "mention" or "all"
	Log     *slog.Logger
	// Database is the URL of a PostgreSQL database that keeps this channel's device, in place of DataDir.
	Database secrets.Secret
}

// The values of Options.Groups that let a group in.
const (
	groupsMention = "mention"
	groupsAll     = "all"
)

// Number is one WhatsApp number.
type Number struct {
	options Options
	log     *slog.Logger
	home    home
	socket  func(*whatsmeow.Client) socket

	state    atomic.Pointer[state] // written by Receive
	pairing  sync.Mutex            // held by the one Pair at work
	pairings chan *pairing         // from Pair to Receive
}

// state is what there is to send with. Either online or problem is set.
type state struct {
	online  *connection
	problem error
}

var _ interface {
	channels.Channel
	channels.Typist
	channels.Fetcher
	channels.Addresser
	channels.Pairer
	channels.Checker
	channels.Exclusive
} = (*Number)(nil)

var errNotReceiving = errors.New("not connected to WhatsApp")

// New makes a number, without touching the network or the disk.
func New(options Options) *Number {
	n := &Number{
		options:  options,
		log:      options.Log.With("channel", options.Name),
		home:     sqliteFile(devicePath(options.DataDir, options.Name)),
		socket:   func(client *whatsmeow.Client) socket { return client },
		pairings: make(chan *pairing),
	}
	if options.Database != "" {
		n.home = postgres{options.Database, silenceLimit}
	}
	n.state.Store(&state{problem: errNotReceiving})
	return n
}

// OwnerOnly implements channels.Exclusive: a device has one connection, which carries everything.
func (*Number) OwnerOnly() (receives, sends bool) { return true, true }

// Check returns the number that the stored device is linked to. It does not ask WhatsApp, since a second
// connection would displace that of a running gateway.
func (n *Number) Check(ctx context.Context) (string, error) {
	stored, done, err := n.storedAccount(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	return chatID(stored.phone), nil
}

// online returns the connection, or a Temporary error that says why there is none.
func (n *Number) online() (*connection, error) {
	now := n.state.Load()
	if now.online == nil {
		return nil, temporary(now.problem)
	}
	return now.online, nil
}
