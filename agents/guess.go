package agents

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"switchboard/conversation"
)

// guess is a teammate's first model call, made ahead of the transfer that would ask for it. A nil one does nothing.
// Its goroutine shares nothing with the run, and ends once the call does, so nobody waits for one that is discarded.
type guess struct {
	from   *visit
	to     *seat
	cancel context.CancelFunc
	done   chan struct{}
	wasted bool // it was sent, and discarded

	mu       sync.Mutex
	settled  bool // adopted or discarded
	request  Request
	sent     time.Time
	ended    time.Time
	reply    Completion
	err      error
	withheld []string     // its previews so far
	show     func(string) // where they go once it is adopted
}

// guessing bounds the guesses under way in a process. Each holds a connection, which a gateway in a rush cannot spare.
var guessing = semaphore.NewWeighted(256)

// guess starts the call that a transfer from v to target would lead to, if there is room.
func (r *relay) guess(ctx context.Context, v *visit, target *seat) *guess {
	if !target.Model.(sparing).Spare() || !guessing.TryAcquire(1) {
		return nil
	}
	// The transfer is made on a copy of the relay, whose steps go to a journal that nobody reads.
	stage := *r.Stage
	stage.run = &Run{team: v.run.team, turn: v.run.turn}
	stage.run.turn.Observe, stage.run.turn.Desk = nil, albumOf(v.messages)
	stage.trail = &trail{r.trail.hops, slices.Clip(r.trail.exchanges)}
	ahead := &relay{Stage: &stage, classifies: r.classifies, had: slices.Clip(r.had)}
	ahead.pass(v.seat)
	ahead.had = append(ahead.had, target)

	g := &guess{from: v, to: target, done: make(chan struct{})}
	ctx, g.cancel = context.WithCancel(ctx)
	go g.call(ctx, ahead)
	return g
}

func (g *guess) call(ctx context.Context, ahead *relay) {
	var reply Completion
	var err error
	defer func() {
		if failure := recover(); failure != nil { // no worker contains it here
			err = fmt.Errorf("panic: %v", failure)
		}
		g.mu.Lock()
		g.reply, g.err, g.ended = reply, err, time.Now()
		g.mu.Unlock()
		g.cancel()
		guessing.Release(1)
		close(g.done)
	}()
	v, err := ahead.receive(ctx, g.to, ahead.dialogue)
	if err != nil {
		return
	}
	request := v.request()
	if request.Preview != nil {
		request.Preview = g.preview
	}
	if g.send(request) {
		reply, err = g.to.Model.Complete(ctx, request)
	}
}

// send reports whether the call is still wanted, and notes that it is made.
func (g *guess) send(request Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.settled {
		g.request, g.sent = request, time.Now()
	}
	return !g.settled
}

func (g *guess) preview(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.show != nil {
		g.show(text)
	} else if !g.settled {
		g.withheld = append(g.withheld, text)
	}
}

// complete makes a model call of a visit, or takes over the guess if that is the very same call.
func (g *guess) complete(ctx context.Context, v *visit, model Model, request Request) (Completion, error) {
	if g != nil && g.to == v.seat && g.use(request) {
		<-g.done // its context ends when ctx does
		return g.reply, g.err
	}
	g.discard("it had failed, or its prompt was not the one that the transfer led to")
	return model.Complete(ctx, request)
}

func (g *guess) use(request Request) bool {
	saved, ok := g.adopt(request)
	if ok {
		g.from.record("guess", conversation.Step{Kind: conversation.Guess, Subject: g.to.ID, Outcome: conversation.Done, Took: saved})
	}
	return ok
}

func (g *guess) adopt(request Request) (saved time.Duration, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.settled || g.sent.IsZero() || g.err != nil || !sameRequest(g.request, request) {
		return 0, false
	}
	g.settled, g.show = true, request.Preview
	for _, text := range g.withheld {
		g.show(text)
	}
	if g.ended.IsZero() {
		return time.Since(g.sent), true
	}
	return g.ended.Sub(g.sent), true
}

func sameRequest(a, b Request) bool {
	streamed := a.Preview != nil == (b.Preview != nil)
	a.Preview, b.Preview = nil, nil
	return streamed && reflect.DeepEqual(a, b)
}

// discard cancels a guess that is still open. If it was sent, it is charged to the team's day, though not to the turn.
func (g *guess) discard(why string) {
	if g == nil {
		return
	}
	g.mu.Lock()
	settled, sent, reply, failure := g.settled, !g.sent.IsZero(), g.reply, g.err
	if g.settled = true; g.ended.IsZero() && len(g.withheld) > 0 {
		reply.Text = g.withheld[len(g.withheld)-1]
	}
	g.mu.Unlock()
	if settled {
		return
	}
	if g.cancel(); !sent {
		return
	}
	g.wasted = true
	step := conversation.Step{Kind: conversation.Guess, Subject: g.to.ID, Outcome: conversation.NotDone, Detail: why, Usage: reply.Usage}
	if _, refused := errors.AsType[*ModelError](failure); refused {
		step.Error = failure.Error()
	} else if Tokens(step.Usage) == 0 {
		step.Usage = presume(g.to.Model, g.request, reply)
	}
	g.from.run.budget.waste(step.Usage)
	_ = g.from.run.spend(step.Usage) // the next call is the one to refuse
	g.from.record("guess", step)
}

// album is the Desk of a guess. It holds only the photos that the provider is being shown anyway.
type album struct {
	Desk
	photos map[string][]byte
}

func albumOf(messages []Message) album {
	a := album{photos: map[string][]byte{}}
	for _, m := range messages {
		for i, image := range m.Images {
			a.photos[m.photos[i].ID] = image.Data
		}
	}
	return a
}

func (a album) Load(_ context.Context, id string) ([]byte, error) {
	if data, ok := a.photos[id]; ok {
		return data, nil
	}
	return nil, errors.New("the provider has not been shown this photo")
}
