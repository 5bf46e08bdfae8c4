package agents

import "context"

type laneKey struct{}

// WithLane names the queue in which a context's model calls wait while their provider is busy. Lanes take turns.
func WithLane(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, laneKey{}, name)
}

// LaneOf is the name that WithLane gave, or empty.
func LaneOf(ctx context.Context) string {
	name, _ := ctx.Value(laneKey{}).(string)
	return name
}
