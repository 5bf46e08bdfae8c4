package channels

import "time"

// Failure sorts a failed send by what the router does next.
type Failure int

// The ways in which a send fails.
const (
	Unknown     Failure = iota // it may have arrived: repeat it, but not for long
	Temporary                  // it did not arrive, and may later
	RateLimited                // it did not arrive: wait for RetryAfter
	Permanent                  // it never will: tell the operators
)

// SendError is a failed send. Its text reaches operators and logs, so it holds no secret.
type SendError struct {
	Failure    Failure
	RetryAfter time.Duration // beside Unknown, how long to wait for a Receipt; 0 leaves the wait to the router
	Err        error
}

func (e *SendError) Error() string { return e.Err.Error() }

func (e *SendError) Unwrap() error { return e.Err }
