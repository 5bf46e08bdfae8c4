package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// grace is how long a server has for each step of ending politely.
const grace = time.Second

// link is one attempt to connect, and the connection that comes of it.
type link struct {
	patience time.Time     // until when a turn waits for it
	ready    chan struct{} // closed once session or err is set
	session  *mcp.ClientSession
	err      error
	since    atomic.Pointer[time.Time] // when it connected
	changed  chan struct{}             // the server's tools have changed
	retired  chan struct{}             // closed once it takes no new calls
}

func newLink(patience time.Duration) *link {
	return &link{patience: time.Now().Add(patience), ready: make(chan struct{}), changed: make(chan struct{}, 1), retired: make(chan struct{})}
}

func (l *link) await(ctx context.Context) error {
	select {
	case <-l.ready:
		return l.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// transport is a way to one server.
type transport interface {
	mcp.Transport
	// explain adds what the server has said of a failure by other means.
	explain(error) error
	// release frees whatever the session has left.
	release()
}

// keep is a link's whole life.
func (s *Server) keep(l *link) {
	wire, cut := context.WithCancel(context.Background()) // cutting it ends the transport by force
	defer cut()
	var way transport
	if s.options.Command != "" {
		way = newChild(wire, s.options, s.scrubber)
	} else {
		way = newRemote(wire, s.options)
	}
	defer way.release()

	if err := s.connect(l, way, cut); err != nil {
		l.err = s.scrubber.Error(way.explain(err))
		s.retire(l, l.err, true)
		close(l.ready)
		return
	}
	l.since.Store(new(time.Now()))
	close(l.ready)
	s.links.Go(func() {
		err := cmp.Or(l.session.Wait(), errors.New("the server hung up"))
		s.retire(l, s.scrubber.Error(way.explain(err)), true)
	})
	s.follow(l)

	// Closing waits for the calls under way. One that is stuck in a write ends only when the wire is cut.
	defer time.AfterFunc(s.options.Timeout+3*grace, cut).Stop()
	defer context.AfterFunc(s.life, func() { time.AfterFunc(3*grace, cut) })()
	_ = l.session.Close() // a server that ends badly has ended all the same
}

func (s *Server) connect(l *link, way transport, cut func()) (err error) {
	ctx, cancel := s.withDeadline(s.life)
	defer cancel()
	defer context.AfterFunc(ctx, cut)()
	client := mcp.NewClient(&mcp.Implementation{Name: "switchboard", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, // a server can ask the gateway for nothing
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case l.changed <- struct{}{}:
			default:
			}
		},
	})
	if l.session, err = client.Connect(ctx, way, nil); err != nil {
		return fmt.Errorf("connect: %w", cmp.Or(context.Cause(ctx), err))
	}
	if err := s.list(l); err != nil {
		_ = l.session.Close() // the failure to list says more
		return err
	}
	return nil
}

// follow keeps the catalog up to date until the link is retired.
func (s *Server) follow(l *link) {
	for {
		select {
		case <-l.changed:
			if err := s.list(l); err != nil {
				s.retire(l, s.scrubber.Error(err), true)
			}
		case <-l.retired:
			return
		case <-s.life.Done():
			return
		}
	}
}

func (s *Server) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.options.Timeout, fmt.Errorf("timed out after %s", s.options.Timeout))
}
