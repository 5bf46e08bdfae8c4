package agents

import (
	"slices"
	"unicode/utf8"

	"switchboard/conversation"
)

// lineOverhead is what a line costs beside its text, so that a window of very short lines is bounded too.
const lineOverhead = 100

// Size is how much of a window a text takes up.
func Size(text string) int { return utf8.RuneCountInString(text) + lineOverhead }

// Trim returns the history that a prompt may hold. Once it outgrows the window it drops to half, at a customer's line:
// a rare big step keeps the prompt's prefix the same for many turns, which providers reward.
func (l Limits) Trim(history []conversation.Line) []conversation.Line {
	size, keep := 0, len(history)
	for i, line := range slices.Backward(history) {
		if size += Size(line.Text); size > l.WindowChars {
			return history[keep:]
		}
		// The last exchange may take up the whole window, since the next message most likely refers to it.
		if line.Role == conversation.Customer && (size <= l.WindowChars/2 || keep == len(history)) {
			keep = i
		}
	}
	return history
}
