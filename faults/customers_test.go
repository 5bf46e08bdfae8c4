package faults

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// wish is what a message makes the model do before it answers.
type wish string

const (
	talk    wish = "talk"
	booking wish = "booking" // call the tool
	doom    wish = "doom"    // fail on every attempt
)

// message is what a customer writes. Its mark shows whose it is, wherever it turns up.
type message struct {
	chat, number int    // from 1
	desk         string // the agent that should answer
	wish         wish
}

func (m message) mark() string   { return fmt.Sprintf("c%dm%d", m.chat, m.number) }
func (m message) String() string { return fmt.Sprint(m.mark(), " ", m.desk, " ", m.wish) }

// greeting is the first message of a new chat, which takes one model call.
func (w *world) greeting() message {
	m := message{chat: w.open(), number: 1, desk: "sales", wish: talk}
	w.written(m)
	return m
}

// customer writes in one chat. What they write follows from the seed and the chat.
type customer struct {
	w    *world
	via  platform
	dice *rand.Rand
	last message
}

func (w *world) customer(via platform) *customer {
	chat := w.open()
	return &customer{w: w, via: via, dice: rand.New(rand.NewPCG(*seed, uint64(chat))), last: message{chat: chat, desk: "sales"}}
}

// anyone is a new customer on any platform.
func (w *world) anyone() *customer {
	c := w.customer(viaTelegram)
	if n := c.dice.IntN(10); n == 0 {
		c.via = viaAPI
	} else if n > 5 {
		c.via = viaWebhook
	}
	return c
}

// compose makes the next message, and tells the judge of it.
func (c *customer) compose() message {
	m := &c.last
	m.number++
	if c.dice.IntN(5) == 0 {
		m.desk = map[string]string{"sales": "billing", "billing": "sales"}[m.desk]
	}
	switch n := c.dice.IntN(100); {
	case n == 0 && c.w.flaky:
		m.wish = doom
	case n < 25:
		m.wish = booking
	default:
		m.wish = talk
	}
	c.w.written(*m)
	return *m
}

func (c *customer) write() { c.via(c.w, c.compose()) }

// visit writes some messages, and waits for their answers. One in four does not wait for the answer to the one before.
func (c *customer) visit(messages int) {
	for i := 1; i <= messages && c.w.ctx.Err() == nil; i++ {
		if c.write(); i < messages && c.dice.IntN(4) == 0 {
			pause(c.w.ctx, time.Duration(c.dice.IntN(200))*time.Millisecond)
		} else {
			c.w.await(c.last)
		}
	}
}
