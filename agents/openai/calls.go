package openai

import (
	"crypto/rand"
	"slices"
	"strings"

	"switchboard/agents"
)

const idLength = 9

// calls puts tool calls together from their pieces, which not every server numbers or names apart.
type calls []*partialCall

type partialCall struct {
	index     *int
	id, name  string
	arguments []byte
	signature []byte
}

func (c *calls) add(piece toolCall) error {
	call := c.latest(piece)
	if call == nil || call.endsBefore(piece) {
		if len(*c) == maxCalls {
			return errCalls
		}
		call = &partialCall{index: piece.Index}
		*c = append(*c, call)
	}
	if piece.ID != "" {
		call.id = piece.ID
	}
	if piece.Function.Name != "" {
		call.name = piece.Function.Name
	}
	if isObject([]byte(piece.Signature)) {
		call.signature = []byte(piece.Signature)
	}
	call.arguments = append(call.arguments, piece.Function.Arguments...)
	return nil
}

// latest finds the last call that has the piece's index and ID, as far as both give them.
func (c calls) latest(piece toolCall) *partialCall {
	for _, call := range slices.Backward(c) {
		otherIndex := piece.Index != nil && call.index != nil && *piece.Index != *call.index
		if !otherIndex && !differ(piece.ID, call.id) {
			return call
		}
	}
	return nil
}

// endsBefore tells a new call from one whose name is repeated with each piece of its arguments.
func (c *partialCall) endsBefore(piece toolCall) bool {
	name, arguments := piece.Function.Name, string(piece.Function.Arguments)
	if name == "" || c.name == "" {
		return false
	}
	return name != c.name || (arguments == "" || strings.HasPrefix(arguments, "{")) && isObject(c.arguments)
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// whole gives each call an ID of its own, since a server's may be empty, or repeat one that is already in the prompt.
func (c calls) whole() (calls []agents.Call, origins []origin) {
	for _, call := range c {
		if call.name != "" || len(call.arguments) > 0 {
			id := rand.Text()[:idLength]
			calls = append(calls, agents.Call{ID: id, Name: call.name, Arguments: string(call.arguments)})
			origins = append(origins, origin{ID: id, Theirs: call.id, Signature: call.signature})
		}
	}
	return calls, origins
}
