package openai

import (
	"bytes"
	"encoding/json"
	"fmt"

	"switchboard/conversation"
)

// The limits on what a server sends.
const (
	maxReplyBytes = 16 << 20 // a body, or a whole stream
	maxLineBytes  = 4 << 20  // one line of a stream
	maxErrorBytes = 64 << 10 // what is read of an error
	maxCalls      = 128
	maxTokens     = 100_000_000 // in a count of usage
	maxItems      = 1024        // in one list, such as a response's output
	maxDetails    = 65_536      // pieces of reasoning_details, which may be streamed one a token
)

// excess is a limit that an answer passed. Another attempt would cost as much again, so it is final.
type excess string

func (e excess) Error() string { return string(e) }

var (
	errReplySize = excess(fmt.Sprintf("the answer is larger than %d MiB", maxReplyBytes>>20))
	errLineSize  = excess(fmt.Sprintf("a line of the stream is longer than %d MiB", maxLineBytes>>20))
	errCalls     = excess(fmt.Sprintf("the answer has more than %d tool calls", maxCalls))
	errItems     = excess(fmt.Sprintf("the answer has a list of more than %d items", maxItems))
	errDetails   = excess(fmt.Sprintf("the answer has more than %d pieces of reasoning", maxDetails))
)

// usageOf bounds a server's counts, since a negative or overflowing one would refill a budget.
func usageOf(input, output, cached int64) conversation.Usage {
	bound := func(count int64) int64 { return min(max(count, 0), maxTokens) }
	return conversation.Usage{Input: bound(input), Output: bound(output), Cached: bound(cached)}
}

// few is a JSON array of at most maxItems. Unbounded, a body of empty objects would decode to many times its size.
type few[T any] []T

func (f *few[T]) UnmarshalJSON(raw []byte) error {
	if bytes.Count(raw, []byte(",")) >= maxItems { // else it cannot be too long
		var probe [maxItems + 1]present // decoding skips whatever an array has no room for
		if json.Unmarshal(raw, &probe) == nil && probe[maxItems] {
			return errItems
		}
	}
	return json.Unmarshal(raw, (*[]T)(f))
}

// present notes that a value was there, without decoding it.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}
