package router

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

// worker holds one session's lease, and does its chores in order until there is none that is due.
type worker struct {
	*Router
	route   *route
	address conversation.Address
	lease   sessions.Lease
	ctx     context.Context // ends when its draft is no longer wanted
	stop    context.CancelCauseFunc
	writing context.Context // for sends and writes, which are seen through
	done    chan struct{}
	editing bool // it makes one change for an operator, and does no chores

	// The session as it was last saved. Only one goroutine at a time touches these.
	team        *agents.Team // as of the current chore
	contact     conversation.Contact
	state       sessions.State
	inbox       []item // the first page
	first       int64  // the position of its first item
	inboxEnd    int64
	readings    map[int64]reading // of attachments, by position
	summarising *summarising
	attempt     *attempt
	changes     int64
	released    bool
	inherits    bool // the last holder died, perhaps in the middle of a send

	mu        sync.Mutex
	leaseEnd  time.Time
	arrived   [urgencies]int64 // the inbox's end after the latest arrival of each urgency that we have heard of
	onArrival func()
	run       *agents.Run // the one that it is drafting
}

// errInterrupted ends a chore whose worker was stopped. The next step deals with that.
var errInterrupted = errors.New("interrupted")

func (r *Router) newWorker(drafting, writing context.Context, work sessions.Work) *worker {
	w := &worker{
		Router: r, route: r.routeOf(work.Contact.Channel), address: work.Contact.Address, lease: work.Lease(), writing: writing,
		done: make(chan struct{}), contact: contactOf(work.Session), state: work.State, inherits: work.Abandoned,
	}
	w.ctx, w.stop = context.WithCancelCause(agents.WithLane(drafting, w.route.Name))
	w.setInbox(work.Inbox)
	w.team = w.findTeam()
	return w
}

// contactOf fills in the phone number, which a platform may give only once.
func contactOf(s sessions.Session) conversation.Contact {
	s.Contact.Phone = cmp.Or(s.Contact.Phone, s.State.Phone)
	return s.Contact
}

// start gives a session to a new worker, in a place that the caller has reserved.
// The lease is counted from asked, since the store may have granted it at any time after that.
func (r *Router) start(work sessions.Work, asked time.Time) {
	w := r.newWorker(r.crew.drafting, r.crew.writing, work)
	w.renewed(asked)
	superseded := r.crew.join(w)
	if superseded != nil {
		superseded.stop(sessions.ErrLeaseLost)
	}
	r.crew.employ(func() {
		defer w.end()
		if superseded != nil && superseded != w {
			<-superseded.done // it may be in the middle of a send
		}
		if err := w.work(); err != nil && !errors.Is(err, sessions.ErrLeaseLost) {
			w.report(slog.LevelError, "a session was left to be claimed again", slog.Any("error", err))
		}
	})
}

// end treats a panic like a crash of the process: the lease runs out, and the next worker counts it.
func (w *worker) end() {
	if failure := recover(); failure != nil {
		w.report(slog.LevelError, "a worker panicked", slog.Any("panic", failure), slog.String("stack", string(debug.Stack())))
	}
	if w.stop(nil); w.summarising != nil {
		<-w.summarising.done
	}
	if w.attempt != nil {
		<-w.attempt.done
	}
	w.crew.leave(w)
	close(w.done)
	w.vacate(1)
}

func (w *worker) work() (err error) {
	if w.inherits {
		err = w.recoverFromCrash()
	}
	for (err == nil || errors.Is(err, errInterrupted)) && !w.released {
		err = w.step()
	}
	return err
}

func (w *worker) setInbox(inbox sessions.Inbox) {
	w.inbox, w.first, w.inboxEnd = itemsIn(inbox), inbox.First, inbox.End
}

// backlog is the inbox's whole length.
func (w *worker) backlog() int { return int(w.inboxEnd - w.first) }

func (w *worker) renewed(asked time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leaseEnd = later(w.leaseEnd, asked.Add(sessions.LeaseTime))
}

func (w *worker) leaseLeft() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Until(w.leaseEnd)
}

// report logs an event of this session. Neither the customer's words nor their address belong in it.
func (w *worker) report(level slog.Level, event string, attrs ...slog.Attr) {
	session := []slog.Attr{slog.String("session", string(w.lease.Session)), slog.String("channel", w.lease.Channel)}
	w.log.LogAttrs(context.Background(), level, event, append(session, attrs...)...)
}
