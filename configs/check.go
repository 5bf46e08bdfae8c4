package configs

import (
	"slices"
	"strings"

	"switchboard/texts"
)

// check finds the problems that involve more than one value, or the world outside the file.
func (l *loader) check(c *Config) {
	l.checkProviders(c)
	l.checkKnowledge(c)
	l.checkTools(c)
	for _, n := range l.root.child("agents").children {
		agent := c.Agents[n.key]
		l.checkModel(c, n.child("model"), agent.Model)
		l.checkModel(c, n.child("fallback_model"), agent.FallbackModel)
		l.checkList(n.child("knowledge"), "knowledge", agent.Knowledge, "knowledge")
		l.checkList(n.child("tools"), "tool", agent.Tools, "tools")
	}
	for _, n := range l.root.child("teams").children {
		l.checkTeam(c, n, c.Teams[n.key])
	}
	l.checkChannels(c)
}

// refers reports whether name is an ID in one of the sections, and rejects n if it is not.
func (l *loader) refers(n *node, kind, name string, sections ...string) bool {
	for _, key := range sections {
		section := l.root.child(key)
		if _, ok := section.byKey[name]; ok || section.broken {
			return ok
		}
	}
	if !l.full() {
		var known []string
		for _, key := range sections {
			known = append(known, l.root.child(key).keys()...)
		}
		l.unknown(n, kind, name, known)
	}
	return false
}

// checkList checks a list of IDs from one section.
func (l *loader) checkList(n *node, kind string, names []string, section string) {
	seen := map[string]bool{}
	for i, item := range n.children {
		if name := names[i]; l.refers(item, kind, name, section) && seen[name] {
			l.reject(item, kind+" "+quote(name)+" is listed twice", "remove one of them")
		}
		seen[names[i]] = true
	}
}

func (l *loader) checkTeam(c *Config, n *node, team Team) {
	if agent, shared := l.root.child("agents").byKey[n.key]; shared {
		l.add(n.keyAt, "%s is also the ID of the agent on line %d; rename the team or the agent", quote(n.key), agent.keyAt.line)
	}
	l.checkList(n.child("members"), "member", team.Members, "agents")
	l.checkList(n.child("knowledge"), "knowledge", team.Knowledge, "knowledge")
	l.checkRemoteModel(c, n.child("transcription_model"), team.TranscriptionModel)
	l.checkDefaultAgent(n, team)
	if len(team.Members) > 1 {
		l.checkPurposes(c, team.Members)
	}
	if !isTimezone(team.Timezone) {
		l.unknown(n.child("timezone"), "time zone", team.Timezone, strings.Fields(timezones))
	}
	l.checkMessages(n.child("messages"))
}

func (l *loader) checkDefaultAgent(n *node, team Team) {
	members := n.child("members")
	if team.DefaultAgent == "" || slices.Contains(team.Members, team.DefaultAgent) ||
		members.broken || slices.ContainsFunc(members.children, func(member *node) bool { return member.broken }) {
		return
	}
	if choice := n.child("default_agent"); l.refers(choice, "default agent", team.DefaultAgent, "agents") {
		l.reject(choice, "the default agent "+quote(team.DefaultAgent)+" is not in this team", "add it to members, or choose one of them")
	}
}

// checkPurposes makes sure that teammates can be told apart, since a handoff is chosen by purpose alone.
func (l *loader) checkPurposes(c *Config, members []string) {
	owners := map[string]string{}
	for _, id := range members {
		agent, ok := l.root.child("agents").byKey[id]
		if !ok || agent.child("purpose").broken {
			continue
		}
		purpose := strings.ToLower(strings.Join(strings.Fields(c.Agents[id].Purpose), " "))
		switch owner, taken := owners[purpose]; {
		case purpose == "":
			l.add(agent.keyAt, "agent %s has no purpose; add one, so that its teammates know when to hand over to it", quote(id))
		case taken && owner != id:
			l.add(agent.child("purpose").at, "agent %s has the same purpose as its teammate %s; say what sets it apart", quote(id), quote(owner))
		default:
			owners[purpose] = id
		}
	}
}

func (l *loader) checkMessages(n *node) {
	var known []string
	for _, key := range texts.Keys() {
		known = append(known, string(key))
	}
	for _, message := range n.children {
		if !slices.Contains(known, message.key) {
			l.unknown(message.name(), "message", message.key, known)
		}
	}
}
