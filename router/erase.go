package router

import (
	"context"
	"errors"
	"time"

	"switchboard/sessions"
)

// Erase removes everything about a session, and about an earlier one of the same person.
func (r *Router) Erase(ctx context.Context, id sessions.ID) error {
	twin, err := r.aliases.twin(ctx, id)
	if err == nil && twin != "" {
		err = r.erase(ctx, twin)
	}
	if err != nil && !errors.Is(err, sessions.ErrNotFound) {
		return err
	}
	return r.erase(ctx, id)
}

func (r *Router) erase(ctx context.Context, id sessions.ID) error {
	err := r.dismiss(ctx, id)
	if err == nil {
		err = r.eraseElsewhere(ctx, id) // first, so that a failure leaves a session to erase again
	}
	if err != nil {
		return err
	}
	err = r.store.Erase(ctx, id)
	r.windows.drop(id)
	r.announce(ctx, notice{Kind: erased, Session: id})
	if err != nil {
		return err
	}
	return r.eraseElsewhere(context.WithoutCancel(ctx), id) // what was copied from it meanwhile
}

func (r *Router) eraseElsewhere(ctx context.Context, id sessions.ID) error {
	if r.options.Erasing == nil {
		return nil
	}
	return r.options.Erasing(ctx, id)
}

// sweep erases sessions that have been silent for the retention period, and old tallies, on one gateway at a time.
func (r *Router) sweep(ctx context.Context) {
	for every := min(time.Hour, max(r.options.Retention/10, time.Minute)); sleep(ctx, every); {
		ours, err := r.store.Hold(ctx, "sweep", r.id, every)
		if ours {
			err = errors.Join(r.meter.prune(ctx), r.eraseExpired(ctx))
		}
		if err != nil && ctx.Err() == nil {
			r.log.Warn("old data could not be erased", "error", err)
		}
	}
}

func (r *Router) eraseExpired(ctx context.Context) error {
	for r.options.Retention > 0 {
		expired, err := r.store.List(ctx, "", sessions.Cursor{Place: time.Now().Add(-r.options.Retention)}, claimBatch)
		if err != nil || len(expired) == 0 {
			return err
		}
		for _, s := range expired {
			// Erasing those before it took time, in which the customer may have come back.
			now, err := r.store.Get(ctx, s.ID)
			if err == nil && now.LastMessage.Equal(s.LastMessage) {
				err = r.erase(ctx, s.ID)
			}
			if err != nil && !errors.Is(err, sessions.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}
