// Package mcptool offers the chosen tools of an MCP server, over stdio or streamable HTTP.
package mcptool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/secrets"
)

const (
	// How long after an attempt to connect has begun a turn still waits for it, while no tools are known.
	firstPatience = 3 * time.Second
	laterPatience = 250 * time.Millisecond
	maxBackOff    = 30 * time.Second
)

// Options describe a server. It has a Command or a URL.
type Options struct {
	Name  string            // starts the name of each of its tools
	Tools map[string]Choice // by the server's names; no others are offered

	Command string
	Args    []secrets.Secret
	Env     tools.Values
	Dir     string

	URL     secrets.Secret
	Headers tools.Values

	Variables tools.Values  // those that went into the settings, to be scrubbed too
	Timeout   time.Duration // of a call, and of connecting
	MaxBytes  int           // of a result's text
	Log       *slog.Logger
}

// Choice is the terms on which a tool is offered.
type Choice struct {
	tools.Policy
	// Bind sets arguments, which the model then does not see, to texts with identity placeholders.
	Bind map[string]string
}

// Server is a toolbox. All calls share one connection, which is made when it is needed.
type Server struct {
	options  Options
	scrubber *tools.Scrubber
	life     context.Context // ends at Close
	end      context.CancelFunc
	links    sync.WaitGroup

	mu      sync.Mutex
	link    *link    // nil while there is no connection and no attempt
	catalog *catalog // the last that was listed
	failure error    // why the last link ended
	retryAt time.Time
	backOff *backoff.ExponentialBackOff
}

// New starts nothing.
func New(options Options) *Server {
	s := &Server{
		options: options, backOff: backoff.NewExponentialBackOff(),
		scrubber: tools.NewScrubber(options.URL, options.Headers, options.Env, options.Variables),
	}
	s.backOff.MaxInterval = maxBackOff
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Actions implements agents.Toolbox. While the server is away it returns the tools last seen, without waiting,
// so that prompts stay the same. It fails only if the server has never listed any.
func (s *Server) Actions(ctx context.Context) ([]agents.Action, error) {
	l, err := s.current()
	if err == nil && s.listed() == nil {
		ctx, cancel := context.WithDeadlineCause(ctx, l.patience, errors.New("it is still connecting"))
		defer cancel()
		err = l.await(ctx)
	}
	if listed := s.listed(); listed != nil {
		return listed.actions, nil
	}
	return nil, fmt.Errorf("MCP server %s: %w", s.options.Name, err)
}

// Check waits for a connection, and names the chosen tools that cannot be offered.
func (s *Server) Check(ctx context.Context) error {
	_, err := s.connected(ctx)
	if err == nil {
		err = s.listed().problem
	}
	if err != nil {
		return fmt.Errorf("MCP server %s: %w", s.options.Name, err)
	}
	return nil
}

// Close ends the calls under way, the connection and the child process, and waits for them.
func (s *Server) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.links.Wait()
	return nil
}

func (s *Server) listed() *catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog
}

// current returns the link, which may still be connecting. It starts one if there is none, unless it is too soon.
func (s *Server) current() (*link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.life.Err() != nil:
		return nil, errors.New("it has been closed")
	case s.link != nil:
		return s.link, nil
	case time.Now().Before(s.retryAt):
		return nil, s.failure
	}
	patience := firstPatience
	if s.failure != nil {
		patience = laterPatience
	}
	l := newLink(patience)
	s.link = l
	s.links.Go(func() { s.keep(l) })
	return l, nil
}

func (s *Server) connected(ctx context.Context) (*link, error) {
	l, err := s.current()
	if err != nil {
		return nil, err
	}
	return l, l.await(ctx)
}

// retire makes way for a new link: at once, or after a pause that grows while links keep failing early.
func (s *Server) retire(l *link, cause error, pause bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != l {
		return
	}
	s.link, s.failure = nil, cause
	close(l.retired)
	if since := l.since.Load(); since != nil && time.Since(*since) > maxBackOff {
		s.backOff.Reset()
	} else if pause {
		s.retryAt = time.Now().Add(s.backOff.NextBackOff())
	}
	if s.life.Err() == nil {
		s.options.Log.Warn("an MCP server is not connected", "tool", s.options.Name, "error", cause)
	}
}
