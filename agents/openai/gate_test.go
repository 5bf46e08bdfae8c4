package openai_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

// slow is a provider that takes a minute over each call, and notes what it was asked.
type slow struct {
	mu            sync.Mutex
	asked         []string
	running, peak int
}

func (s *slow) answer(r *http.Request) (string, io.ReadCloser) {
	var request struct{ Messages []struct{ Content string } }
	_ = json.NewDecoder(r.Body).Decode(&request)
	s.mu.Lock()
	s.asked, s.running, s.peak = append(s.asked, request.Messages[0].Content), s.running+1, max(s.peak, s.running+1)
	s.mu.Unlock()
	<-time.After(time.Minute)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	if r.Context().Err() != nil {
		return "", io.NopCloser(strings.NewReader("too late"))
	}
	return canned(whole(`{"content":"Hi"}`))(r)
}

func (s *slow) model(t *testing.T, gate *openai.Gate) *openai.Model {
	return inMemory(s.answer).model(t, openai.Options{Gate: gate, Timeout: 61 * time.Second})
}

// start makes a call in the lane that is its text's first letter, and returns once it runs or waits.
func start(ctx context.Context, model *openai.Model, text string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := model.Complete(agents.WithLane(ctx, text[:1]), agents.Request{Messages: []agents.Message{{Role: agents.User, Text: text}}})
		done <- err
	}()
	synctest.Wait()
	return done
}

func TestAProvidersModelsShareItsCapAndWaitingIsNotTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		gate := openai.NewGate(3)
		models := []*openai.Model{provider.model(t, gate), provider.model(t, gate)}
		var calls []<-chan error

		for i := range 20 {
			calls = append(calls, start(t.Context(), models[i%2], "a"))
		}

		for _, done := range calls {
			assert.NoError(t, <-done)
		}
		assert.Equal(t, 3, provider.peak)
	})
}

func TestLanesTakeTurnsAndEachKeepsItsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		model := provider.model(t, openai.NewGate(1))
		var calls []<-chan error

		for text := range strings.FieldsSeq("a0 a1 a2 a3 a4 b1 b2 c1") {
			calls = append(calls, start(t.Context(), model, text))
		}

		for _, done := range calls {
			assert.NoError(t, <-done)
		}
		assert.Equal(t, "a0 a1 b1 c1 a2 b2 a3 a4", strings.Join(provider.asked, " "))
	})
}

func TestAWaitingCallObeysItsContextAndIsNeverSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		model := provider.model(t, openai.NewGate(1))
		ctx, cancel := context.WithCancel(t.Context())
		start(t.Context(), model, "a1")
		alone, ahead, last := start(ctx, model, "b1"), start(ctx, model, "a2"), start(t.Context(), model, "a3")
		began := time.Now()

		cancel()

		assert.Equal(t, []error{context.Canceled, context.Canceled}, []error{<-alone, <-ahead})
		assert.Zero(t, time.Since(began))
		require.NoError(t, <-last)
		assert.Equal(t, []string{"a1", "a3"}, provider.asked)
	})
}

func TestNoPlaceIsLostWhenCallsGiveUpAsTheyAreAdmitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		model := provider.model(t, openai.NewGate(2))
		var calls sync.WaitGroup
		for i := range 300 {
			calls.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(1+i%30)*time.Minute)
				defer cancel()
				_, _ = model.Complete(agents.WithLane(ctx, "abc"[i%3:]), hello)
			})
		}
		calls.Wait()

		assert.Equal(t, 2, provider.peak)
		assert.True(t, model.Spare(), "which with two places means that both are free")
	})
}

func TestAModelIsSpareWhileAQuarterOfThePlacesWouldStayFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		model := provider.model(t, openai.NewGate(4))
		var spare []bool
		var last <-chan error

		for range 5 {
			spare, last = append(spare, model.Spare()), start(t.Context(), model, "a")
		}

		require.NoError(t, <-last)
		assert.Equal(t, []bool{true, true, true, false, false}, spare)
		assert.True(t, model.Spare())
		assert.True(t, provider.model(t, nil).Spare())
		assert.False(t, provider.model(t, openai.NewGate(1)).Spare())
	})
}

func TestTranscriptsAndEmbeddingsWaitAtTheGateButAHealthCheckDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var provider slow
		var requests atomic.Int64
		other := inMemory(func(r *http.Request) (string, io.ReadCloser) {
			requests.Add(1)
			return canned(openaitest.Reply{Body: `{"data":[]}`})(r)
		})
		options := filledIn(t, "http://127.0.0.1/v1", openai.Options{Gate: openai.NewGate(1), Client: &http.Client{Transport: other}})
		embedder, err := openai.NewEmbedder(options)
		require.NoError(t, err)
		transcriber, err := openai.NewTranscriber(options)
		require.NoError(t, err)
		busy := start(t.Context(), provider.model(t, options.Gate), "a")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		require.NoError(t, other.model(t, options).Reach(ctx))
		_, err = embedder.Embed(ctx, []string{"bike"})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		_, err = transcriber.Transcribe(ctx, "", "audio/ogg", []byte("OggS"))
		require.ErrorIs(t, err, context.DeadlineExceeded)

		assert.Equal(t, int64(1), requests.Load())
		assert.NoError(t, <-busy)
	})
}
