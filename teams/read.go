package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"switchboard/agents"
	"switchboard/configs"
)

// Item is an agent or a team as it is now. Its texts are as they were written, so a ${NAME} from the file shows as that.
type Item struct {
	ID       string          `json:"id"`
	Kind     configs.Kind    `json:"kind"`
	Name     string          `json:"name"`
	Purpose  string          `json:"purpose"`
	Project  string          `json:"project,omitempty"`
	Folder   string          `json:"folder,omitempty"`
	Archived bool            `json:"archived"`
	Strategy string          `json:"strategy,omitempty"` // a team's, also if its document leaves it to the default
	Members  []string        `json:"members,omitempty"`  // likewise a team's
	Document json.RawMessage `json:"document"`

	Revision       int64     `json:"revision"`
	Author         string    `json:"author"`
	At             time.Time `json:"at"`
	InFile         bool      `json:"in_file"`
	SupersededEdit bool      `json:"superseded_edit"`

	Switch         agents.Switch     `json:"switch,omitempty"`           // its own
	SwitchInEffect agents.Switch     `json:"switch_in_effect,omitempty"` // with those of its members, or of an agent's teams
	Problems       []configs.Problem `json:"problems,omitempty"`         // why this gateway cannot build this revision
}

func (s *snapshot) item(id string) Item {
	r := s.records[id]
	written := fieldsOf(r.Document)
	_, inFile := s.file.definitions[id]
	item := Item{
		ID: id, Kind: r.Kind, Name: cmp.Or(textOf(written["name"]), id), Purpose: textOf(written["purpose"]),
		Project: r.Project, Folder: textOf(written["folder"]), Archived: s.config.Agents[id].Archived || s.config.Teams[id].Archived,
		Document: r.Document, Revision: r.Number, Author: r.Author, At: r.At, InFile: inFile, SupersededEdit: r.SupersededEdit,
		Switch: r.Switch, Problems: s.problems[id],
	}
	if r.Kind == configs.TeamKind {
		item.Strategy, item.Members = s.config.Teams[id].Strategy, s.config.Teams[id].Members
	}
	if team := s.teams[id]; team != nil {
		item.SwitchInEffect = team.Service.Switch
	}
	return item
}

// fieldsOf is the keys of a JSON object, and nil for any other value.
func fieldsOf(value json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &fields)
	return fields
}

// Filter selects agents and teams. The zero value is all that are not archived.
type Filter struct {
	Kind     configs.Kind // empty for both
	Search   string       // words that must all be in the ID, the name, the purpose or the folder, in any case
	Folder   string       // includes the folders under it, as sales includes sales/north
	Archived bool         // the archived ones instead
}

func (f Filter) matches(item Item) bool {
	text := strings.ToLower(strings.Join([]string{item.ID, item.Name, item.Purpose, item.Folder}, "\n"))
	return (f.Kind == "" || f.Kind == item.Kind) && f.Archived == item.Archived &&
		(f.Folder == "" || strings.HasPrefix(item.Folder+"/", strings.TrimSuffix(f.Folder, "/")+"/")) &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(f.Search)), func(word string) bool { return !strings.Contains(text, word) })
}

// List returns the actor's agents and teams by ID.
func (c *Catalog) List(ctx context.Context, actor Actor, filter Filter) ([]Item, error) {
	s, err := c.latest(ctx)
	if err != nil {
		return nil, err
	}
	items := []Item{}
	for _, id := range slices.Sorted(maps.Keys(s.definitions(actor))) {
		if item := s.item(id); filter.matches(item) {
			items = append(items, item)
		}
	}
	return items, nil
}

// Get reads one agent or team.
func (c *Catalog) Get(ctx context.Context, actor Actor, ref Ref) (Item, error) {
	s, _, err := c.lookUp(ctx, actor, ref, false)
	if err != nil {
		return Item{}, err
	}
	return s.item(ref.ID), nil
}

func (c *Catalog) lookUp(ctx context.Context, actor Actor, ref Ref, deleted bool) (*snapshot, record, error) {
	s, err := c.latest(ctx)
	if err != nil {
		return nil, record{}, err
	}
	r, err := s.find(actor, ref, deleted)
	return s, r, err
}

// Teams is the actor's running teams by ID, agents' teams of one included. It asks the store nothing.
func (c *Catalog) Teams(actor Actor) map[string]*agents.Team {
	return c.current.Load().visibleTeams(actor)
}

func (s *snapshot) visibleTeams(actor Actor) map[string]*agents.Team {
	teams := maps.Clone(s.teams)
	maps.DeleteFunc(teams, func(_ string, team *agents.Team) bool { return !actor.sees(team.Service.Project) })
	return teams
}

// Export is the actor's agents and teams as the two sections of a configuration file. It holds nothing else of the file.
func (c *Catalog) Export(ctx context.Context, actor Actor) ([]byte, error) {
	s, err := c.latest(ctx)
	if err != nil {
		return nil, err
	}
	return configs.Export(s.definitions(actor)), nil
}

// ExportFile is the whole configuration file with the agents and teams that a store holds, and changes nothing.
// It is only for someone who may read the file, since a credential that is written there is in it.
func ExportFile(ctx context.Context, store Reader, config *configs.Config) ([]byte, error) {
	stored, err := readContents(ctx, store)
	if err != nil {
		return nil, err
	}
	f := &file{config: config, definitions: config.Definitions()}
	return config.Export(stored.with(f.changes(stored)).definitions(Actor{})), nil
}
