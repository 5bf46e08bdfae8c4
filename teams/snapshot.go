package teams

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"switchboard/agents"
	"switchboard/configs"
)

// Actor is who asks.
type Actor struct {
	Name    string // for revisions and the audit trail
	Project string // if set, it sees and changes only that project's things
}

func (a Actor) sees(project string) bool { return a.Project == "" || a.Project == project }

// Ref names an agent or a team.
type Ref struct {
	Kind configs.Kind // empty for either
	ID   string
}

// file is one reading of the configuration file.
type file struct {
	config      *configs.Config
	stock       *stock
	definitions map[string]configs.Definition
	digest      string // of the definitions
}

// snapshot is the stored documents at one version, and what a file makes of them. It does not change once it runs.
type snapshot struct {
	contents
	file     *file
	config   *configs.Config // the file's, with the stored agents and teams
	teams    map[string]*agents.Team
	problems map[string][]configs.Problem
	made     made
}

func (f *file) build(ctx context.Context, stored contents) *snapshot {
	switches := map[string]agents.Switch{}
	for id, r := range stored.records {
		switches[id] = r.Switch
	}
	config, problems := f.config.With(stored.definitions(Actor{}))
	b := newBuilder(f.stock, config, switches, problems)
	return &snapshot{contents: stored, file: f, config: config, teams: b.build(ctx), problems: b.problems, made: b.made}
}

func (c contents) definitions(actor Actor) map[string]configs.Definition {
	definitions := map[string]configs.Definition{}
	for id, r := range c.records {
		if r.exists() && actor.sees(r.Project) {
			definitions[id] = r.Definition
		}
	}
	return definitions
}

// find returns what an actor may see. With deleted, that includes what has only its revisions left.
func (s *snapshot) find(actor Actor, ref Ref, deleted bool) (record, error) {
	r, ok := s.records[ref.ID]
	if !ok || r.Deleted && !deleted || !actor.sees(r.Project) || ref.Kind != "" && ref.Kind != r.Kind {
		return record{}, &NotFoundError{cmp.Or(noun(ref.Kind), "agent or team"), ref.ID}
	}
	return r, nil
}

// user is something that names an agent or a team.
type user struct{ kind, id, project string }

func (u user) String() string { return u.kind + " " + u.id }

// users lists the channels and schedules that name an ID.
func (f *file) users(id string) (users []user) {
	for name, channel := range f.config.Channels {
		if channel.Team == id {
			users = append(users, user{"channel", name, channel.Project})
		}
	}
	for name, schedule := range f.config.Schedules {
		if schedule.Team == id {
			users = append(users, user{"schedule", name, schedule.Project})
		}
	}
	return users
}

// usersOf lists all that name an ID, among the teams of a configuration and in the file.
func (f *file) usersOf(config *configs.Config, id string) []user {
	users := f.users(id)
	for _, name := range slices.Sorted(maps.Keys(config.Teams)) {
		if team := config.Teams[name]; slices.Contains(team.Members, id) {
			users = append(users, user{"team", name, team.Project})
		}
	}
	return users
}

// switchOver is the switch that is in effect for a team that an earlier snapshot built.
func (s *snapshot) switchOver(team *agents.Team) agents.Switch {
	position := s.membersSwitch(team)
	for id, outer := range s.config.Teams {
		if s.records[team.ID].Kind == configs.AgentKind && outer.Project == team.Service.Project && slices.Contains(s.config.Within(id), team.ID) {
			position = stricter(position, s.records[id].Switch)
		}
	}
	return position
}

func (s *snapshot) membersSwitch(team *agents.Team) agents.Switch {
	position := s.records[team.ID].Switch
	for _, member := range team.Members {
		if position = stricter(position, s.records[member.ID].Switch); member.Team != nil {
			position = stricter(position, s.membersSwitch(member.Team))
		}
	}
	return position
}
