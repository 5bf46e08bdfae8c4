package main

import (
	"context"

	"switchboard/agents"
	"switchboard/sessions"
)

// Predictor implements teams.Predicting.
func (p *parts) Predictor(team *agents.Team) agents.Predictor { return p.handoffs.Predictor(team) }

// weights is the store as a predict.Store.
type weights struct{ store sessions.Store }

const weightsKind = "prediction"

func (w weights) Load(ctx context.Context, name string) (body []byte, version int64, _ error) {
	found, err := w.store.Read(ctx, sessions.Query{Kind: weightsKind, Prefix: name, Limit: 1})
	if err != nil || len(found) == 0 || found[0].Name != name {
		return nil, 0, err
	}
	return found[0].Body, found[0].Version, nil
}

func (w weights) Save(ctx context.Context, name string, body []byte, version int64) error {
	return w.store.Write(ctx, sessions.Document{Kind: weightsKind, Name: name, Version: version, Body: body})
}
