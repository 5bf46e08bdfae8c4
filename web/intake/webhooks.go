package intake

import (
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"switchboard/channels"
)

const (
	maxPost  = 3 << 20 // the most that any platform posts
	postRoom = 64 << 20
	postTime = 30 * time.Second

	// An address may have this many large posts under way or refused, and then one more each unprovenEvery.
	unprovenBurst = 10
	unprovenEvery = 6 * time.Second
)

// Webhooks guards routes that anybody can post to, where a signature can be checked only once the body is read.
// Small posts are never held back: checking one costs little more than refusing it, and a forger
// behind the same proxy as the platform must not be able to lock it out.
func Webhooks(next http.Handler) http.Handler {
	room, unproven := NewRoom(postRoom), NewBuckets[netip.Prefix](rate.Every(unprovenEvery), unprovenBurst)
	admit := func(w http.ResponseWriter, r *http.Request) *Refusal {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(postTime)) // fails only where there is no connection
		if r.ContentLength > maxPost || isSmall(r) {
			return room.Admit(r, maxPost, func() { next.ServeHTTP(w, r) })
		}
		bucket, answer := unproven.Of(channels.NetworkOf(r)), &noted{ResponseWriter: w}
		if !bucket.Allow() {
			return &Refusal{http.StatusTooManyRequests, "too many large posts from this address were not the platform's", "6"}
		}
		refusal := room.Admit(r, maxPost, func() { next.ServeHTTP(answer, r) })
		if answer.status/100 != 4 {
			bucket.ReserveN(time.Now(), -1)
		}
		return refusal
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := admit(w, r); refusal != nil {
			refusal.SetHeaders(w)
			http.Error(w, refusal.Cause, refusal.Status)
		}
	})
}

type noted struct {
	http.ResponseWriter
	status int
}

func (n *noted) WriteHeader(status int) {
	n.status = status
	n.ResponseWriter.WriteHeader(status)
}
