// Package openaitest is a scripted model server on loopback, as strict as the strictest real ones. It serves chat
// completions, responses, transcriptions, embeddings and a list of models.
//
//	server := openaitest.New(t, openaitest.InOrder(openaitest.Transfer("admin"), openaitest.Say("Here it is.")))
//	// Point a provider at server.URL, with the key openaitest.Key.
//	assert.Contains(t, server.Await(2).System(), "invoices")
package openaitest

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Key is the only API key that a Server accepts.
const Key = "sk-test-4fJq8ZxW2mLr7TbN9cVd"

// patience bounds Await, so that a broken test fails instead of hanging.
const patience = 30 * time.Second

// Script decides the reply to a well-formed request. It is called concurrently.
type Script func(Request) Reply

// Always gives the same reply to every request.
func Always(reply Reply) Script {
	return func(Request) Reply { return reply }
}

// InOrder gives one reply to each request. A request beyond the last reply fails the test.
func InOrder(replies ...Reply) Script {
	return func(request Request) Reply {
		if request.Number > len(replies) {
			return Reply{fault: fmt.Errorf("request %d is beyond the script's %d replies", request.Number, len(replies))}
		}
		return replies[request.Number-1]
	}
}

// Server is the fake. A request that a real server would refuse gets a 400 and fails the test. A wrong key only gets a 401.
type Server struct {
	URL string // a provider's base URL

	t           testing.TB
	script      Script
	provider    provider
	closing     chan struct{}
	connections atomic.Int64

	mu         sync.Mutex
	requests   []Request
	arrival    chan struct{} // closed and replaced at each request
	recordings []Recording
	batches    [][]string
	queued     []Reply
}

// New starts a server that stops with the test. Over chat completions it neither gives nor takes reasoning.
func New(t testing.TB, script Script) *Server { return Play(t, "", script) }

// Play is New for a server with the ways of the provider that has this preset: the fields that it refuses,
// and the reasoning that it gives, and then demands, takes or refuses in a prompt.
func Play(t testing.TB, preset string, script Script) *Server {
	provider, known := providers[preset]
	if !known {
		t.Fatalf("openaitest: cannot play %q", preset)
	}
	s := &Server{t: t, script: script, provider: provider, closing: make(chan struct{}), arrival: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.converse(parseChat))
	routes.HandleFunc("POST /v1/responses", s.converse(parseResponses))
	routes.HandleFunc("POST /v1/audio/transcriptions", s.compute(s.transcribe))
	routes.HandleFunc("POST /v1/embeddings", s.compute(s.embed))
	routes.HandleFunc("GET /v1/models", s.compute(listModels))
	server := httptest.NewUnstartedServer(routes)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns the well-formed requests for a completion so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns request number n, counted from 1, as soon as it has arrived. Its reply may not have been written yet.
func (s *Server) Await(n int) Request {
	s.t.Helper()
	deadline := time.After(patience)
	for {
		s.mu.Lock()
		requests, arrival := s.requests, s.arrival
		s.mu.Unlock()
		if len(requests) >= n {
			return requests[n-1]
		}
		select {
		case <-arrival:
		case <-deadline:
			s.t.Fatalf("openaitest: waited for request %d, and %d came", n, len(requests))
		}
	}
}

// Connections counts the connections that clients have opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// Queue sets the replies to the next requests for a transcript, embeddings or the list of models, which the script does not see.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued = append(s.queued, replies...)
}

// converse handles an API whose replies come from the script.
func (s *Server) converse(parse func([]byte) (Request, error)) http.HandlerFunc {
	return s.handle(func(r *http.Request, body []byte) (Request, Reply, error) {
		request, err := parse(body)
		request.Gone, request.Header, request.host = r.Context().Done(), r.Header, r.Host
		if err = cmp.Or(err, request.check(), s.provider.check(request, body)); err != nil {
			return request, Reply{}, err
		}
		s.record(&request)
		reply := s.script(request)
		return request, reply, reply.fault
	})
}

// compute handles an API whose replies follow from the request, unless one is queued.
func (s *Server) compute(answer func(*http.Request, []byte) (Reply, error)) http.HandlerFunc {
	return s.handle(func(r *http.Request, body []byte) (Request, Reply, error) {
		reply, err := answer(r, body)
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.queued) > 0 {
			reply, s.queued = s.queued[0], s.queued[1:]
		}
		return Request{}, reply, err
	})
}

func listModels(*http.Request, []byte) (Reply, error) {
	return Reply{Body: `{"object":"list","data":[{"id":"small","object":"model"}]}`}, nil
}

func (s *Server) handle(answer func(*http.Request, []byte) (Request, Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has gone
		}
		if key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); key != Key {
			echo := key[:min(8, len(key))] + "********" + key[max(0, len(key)-4):]
			Fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+echo+".").write(w, Request{}, s.provider)
			return
		}
		request, reply, err := answer(r, body)
		if err != nil {
			s.t.Errorf("openaitest: %s", err)
			reply = Fail(http.StatusBadRequest, "invalid_request_error", err.Error())
		}
		if reply.Hold != nil {
			select {
			case <-reply.Hold:
			case <-r.Context().Done():
				return
			case <-s.closing:
				return
			}
		}
		reply.write(w, request, s.provider)
	}
}

func (s *Server) record(request *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, *request)
	close(s.arrival)
	s.arrival = make(chan struct{})
}
