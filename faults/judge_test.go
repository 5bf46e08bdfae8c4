package faults

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"switchboard/agents/openai/openaitest"
)

// The counts that tests read.
const (
	answered    = "messages answered"
	resent      = "replies resent"
	unconfirmed = "sends unconfirmed"
)

// judge sees what customers wrote and got, and each prompt. The first violation fails the test and ends its load.
type judge struct {
	t    *testing.T
	ctx  context.Context
	stop context.CancelFunc

	mu     sync.Mutex
	chats  map[int]*chat
	counts map[string]int
	done   map[string]bool
}

type chat struct {
	messages []message
	replies  []string // the different ones
	desk     string   // of the latest answer
	real     int      // the last message that the model has answered
	settled  int      // the last that has that, or the fallback text
	doomed   int      // the last on which the model has failed for good
	progress chan struct{}
}

func newJudge(t *testing.T) *judge {
	j := &judge{t: t, chats: map[int]*chat{}, counts: map[string]int{}, done: map[string]bool{}}
	j.ctx, j.stop = context.WithCancel(t.Context())
	return j
}

func (j *judge) violation(format string, args ...any) {
	j.t.Errorf(time.Now().Format("15:04:05.000 ")+format, args...)
	j.stop()
}

func (j *judge) lock() (unlock func()) {
	j.mu.Lock()
	return j.mu.Unlock
}

func (j *judge) count(what string) {
	defer j.lock()()
	j.counts[what]++
}

func (j *judge) counted(what string) int {
	defer j.lock()()
	return j.counts[what]
}

func (j *judge) report() {
	defer j.lock()()
	for _, what := range slices.Sorted(maps.Keys(j.counts)) {
		j.t.Logf("%8d %s", j.counts[what], what)
	}
}

// once reports whether this is the first time.
func (j *judge) once(what string) bool {
	defer j.lock()()
	first := !j.done[what]
	j.done[what] = true
	return first
}

// open makes a chat, whose ID also passes for a phone number.
func (j *judge) open() (id int) {
	defer j.lock()()
	id = 1_555_000_000 + len(j.chats)
	j.chats[id] = &chat{desk: "sales", progress: make(chan struct{}, 1)}
	j.counts["chats"]++
	return id
}

func (j *judge) written(m message) {
	defer j.lock()()
	j.chats[m.chat].messages = append(j.chats[m.chat].messages, m)
	j.counts["messages written"]++
}

func (j *judge) doomed(m message) {
	defer j.lock()()
	j.chats[m.chat].doomed = max(j.chats[m.chat].doomed, m.number)
}

// await returns once a message has been answered.
func (j *judge) await(m message) {
	for {
		unlock := j.lock()
		c := *j.chats[m.chat]
		if unlock(); c.settled >= m.number {
			return
		}
		select {
		case <-c.progress:
		case <-time.After(patience):
			j.violation("%s was never answered; the chat got %q", m, c.replies)
		case <-j.ctx.Done():
			return
		}
	}
}

var markShape = regexp.MustCompile(`c(\d+)m(\d+)`)

// named is the messages whose marks are in a text. All must be of the one chat.
func (j *judge) named(text string, chat int) (named []message, ok bool) {
	for _, found := range markShape.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(found[2])
		if found[1] != strconv.Itoa(chat) || number > len(j.chats[chat].messages) {
			j.violation("chat %d was given %q", chat, text)
			return nil, false
		}
		named = append(named, j.chats[chat].messages[number-1])
	}
	return named, true
}

// delivered judges a text that has reached a customer.
func (j *judge) delivered(id int, text string) {
	defer j.lock()()
	c := j.chats[id]
	if c == nil {
		j.violation("%q went to %d, who is nobody", text, id)
		return
	}
	span, _ := j.named(text, id)
	switch {
	case text == fallback && c.doomed > c.settled:
		j.counts["replies with the fallback text"]++
		j.settle(c, text, c.doomed)
	case slices.Contains(c.replies, text):
		if j.counts[resent]++; text != c.replies[len(c.replies)-1] {
			j.counts["replies resent after a later one"]++
		}
	case len(span) != 2:
		j.violation("chat %d got %q, though the model would have answered; before that it got %q", id, text, c.replies)
	case span[0].number <= c.real || span[1].number <= c.settled:
		j.violation("%q is a second answer, after %q", text, c.replies)
	case span[0].number > c.settled+1:
		j.violation("%q skips a message, after %q", text, c.replies)
	case !strings.HasPrefix(text, span[1].desk):
		j.violation("%q is the wrong agent's answer to %s", text, span[1])
	default:
		if j.counts["replies from the model"]++; c.desk != span[1].desk {
			j.counts["replies after a handoff"]++
		}
		c.real, c.desk = span[1].number, span[1].desk
		j.settle(c, text, c.real)
	}
}

func (j *judge) settle(c *chat, reply string, number int) {
	j.counts[answered] += number - c.settled
	c.replies, c.settled = append(c.replies, reply), number
	select {
	case c.progress <- struct{}{}:
	default:
	}
}

// prompted judges a prompt, and returns the messages that it asks about. It must hold one chat's messages from the first,
// each once and in order, and only answers that the customer got.
func (j *judge) prompted(r openaitest.Request) (asked []message, ok bool) {
	defer j.lock()()
	j.counts["prompts"]++
	var id int
	if _, _ = fmt.Sscanf(r.LastUser(), "c%d", &id); j.chats[id] == nil {
		j.violation("a prompt is of no chat: %+v", r.Messages)
		return nil, false
	}
	var history []message
	for _, m := range r.Messages {
		named, ok := j.named(fmt.Sprint(m.Content, m.ToolCalls), id)
		switch {
		case !ok:
			return nil, false
		case m.Role == "user":
			asked, history = named, append(history, named...)
		case m.Role == "assistant" && m.Content != "" && !slices.Contains(j.chats[id].replies, m.Content):
			j.violation("a prompt holds %q, which the customer never got", m.Content)
		}
	}
	if all := j.chats[id].messages; !slices.Equal(history, all[:min(len(history), len(all))]) {
		j.violation("a prompt has lost, repeated or reordered messages: %v", history)
	}
	return asked, true
}
