// Package intake bounds what requests can make the gateway hold or do, before their bodies are decoded.
package intake

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"golang.org/x/sync/semaphore"
)

// smallBody is the most that a request may send without a share of a Room. The limit on connections bounds those.
const smallBody = 64 << 10

// Refusal is the answer to a request that is not let in.
type Refusal struct {
	Status     int
	Cause      string
	RetryAfter string // in seconds; empty if the same request would fail again
}

// SetHeaders adds what goes with the refusal to a response.
func (r *Refusal) SetHeaders(w http.ResponseWriter) {
	w.Header().Set("Connection", "close") // or the server would wait for the rest of the body before it answered
	if r.RetryAfter != "" {
		w.Header().Set("Retry-After", r.RetryAfter)
	}
}

// Room is the memory that large bodies share.
type Room struct{ bytes *semaphore.Weighted }

// NewRoom returns room for so many bytes.
func NewRoom(size int64) Room { return Room{semaphore.NewWeighted(size)} }

// Admit serves a request whose body is within a limit, if there is room for it. A large one of unknown length counts as the limit.
func (room Room) Admit(r *http.Request, limit int64, serve func()) *Refusal {
	size := r.ContentLength
	switch {
	case size > limit:
		return &Refusal{Status: http.StatusRequestEntityTooLarge, Cause: fmt.Sprintf("the body is too large: the limit is %d bytes", limit)}
	case isSmall(r):
		serve()
		return nil
	case size < 0:
		size = limit
	}
	if !room.bytes.TryAcquire(size) {
		return &Refusal{http.StatusServiceUnavailable, "too many large requests are under way: send it again", "1"}
	}
	defer room.bytes.Release(size)
	serve()
	return nil
}

// isSmall reads ahead in a body of unknown length, since some clients send even a few bytes in chunks.
func isSmall(r *http.Request) bool {
	if r.ContentLength >= 0 {
		return r.ContentLength <= smallBody
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, smallBody+1)) // the handler meets an error again
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), r.Body), r.Body}
	return err == nil && len(start) <= smallBody
}
