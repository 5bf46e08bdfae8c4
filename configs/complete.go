package configs

import (
	"cmp"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"switchboard/secrets"
)

const (
	adminTokenVariable = "SWITCHBOARD_ADMIN_TOKEN"
	minAdminToken      = 16
)

func (l *loader) completeHost(host *Host) {
	host.DataDir = l.absolute(host.DataDir)

	token, _ := l.env(adminTokenVariable)
	token = strings.TrimSpace(token)
	if token != "" && utf8.RuneCountInString(token) < minAdminToken {
		l.add(position{}, "%s has fewer than %d characters; set a longer one, or unset it and the gateway makes one",
			adminTokenVariable, minAdminToken)
	}
	host.AdminToken = secrets.Secret(token)
}

// complete fills in the defaults that depend on other values, in a configuration that has passed its checks.
func (l *loader) complete(c *Config) {
	completeMembers(c)
	addTeamsOfOne(c)
	for _, channel := range c.Channels {
		if web := channel.Web; web != nil {
			web.Title = cmp.Or(web.Title, c.Teams[channel.Team].Name)
		}
	}
}

func completeMembers(c *Config) {
	for id, agent := range c.Agents {
		agent.Name = cmp.Or(agent.Name, id)
		c.Agents[id] = agent
	}
	for id, team := range c.Teams {
		team.Name, team.DefaultAgent = cmp.Or(team.Name, id), team.lead()
		c.Teams[id] = team
	}
}

func addTeamsOfOne(c *Config) {
	onlyInTeams := map[string]bool{}
	for _, team := range c.Teams {
		for _, member := range team.Members {
			onlyInTeams[member] = true
		}
	}
	for _, channel := range c.Channels {
		delete(onlyInTeams, channel.Team)
	}
	for id := range c.Agents {
		if !onlyInTeams[id] {
			c.Teams[id] = c.TeamOfOne(id)
		}
	}
}

// TeamOfOne is the team in which an agent runs by itself.
func (c *Config) TeamOfOne(id string) Team {
	var team Team
	// The report is thrown away, since an empty team lacks its members.
	defaults := loader{report: &report{}}
	defaults.decodeStruct(&node{}, reflect.ValueOf(&team).Elem())
	agent := c.Agents[id]
	team.Name, team.Purpose, team.Filing = agent.Name, agent.Purpose, agent.Filing
	team.Members, team.DefaultAgent = []string{id}, id
	return team
}

func (l *loader) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.dir, path)
}
