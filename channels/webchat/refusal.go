package webchat

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"time"
)

// reason is why a request was refused.
type reason string

const (
	noSecret         reason = "no_secret"
	malformed        reason = "malformed"
	noFile           reason = "no_file"
	emptyFile        reason = "empty_file"
	tooLong          reason = "too_long"
	tooLarge         reason = "too_large"
	tooManyMessages  reason = "too_many_messages"
	tooManySessions  reason = "too_many_sessions"
	tooManyStreams   reason = "too_many_streams"
	tooManyUploads   reason = "too_many_uploads"
	tooManyDownloads reason = "too_many_downloads"
	unavailable      reason = "unavailable"
)

type refusal struct {
	status     int
	why        reason
	retryAfter time.Duration
}

var (
	badRequest   = &refusal{status: http.StatusBadRequest, why: malformed}
	textTooLong  = &refusal{status: http.StatusRequestEntityTooLarge, why: tooLong}
	fileTooLarge = &refusal{status: http.StatusRequestEntityTooLarge, why: tooLarge}
	// notNow is no fault of the visitor's. It says nothing of the cause, which for the store the router logs.
	notNow = &refusal{status: http.StatusServiceUnavailable, why: unavailable}
)

func tooMany(why reason, retryAfter time.Duration) *refusal {
	return &refusal{status: http.StatusTooManyRequests, why: why, retryAfter: retryAfter}
}

// write answers with a sentence that the page shows as it is.
func (r *refusal) write(w http.ResponseWriter, in *words) {
	if r.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(r.retryAfter.Seconds()))))
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(struct { // fails only if the browser has gone
		Status int    `json:"status"`
		Reason reason `json:"reason"`
		Detail string `json:"detail"`
	}{r.status, r.why, in.refusals[r.why]})
}
