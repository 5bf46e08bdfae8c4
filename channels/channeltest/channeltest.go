// Package channeltest holds a fake gateway, and the suite that every channel passes.
// The suite is the working definition of channels.Channel.
package channeltest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
)

// Customer tells apart the people who write. A harness gives each an address of their own.
type Customer int

// The suite's customers.
const (
	Ana Customer = iota + 1
	Ben
)

// Offer has the platform hand one message to the channel, waits until the channel has dealt with it, and says
// whether it was acknowledged. Another call is the platform's retry of that message, even if it was acknowledged.
type Offer func() (acknowledged bool)

// Shown is one message as a customer gets it.
type Shown struct {
	Text string // the words that they see; a platform's own marks for bold and the like may stay in
	File File   // zero for words. Its Medium is Photo or Document, and only a document needs its Name.
}

// Harness is a channel, and the platform's side of it. Its functions are called on the test's goroutine.
type Harness struct {
	Channel channels.Channel
	// Secrets are the channel's credentials, which no error or report may show.
	Secrets []string

	// Write makes a new text message. Nothing reaches the channel until the offer is called.
	Write func(from Customer, text string) Offer
	// WriteFile is Write for a file of one of the platform's Media. A voice note has no caption.
	WriteFile func(from Customer, file File, caption string) Offer
	// WriteUnreadable is Write for something that no agent can read, such as a sticker.
	WriteUnreadable func(from Customer) Offer
	// Next waits for the first reply to a customer that it has not returned yet.
	Next func(to Customer) Shown
	// Refuse makes the next send, of plain words, fail in one of the platform's Failures.
	Refuse func(channels.Failure)
}

// Platform says what a channel's platform can do, which decides the tests that it gets.
type Platform struct {
	// Start makes a fresh channel, and mounts it if it is a channels.Server (see Gateway.Serve).
	// The suite then calls Receive, which an Offer may have to wait for (see Gateway.AwaitUp).
	Start func(t *testing.T, gateway *Gateway) Harness

	Media      []channels.Medium  // what customers can attach; with none, WriteFile may be nil
	Unreadable bool               // they can send what no agent can read; if not, WriteUnreadable may be nil
	Failures   []channels.Failure // the ways in which a send can fail; with none, Refuse may be nil
}

// Run tests that a channel keeps the contract.
func Run(t *testing.T, platform Platform) {
	run := func(name string, test func(*trial)) {
		t.Run(name, func(t *testing.T) {
			gateway := NewGateway()
			c := &trial{T: t, Harness: platform.Start(t, gateway), gateway: gateway}
			c.stop = gateway.Receive(t, c.Channel)
			test(c)
			for _, problem := range gateway.Reports() {
				c.assertNoSecret(problem)
			}
		})
	}

	run("a message is acknowledged only once it is stored", acknowledgedOnceStored)
	run("a retry is stored once, and the same words again are stored again", retriesAreDropped)
	run("messages keep their order and every character", messagesArriveIntact)
	run("commands are recognised", commandsAreRecognised)
	run("customers are kept apart", customersAreKeptApart)
	run("Receive ends with its context", receiveEnds)
	if platform.Unreadable {
		run("what cannot be read is named", unreadableIsNamed)
	}
	for _, medium := range platform.Media {
		run("a "+string(medium)+" is received whole", func(c *trial) { fileIsReceived(c, Sample(medium)) })
	}

	run("a marked-up reply keeps every character", markedUpReplyArrives)
	run("a long reply arrives whole and in order", longReplyArrives)
	for _, medium := range []channels.Medium{channels.Photo, channels.Document} {
		run("a "+string(medium)+" is sent whole", func(c *trial) { fileIsSent(c, Sample(medium)) })
	}
	for _, failure := range platform.Failures {
		run("a send that fails "+failures[failure]+" says so", func(c *trial) { failureIsSorted(c, failure) })
	}
}

var failures = map[channels.Failure]string{
	channels.Unknown:     "with no known outcome",
	channels.Temporary:   "for now",
	channels.RateLimited: "on a rate limit",
	channels.Permanent:   "for good",
}

// trial is one test of the suite.
type trial struct {
	*testing.T
	Harness
	gateway *Gateway
	stop    func()
}

// hear offers a message that must be acknowledged, and returns it as it was stored.
func (c *trial) hear(offer Offer) channels.Message {
	c.Helper()
	before := len(c.gateway.Messages())
	require.True(c, offer(), "the message is acknowledged")
	stored := c.gateway.Messages()
	require.Len(c, stored, before+1, "it is stored by then, as one message")
	return stored[before]
}

func (c *trial) reply(to channels.Message, markdown string) error {
	return c.gateway.Reply(c.Context(), c.Channel, to, markdown)
}

func (c *trial) assertNoSecret(err error) {
	c.Helper()
	if err == nil {
		return
	}
	for _, secret := range c.Secrets {
		assert.NotContains(c, err.Error(), secret)
	}
}
