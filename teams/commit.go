package teams

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"switchboard/configs"
	"switchboard/sessions"
)

const (
	maxDocumentBytes = 256 << 10
	maxTokens        = 10_000
	maxDepth         = 8
	maxIDBytes       = 100
	maxDefinitions   = 2000
)

// plan decides on changes from a snapshot. It runs again if another gateway writes first.
type plan func(*snapshot) ([]change, error)

// commit checks a plan's changes together with all else in the store, writes them, and runs on them.
func (c *Catalog) commit(ctx context.Context, actor Actor, id string, decide plan) (Item, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		next, changes, err := c.try(ctx, actor, decide)
		if err != nil {
			return Item{}, err
		}
		if len(changes) == 0 {
			return next.item(id), nil
		}
		switch err := c.write(ctx, next.head, changes); {
		case err == nil:
			c.install(next)
			return next.item(id), nil
		case !errors.Is(err, sessions.ErrConflict):
			return Item{}, err
		}
	}
}

// try builds what a plan would give, for the holder of the lock.
func (c *Catalog) try(ctx context.Context, actor Actor, decide plan) (*snapshot, []change, error) {
	base, err := c.catchUp(ctx)
	if err != nil {
		return nil, nil, err
	}
	changes, err := decide(base)
	if err != nil || len(changes) == 0 {
		return base, nil, err
	}
	// A switch or a deletion says nothing new, and must work on what is broken.
	revised := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.Deleted || c.Number == base.records[c.id].Number })
	for _, change := range revised {
		if err := admit(actor, change); err != nil {
			return nil, nil, err
		}
	}
	stored := base.with(changes)
	if count := len(stored.definitions(Actor{})); count > maxDefinitions && count > len(base.definitions(Actor{})) {
		return nil, nil, invalid("", fmt.Sprintf("there would be over %d agents and teams", maxDefinitions), "delete some first")
	}
	next := base.file.build(context.WithoutCancel(ctx), stored)
	if problems := vet(actor, base, next, revised); len(problems) > 0 {
		return nil, nil, &InvalidError{problems}
	}
	return next, changes, nil
}

func admit(actor Actor, c change) error {
	switch {
	case len(c.id) > maxIDBytes:
		return invalid("id", fmt.Sprintf("the ID is over %d bytes", maxIDBytes), "choose a shorter one")
	case !actor.sees(c.Project):
		return invalid("project", "this is not the caller's project", fmt.Sprintf("set it to %q", actor.Project))
	}
	return checkSize(c.Document)
}

// checkSize bounds the work of merging and checking a document. It leaves bad JSON to those.
func checkSize(document json.RawMessage) error {
	if len(document) > maxDocumentBytes {
		return invalid("", fmt.Sprintf("the document is over %d KiB", maxDocumentBytes>>10), "move long texts into knowledge files")
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for tokens, depth := 0, 0; tokens <= maxTokens && depth <= maxDepth; tokens++ {
		switch token, err := decoder.Token(); {
		case err != nil:
			return nil //nolint:nilerr // the end, or bad JSON
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return invalid("", fmt.Sprintf("the document has over %d keys, values and brackets, or over %d levels", maxTokens, maxDepth), "send a smaller one")
}

// vet lists the problems of what was revised, or else those that it causes elsewhere.
func vet(actor Actor, base, next *snapshot, revised []change) (problems []configs.Problem) {
	for _, change := range slices.Backward(revised) { // a template's team comes before its agents, whose problems say more
		if problems = next.problems[change.id]; len(problems) > 0 {
			return problems
		}
		for _, u := range next.file.users(change.id) {
			switch {
			case !configs.MayUse(u.project, change.Project):
				problems = append(problems, configs.Problem{Field: "project", Cause: "a " + u.kind + " outside this project uses it", Fix: "change the file first"})
			case u.kind == "channel" && next.config.Agents[change.id].Briefed():
				problems = append(problems, configs.Problem{Field: "context", Cause: u.String() + " gives it customers' words", Fix: "keep it full, or change the file first"})
			}
		}
		if len(problems) > 0 {
			return problems
		}
	}
	for _, id := range slices.Sorted(maps.Keys(next.problems)) {
		follows := slices.ContainsFunc(next.config.Teams[id].Members, func(member string) bool { return len(next.problems[member]) > 0 })
		if r := next.records[id]; len(revised) > 0 && len(base.problems[id]) == 0 && !follows {
			problem := configs.Problem{Cause: "this would break something outside the project", Fix: "ask whoever runs the gateway"}
			if first := next.problems[id][0]; actor.sees(r.Project) {
				problem.Cause, problem.Fix = fmt.Sprintf("this would break the %s %q at %s: %s", noun(r.Kind), id, first.Field, first.Cause), first.Fix
			}
			problems = append(problems, problem)
		}
	}
	return problems
}
