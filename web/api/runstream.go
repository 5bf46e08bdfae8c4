package api

import (
	"context"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/conversation"
	"switchboard/router"
)

// maxUnsentSteps is how far a reader may fall behind before it misses steps.
const maxUnsentSteps = 1000

// TextDelta is more of an answer.
type TextDelta struct {
	Delta string `json:"delta"`
}

// feed stands between a run, which must never wait, and a reader, who may be slow.
type feed struct {
	news chan struct{}

	mu    sync.Mutex
	steps []conversation.Step
	draft string
}

func (f *feed) progress() router.Progress {
	return router.Progress{
		Draft: func(text string) { f.change(func() { f.draft = text }) },
		Step: func(step conversation.Step) {
			f.change(func() {
				if len(f.steps) < maxUnsentSteps {
					f.steps = append(f.steps, step)
				}
			})
		},
	}
}

func (f *feed) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	select {
	case f.news <- struct{}{}:
	default:
	}
}

func (f *feed) take() (steps []conversation.Step, draft string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	steps, f.steps = f.steps, nil
	return steps, strings.TrimSpace(f.draft) // as the answer will be
}

// telling is what a reader has been sent of a run.
type telling struct {
	to   events
	text string
}

// tell sends steps, and brings the reader's text up to date.
func (t *telling) tell(ctx context.Context, steps []conversation.Step, text string) {
	if !strings.HasPrefix(text, t.text) {
		send(t.to, "withdrawn", struct{}{})
		t.text = ""
	}
	for _, step := range steps {
		if step, shown := stepFor(ctx, step); shown {
			send(t.to, "step", step)
		}
	}
	if len(text) > len(t.text) {
		send(t.to, "text", TextDelta{text[len(t.text):]})
		t.text = text
	}
}

func (s *Service) streamRun(ctx context.Context, in *RunInput) (*huma.StreamResponse, error) {
	f := &feed{news: make(chan struct{}, 1)}
	call, session, err := s.ask(ctx, *in, f.progress())
	if err != nil {
		return nil, err
	}
	return stream(func(to events) {
		defer call.Close()
		send(to, "run", runOf(ctx, session, underWay(call)))
		reader := telling{to: to}
		o, err := to.await(ctx, call, f.news, func() {
			steps, draft := f.take()
			reader.tell(ctx, steps, draft)
		})
		if err != nil {
			send(to, "error", s.problem(ctx, err))
			return
		}
		steps, _ := f.take()
		reader.tell(ctx, steps, o.Text)
		send(to, "result", runOf(ctx, session, o))
	}), nil
}
