package agents

import "errors"

// LimitError says which limit stopped a turn.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// setback is a failure that ends one member's work, and that its lead can work around. Any other error ends the turn.
type setback struct{ error }

func (s setback) Unwrap() error { return s.error }

// IsSetback reports whether only a member failed, so that the team can go on without it.
func IsSetback(err error) bool {
	_, is := errors.AsType[setback](err)
	return is
}

func isLimit(err error) bool {
	_, is := errors.AsType[LimitError](err)
	return is
}
