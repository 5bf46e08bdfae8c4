package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/teams"
	"switchboard/web/access"
)

// shelf is the routes that agents and teams have alike.
type shelf struct {
	*Service
	api  huma.API
	kind configs.Kind
	noun string
}

func (sh shelf) route(role access.Role, method, path, verb, summary string) route {
	return route{
		role: role, method: method, path: "/api/v1/" + string(sh.kind) + path,
		name: sh.noun + "-" + verb, summary: strings.ReplaceAll(summary, "%s", sh.noun),
	}
}

func (sh shelf) ref(id string) teams.Ref { return teams.Ref{Kind: sh.kind, ID: id} }

func (r route) creating() route {
	r.status = http.StatusCreated
	return r
}

// FileKeys is a JSON object with the keys that an agent or a team has in the configuration file.
type FileKeys map[string]json.RawMessage

// take moves a key that is the API's, and not the file's, into a variable. It reports whether it fitted or was absent.
func take[T any](keys FileKeys, key string, into *T) bool {
	value, present := keys[key]
	delete(keys, key)
	return !present || json.Unmarshal(value, into) == nil
}

// AtRevision is the input of a change that may say which revision it builds on.
type AtRevision struct {
	ByID
	IfMatch  string `header:"If-Match" maxLength:"30" doc:"The ETag that was read; the change conflicts unless it is still current"`
	Revision int64  `query:"revision" minimum:"0" doc:"The same, as a number"`
}

// Resolve implements huma.Resolver.
func (in *AtRevision) Resolve(huma.Context) []error {
	if in.IfMatch == "" || in.IfMatch == "*" {
		return nil
	}
	number, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(in.IfMatch, "W/"), `"`), 10, 64)
	if err != nil || number < 1 {
		return []error{&huma.ErrorDetail{Location: "header.If-Match", Message: `expected an ETag that was read, such as "3"`}}
	}
	in.Revision = number
	return nil
}

type (
	itemOutput struct {
		ETag string `header:"ETag" doc:"The revision"`
		Body teams.Item
	}
	createItemInput struct {
		Body FileKeys `doc:"The file's keys, and id"`
	}
	patchItemInput struct {
		AtRevision
		Body FileKeys `doc:"A JSON merge patch of the file's keys; revision, if there, is the one that it builds on"`
	}
	copyItemInput struct {
		ByID
		Body struct {
			ID string `json:"id" minLength:"1" doc:"The copy's"`
		}
	}
	switchInput struct {
		ByID
		Body struct {
			Switch agents.Switch `json:"switch" enum:"open,closed,stopped" doc:"When closed no turn begins; when stopped, those under way end too"`
		}
	}
)

// serveItem adds a route that answers with an agent or a team. Its errors are the catalog's.
func serveItem[In any](s *Service, api huma.API, r route, handle func(context.Context, *In) (teams.Item, error)) {
	huma.Register(api, r.operation(), func(ctx context.Context, in *In) (*itemOutput, error) {
		item, err := handle(ctx, in)
		return &itemOutput{`"` + strconv.FormatInt(item.Revision, 10) + `"`, item}, s.problem(ctx, err)
	})
}

func (sh shelf) editRoutes() {
	s, api := sh.Service, sh.api
	serveItem(s, api, sh.route(access.Admin, http.MethodPost, "", "create", "Make a new %s").creating(), sh.create)
	serveItem(s, api, sh.route(access.Operator, http.MethodGet, "/{id}", "read", "Read the %s and its document"),
		func(ctx context.Context, in *ByID) (teams.Item, error) { return s.Item(ctx, sh.ref(in.ID)) })
	serveItem(s, api, sh.route(access.Admin, http.MethodPatch, "/{id}", "patch", "Change the %s, from the next turn"), sh.patch)
	act(api, sh.route(access.Admin, http.MethodDelete, "/{id}", "delete", "Delete the %s, unless something uses it"),
		func(ctx context.Context, in *AtRevision) error {
			return s.problem(ctx, s.Catalog.Delete(ctx, editorOf(ctx), sh.ref(in.ID), in.Revision))
		})
	serveItem(s, api, sh.route(access.Admin, http.MethodPost, "/{id}/copy", "copy", "Copy the %s").creating(),
		func(ctx context.Context, in *copyItemInput) (teams.Item, error) {
			return s.Catalog.Copy(ctx, editorOf(ctx), sh.ref(in.ID), in.Body.ID)
		})
	serveItem(s, api, sh.route(access.Admin, http.MethodPut, "/{id}/switch", "switch", "Set the %s's kill switch"),
		func(ctx context.Context, in *switchInput) (teams.Item, error) {
			if in.Body.Switch == "open" {
				in.Body.Switch = ""
			}
			return s.Catalog.SetSwitch(ctx, editorOf(ctx), sh.ref(in.ID), in.Body.Switch)
		})
	serve(api, sh.route(access.Operator, http.MethodGet, "/{id}/health", "health", "Probe the %s's models and tools, and run none"),
		func(ctx context.Context, in *ByID) (teams.Health, error) { return s.MemberHealth(ctx, sh.ref(in.ID)) })
}

func (sh shelf) create(ctx context.Context, in *createItemInput) (teams.Item, error) {
	var id string
	if !take(in.Body, "id", &id) || id == "" {
		return teams.Item{}, invalid("body.id", "expected the new "+sh.noun+"'s ID, as a text")
	}
	document, _ := json.Marshal(in.Body) // it was decoded from JSON
	return sh.Catalog.Create(ctx, editorOf(ctx), sh.ref(id), document)
}

func (sh shelf) patch(ctx context.Context, in *patchItemInput) (teams.Item, error) {
	patch, err := in.Body.patchFor(in.ID, &in.Revision)
	if err != nil {
		return teams.Item{}, err
	}
	return sh.Catalog.Patch(ctx, editorOf(ctx), sh.ref(in.ID), in.Revision, patch)
}

// patchFor is the keys as a merge patch of an agent or a team. A revision among them goes into the variable.
func (keys FileKeys) patchFor(id string, revision *int64) (json.RawMessage, error) {
	named := id
	if !take(keys, "id", &named) || named != id {
		return nil, invalid("body.id", "an ID cannot be changed; make a copy instead")
	}
	if !take(keys, "revision", revision) {
		return nil, invalid("body.revision", "expected the number of the revision that was read")
	}
	return json.Marshal(keys)
}
