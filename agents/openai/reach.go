package openai

import (
	"context"

	"switchboard/agents"
)

// Reach checks that the provider answers and takes the key. It asks for the list of models, which is free and does
// not wait at the gate. Lists leave out aliases and deployments, so the model's own name is not looked for.
//
// Some servers have no list, and some keys may not read it. So if the server answers with anything else,
// a completion of a few tokens decides.
func (m *Model) Reach(ctx context.Context) error {
	var answered bool
	err := m.server.send(ctx, func(ctx context.Context, call *exchange) error {
		_, err := call.library().ListModels(ctx)
		if answered = call.header != nil; err != nil {
			return err
		}
		return call.decode(call.whole, "list of models", &trouble{})
	})
	if err != nil && answered {
		_, err = m.Complete(ctx, agents.Request{Messages: []agents.Message{{Role: agents.User, Text: "Reply with OK."}}})
	}
	return err
}
