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
		l.checkAgent(c, n)
	}
	for _, n := range l.root.child("teams").children {
		l.checkTeam(c, n)
	}
	l.checkChannels(c)
	l.checkSchedules(c)
}

func (l *loader) checkAgent(c *Config, n *node) {
	l.enter(n)
	agent := c.Agents[n.key]
	l.checkModel(c, n.child("model"), agent.Model)
	l.checkModel(c, n.child("fallback_model"), agent.FallbackModel)
	l.checkList(n.child("knowledge"), "knowledge", agent.Knowledge, "knowledge")
	l.checkList(n.child("tools"), "tool", agent.Tools, "tools")
}

// enter makes n the thing whose references are checked.
func (l *loader) enter(n *node) { l.project = projectOf(n) }

func projectOf(n *node) string { return n.child("project").text }

// MayUse reports whether a thing of one project may refer to a thing of another, where "" is none.
func MayUse(project, other string) bool { return other == "" || other == project }

// refers reports whether name is an ID in one of the sections that the project may use, and rejects n if it is not.
// Only the author of the file is told that another project has it.
func (l *loader) refers(n *node, kind, name string, sections ...string) bool {
	for _, key := range sections {
		section := l.root.child(key)
		switch target, ok := section.byKey[name]; {
		case ok && MayUse(l.project, projectOf(target)):
			return true
		case ok && l.file != "":
			l.reject(n, "this "+kind+" belongs to the project "+quote(projectOf(target)), "give both the same project, or remove the "+kind+"'s")
			return false
		case section.broken:
			return false
		}
	}
	if !l.full() {
		l.unknown(n, kind, name, l.root.usable(l.project, sections...))
	}
	return false
}

func (l *loader) refersIfSet(n *node, kind, name string, sections ...string) bool {
	return !n.broken && name != "" && l.refers(n, kind, name, sections...)
}

// checkSender checks a channel on which the gateway is to write first.
func (l *loader) checkSender(c *Config, n *node, name string) {
	if l.refersIfSet(n, "channel", name, "channels") && c.Channels[name].Web != nil {
		l.reject(n, "on a web chat only the customer can write first, so nothing would arrive", "name a Telegram or WhatsApp channel")
	}
}

// usable lists the IDs in some sections of a file that a project may use.
func (n *node) usable(project string, sections ...string) (ids []string) {
	for _, key := range sections {
		for id, target := range n.child(key).byKey {
			if MayUse(project, projectOf(target)) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// checkList checks a list of IDs from the sections.
func (l *loader) checkList(n *node, kind string, names []string, sections ...string) {
	seen := map[string]bool{}
	for i, item := range n.children {
		if name := names[i]; l.refers(item, kind, name, sections...) && seen[name] {
			l.reject(item, kind+" "+quote(name)+" is listed twice", "remove one of them")
		}
		seen[names[i]] = true
	}
}

func (l *loader) checkTimezone(n *node, name string) {
	if !isTimezone(name) {
		l.unknown(n, "time zone", name, strings.Fields(timezones))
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
