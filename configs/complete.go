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
	for id, agent := range c.Agents {
		agent.Name = cmp.Or(agent.Name, id)
		c.Agents[id] = agent
	}
	addTeamsOfOne(c)
	for id, team := range c.Teams {
		team.Name = cmp.Or(team.Name, id)
		team.DefaultAgent = cmp.Or(team.DefaultAgent, team.Members[0])
		c.Teams[id] = team
	}
	for _, channel := range c.Channels {
		if web := channel.Web; web != nil {
			web.Title = cmp.Or(web.Title, c.Teams[channel.Team].Name)
		}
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
	for id, agent := range c.Agents {
		if onlyInTeams[id] {
			continue
		}
		var team Team
		// The report is thrown away, since an empty team lacks its members.
		defaults := loader{report: &report{}}
		defaults.decodeStruct(&node{}, reflect.ValueOf(&team).Elem())
		team.Name, team.Members = agent.Name, []string{id}
		c.Teams[id] = team
	}
}

func (l *loader) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.dir, path)
}
