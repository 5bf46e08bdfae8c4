package router

import (
	"context"
	"encoding/json"

	"switchboard/channels"
	"switchboard/sessions"
)

// notice is word from one gateway to the others. Each only hastens what the store would bring about anyway,
// or is an operator's nudge that they can repeat, so one may be lost.
type notice struct {
	Kind    noticeKind  `json:"router"`
	Session sessions.ID `json:"session,omitempty"`

	InboxEnd int64   `json:"inbox_end,omitempty"`
	Urgency  urgency `json:"urgency,omitempty"`
	Fence    int64   `json:"fence,omitempty"`
	Channel  string  `json:"channel,omitempty"`
	Project  string  `json:"project,omitempty"`
	Note     []byte  `json:"note,omitempty"`
	Member   string  `json:"member,omitempty"`
	Text     string  `json:"text,omitempty"`
	Live     []Live  `json:"live,omitempty"`
}

type noticeKind string

const (
	arrived noticeKind = "arrived" // the session's inbox now ends at InboxEnd
	seized  noticeKind = "seized"  // an operator has the session, under Fence
	erased  noticeKind = "erased"
	steered noticeKind = "steered" // an operator writes Text to Member of the session's run, or with none stops them
	ended   noticeKind = "ended"   // the run that the caller Text waits for is committed
	relayed noticeKind = "relayed" // Note is for Channel
	looking noticeKind = "looking" // an operator wants to see the runs under way
	showing noticeKind = "showing" // Live is some of them
)

// tell passes a notice to the session's worker, wherever that is.
func (r *Router) tell(ctx context.Context, n notice) {
	if w := r.crew.worker(n.Session); w != nil {
		w.heed(n)
	} else {
		r.announce(ctx, n)
	}
}

func (r *Router) announce(ctx context.Context, n notice) {
	body, _ := json.Marshal(&n) // nothing in it can fail to encode
	if err := r.store.Announce(ctx, body); err != nil {
		r.log.Debug("a notice was lost", "error", err)
	}
}

// heard takes another gateway's notice. The store also carries some that are not ours.
func (r *Router) heard(body []byte) {
	var n notice
	if json.Unmarshal(body, &n) != nil {
		return
	}
	switch n.Kind {
	case ended:
		r.callers.hand(n.Text, nil)
	case relayed:
		if relayer, ok := r.routeOf(n.Channel).Channel.(channels.Relayer); ok {
			relayer.Relayed(n.Note)
		}
	case looking:
		r.announce(r.crew.writing, notice{Kind: showing, Live: r.live(n.Session, n.Project)})
	case showing:
		r.others.show(n.Live)
	case erased:
		r.windows.drop(n.Session)
	default:
		if w := r.crew.worker(n.Session); w != nil {
			w.heed(n)
		}
	}
}

func (w *worker) heed(n notice) {
	switch run := w.running(); {
	case n.Kind == arrived && n.Urgency >= 0 && n.Urgency < urgencies:
		w.notify(n.InboxEnd, n.Urgency)
	case n.Kind == seized && n.Fence > w.lease.Fence:
		w.stop(sessions.ErrLeaseLost)
	case n.Kind == steered && run != nil:
		steer(run, n)
	}
}
