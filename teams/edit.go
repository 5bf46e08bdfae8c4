package teams

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"switchboard/agents"
	"switchboard/configs"
)

// Create adds an agent or a team from a JSON object with the file's keys. A project's actor need not give the project.
func (c *Catalog) Create(ctx context.Context, actor Actor, ref Ref, document json.RawMessage) (Item, error) {
	if ref.Kind != configs.AgentKind && ref.Kind != configs.TeamKind {
		return Item{}, invalid("kind", "this is neither an agent nor a team", "use agents or teams")
	}
	return c.commit(ctx, actor, ref.ID, func(s *snapshot) ([]change, error) {
		created, err := s.create(actor, ref.ID, configs.Definition{Kind: ref.Kind, Document: document}, "")
		return []change{created}, err
	})
}

// Copy adds an agent or a team like another, under a new ID. A team's copy has the same members.
func (c *Catalog) Copy(ctx context.Context, actor Actor, ref Ref, id string) (Item, error) {
	return c.commit(ctx, actor, id, func(s *snapshot) ([]change, error) {
		original, err := s.find(actor, ref, false)
		if err != nil {
			return nil, err
		}
		created, err := s.create(actor, id, original.Definition, "a copy of "+ref.ID)
		return []change{created}, err
	})
}

// CreateFromTemplate adds the team of one of configs.Templates, and its agents as "<id>-<agent>", all on one model.
func (c *Catalog) CreateFromTemplate(ctx context.Context, actor Actor, template, id string, model configs.ModelRef) (Item, error) {
	chosen, ok := configs.TemplateNamed(template)
	if !ok {
		return Item{}, &NotFoundError{"template", template}
	}
	definitions := chosen.Definitions(id, model)
	return c.commit(ctx, actor, id, func(s *snapshot) (changes []change, _ error) {
		for _, id := range slices.Sorted(maps.Keys(definitions)) {
			created, err := s.create(actor, id, definitions[id], "from the template "+template)
			if err != nil {
				return nil, err
			}
			changes = append(changes, created)
		}
		return changes, nil
	})
}

func (s *snapshot) create(actor Actor, id string, d configs.Definition, detail string) (_ change, err error) {
	if s.records[id].exists() {
		return change{}, &ConflictError{ID: id}
	}
	blank := json.RawMessage("{}")
	if actor.Project != "" {
		blank = encode(map[string]string{"project": actor.Project})
	}
	if d.Document, err = merge(blank, d.Document); err != nil {
		return change{}, err
	}
	return change{s.records[id].revised(actor.Name, "create", d), id, actor.Name, "create", detail}, nil
}

// Patch applies a JSON merge patch (RFC 7396). Unless revision is 0, it must be the current one.
func (c *Catalog) Patch(ctx context.Context, actor Actor, ref Ref, revision int64, patch json.RawMessage) (Item, error) {
	return c.commit(ctx, actor, ref.ID, patching(actor, ref, revision, func(record) (json.RawMessage, error) { return patch, nil }))
}

// Draft checks a patch as Patch does, stores nothing, and returns the actor's teams as they would then run, by ID.
func (c *Catalog) Draft(ctx context.Context, actor Actor, ref Ref, patch json.RawMessage) (map[string]*agents.Team, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, _, err := c.try(ctx, actor, patching(actor, ref, 0, func(record) (json.RawMessage, error) { return patch, nil }))
	if err != nil {
		return nil, err
	}
	return next.visibleTeams(actor), nil
}

func patching(actor Actor, ref Ref, revision int64, patchOf func(record) (json.RawMessage, error)) plan {
	return func(s *snapshot) ([]change, error) {
		r, err := s.expect(actor, ref, revision, false)
		if err != nil {
			return nil, err
		}
		patch, err := patchOf(r)
		if err != nil {
			return nil, err
		}
		d := r.Definition
		if d.Document, err = merge(d.Document, patch); err != nil {
			return nil, err
		}
		var fields []string
		for _, difference := range diff(r.Document, d.Document) {
			fields = append(fields, difference.Field)
		}
		if len(fields) == 0 {
			return nil, nil
		}
		r = r.revised(actor.Name, "edit", d)
		return []change{{r, ref.ID, actor.Name, "edit", fmt.Sprintf("revision %d: %s", r.Number, strings.Join(fields, ", "))}}, nil
	}
}

func merge(document, patch json.RawMessage) (json.RawMessage, error) {
	if err := checkSize(patch); err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(document, patch)
	if err != nil || !bytes.HasPrefix(bytes.TrimSpace(patch), []byte("{")) {
		return nil, invalid("", "the document is not a JSON object", "send one with the keys of the configuration file")
	}
	return merged, nil
}

// expect is find for a change that builds on a revision, or on any if that is 0.
func (s *snapshot) expect(actor Actor, ref Ref, revision int64, deleted bool) (record, error) {
	r, err := s.find(actor, ref, deleted)
	if err == nil && revision != 0 && revision != r.Number {
		err = &ConflictError{ref.ID, r.Number}
	}
	return r, err
}

// Delete removes an agent or a team that nothing names. Its revisions stay, so Restore can bring it back.
func (c *Catalog) Delete(ctx context.Context, actor Actor, ref Ref, revision int64) error {
	_, err := c.commit(ctx, actor, ref.ID, func(s *snapshot) ([]change, error) {
		r, err := s.expect(actor, ref, revision, false)
		if err != nil {
			return nil, err
		}
		var users []string
		for _, u := range s.file.usersOf(s.config, ref.ID) {
			if !actor.sees(u.project) {
				u.id = "outside the project"
			}
			users = append(users, u.String())
		}
		if len(users) > 0 {
			return nil, &InUseError{ref.ID, union(users, nil)}
		}
		return []change{{r.revised(actor.Name, "delete", r.Definition), ref.ID, actor.Name, "delete", ""}}, nil
	})
	return err
}

// SetSwitch sets the kill switch of an agent or a team. It is no revision, so neither an import nor a restore moves it.
func (c *Catalog) SetSwitch(ctx context.Context, actor Actor, ref Ref, position agents.Switch) (Item, error) {
	verb, ok := map[agents.Switch]string{"": "open", agents.Closed: "close", agents.Stopped: "stop"}[position]
	if !ok {
		return Item{}, invalid("switch", "this is no position of the switch", "use closed or stopped, or leave it empty to open")
	}
	return c.commit(ctx, actor, ref.ID, func(s *snapshot) ([]change, error) {
		r, err := s.find(actor, ref, false)
		if err != nil || r.Switch == position {
			return nil, err
		}
		r.Switch = position
		return []change{{r, ref.ID, actor.Name, verb, ""}}, nil
	})
}
