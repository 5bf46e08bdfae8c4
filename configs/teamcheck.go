package configs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var fewestMembers = map[string]int{"router": 2, "broadcast": 2, "actor_critic": 2, "debate": 3, "swarm": 2}

func (l *loader) checkTeam(c *Config, n *node) {
	l.enter(n)
	team := c.Teams[n.key]
	if agent, shared := l.root.child("agents").byKey[n.key]; shared {
		l.add(n.keyAt, "%s is also the ID of the agent on line %d; rename the team or the agent", quote(n.key), agent.keyAt.line)
	}
	members := n.child("members")
	l.checkList(members, "member", team.Members, "agents", "teams")
	l.checkNesting(c, n, team)
	if fewest := fewestMembers[team.Strategy]; len(team.Members) > 0 && len(team.Members) < fewest {
		l.reject(members, fmt.Sprintf("the %s strategy needs at least %d members", team.Strategy, fewest), "add one, or change the strategy")
	}
	l.checkPurposes(c, members, team)
	if !members.broken && !slices.ContainsFunc(members.children, func(member *node) bool { return member.broken }) {
		l.checkLead(c, n, team)
		l.checkEdges(n.child("edges"), team)
		l.checkPrices(c, n.child("limits"), n.key)
	}
	if team.Parallel > c.MaxParallel && c.MaxParallel > 0 {
		l.reject(n.child("parallel"), fmt.Sprintf("parallel is over the gateway's max_parallel, %d", c.MaxParallel), "lower it, or raise max_parallel in the file")
	}
	l.checkList(n.child("knowledge"), "knowledge", team.Knowledge, "knowledge")
	l.checkRemoteModel(c, n.child("transcription_model"), team.TranscriptionModel)
	l.checkTimezone(n.child("timezone"), team.Timezone)
	l.checkMessages(n.child("messages"))
	l.refersIfSet(n.child("webhook"), "webhook", team.Webhook, "webhooks")
	if team.Escalation != nil {
		l.checkEscalation(c, n.child("escalation"), team.Escalation)
	}
}

func (l *loader) checkLead(c *Config, n *node, team Team) {
	choice := n.child("default_agent")
	switch lead := team.lead(); {
	case lead == "":
	case !slices.Contains(team.Members, lead):
		if l.refers(choice, "default agent", lead, "agents", "teams") {
			l.reject(choice, "the default agent "+choice.shown(lead)+" is not in this team", "add it to members, or choose one of them")
		}
	case c.Agents[lead].Briefed():
		l.reject(choice, "the lead has context: summary, and nobody to brief it", "make another member the default_agent")
	}
}

func (l *loader) checkEdges(n *node, team Team) {
	if len(team.Edges) > 0 && !slices.Contains([]string{"handoff", "router", "coordinator"}, team.Strategy) {
		l.reject(n, "only a handoff, router or coordinator team follows edges", "remove them, or change the strategy")
		return
	}
	seen := map[[2]string]bool{}
	for i, item := range n.children {
		edge := team.Edges[i]
		ends := [2]string{edge.From, edge.To}
		for j, key := range []string{"from", "to"} {
			if ends[j] != "" && !slices.Contains(team.Members, ends[j]) {
				l.unknown(item.child(key), "member", ends[j], team.Members)
			}
		}
		switch {
		case edge.From == "" || edge.To == "":
		case edge.From == edge.To:
			l.reject(item.child("to"), "this edge leads from a member to itself", "name another member")
		case seen[ends]:
			l.reject(item, "an earlier edge joins the same members", "keep one, with type: auto for both a handoff and a delegation")
		}
		seen[ends] = true
	}
}

// describedMembers are those that a model chooses among by their purpose.
func describedMembers(c *Config, team Team) []string {
	return slices.DeleteFunc(slices.Clone(team.Members), func(id string) bool {
		switch team.Strategy {
		case "handoff":
			return len(team.Members) < 2 ||
				len(team.Edges) > 0 && !slices.ContainsFunc(team.Edges, func(e Edge) bool { return e.To == id && e.When == "" })
		case "router", "coordinator", "planner", "magentic":
			return id == team.lead()
		case "selector":
			return id == team.lead() || c.Agents[id].Role != ""
		}
		return true
	})
}

// checkPurposes makes sure that teammates can be told apart.
func (l *loader) checkPurposes(c *Config, members *node, team Team) {
	owners := map[string]string{}
	for _, id := range describedMembers(c, team) {
		item := members.children[slices.Index(team.Members, id)]
		kind, member := "agent", l.root.child("agents").byKey[id]
		if member == nil {
			kind, member = "team", l.root.child("teams").byKey[id]
		}
		if member == nil || item.broken || member.child("purpose").broken {
			continue
		}
		missing, repeated := member.keyAt, member.child("purpose").at
		if l.file == "" { // a definition has no place for another's problems
			missing, repeated = item.at, item.at
		}
		purpose := strings.ToLower(strings.Join(strings.Fields(cmp.Or(c.Agents[id].Purpose, c.Teams[id].Purpose)), " "))
		switch owner, taken := owners[purpose]; {
		case purpose == "":
			l.add(missing, "%s %s has no purpose; add one, so that its teammates know when to hand over to it", kind, item.shown(id))
		case taken && owner != item.shown(id):
			l.add(repeated, "%s %s has the same purpose as its teammate %s; say what sets it apart", kind, item.shown(id), owner)
		default:
			owners[purpose] = item.shown(id)
		}
	}
}

// checkPrices refuses a limit on spending that a model with no price would slip past.
func (l *loader) checkPrices(c *Config, limits *node, id string) {
	team := c.Teams[id]
	limit := limits.child("max_spend")
	if team.Limits.MaxSpend == 0 {
		limit = limits.child("daily_spend")
	}
	if team.Limits.MaxSpend+team.Limits.DailySpend == 0 {
		return
	}
	for _, member := range c.Within(id) {
		agent := c.Agents[member]
		for i, ref := range []ModelRef{agent.Model, agent.FallbackModel} {
			name, model := ref.Split()
			provider, known := c.Providers[name]
			if _, priced := provider.Prices[model]; known && !priced && ref != Offline {
				key := []string{"model", "fallback_model"}[i]
				l.reject(limit, fmt.Sprintf("%s needs a price for the %s of agent %s", limit.key, key, quote(member)), "add it to its provider's prices, or remove this limit")
			}
		}
	}
}

func (l *loader) checkEscalation(c *Config, n *node, e *Escalation) {
	l.checkSender(c, n.child("channel"), e.Channel)
	l.refersIfSet(n.child("webhook"), "webhook", e.Webhook, "webhooks")
	switch channel, chat := n.child("channel"), n.child("chat"); {
	case channel.broken || chat.broken:
	case e.Channel != "" && e.Chat == "":
		l.reject(chat, "the escalation has a channel and no chat", "give the ID of the chat in which staff are alerted")
	case e.Channel == "" && e.Chat != "":
		l.reject(channel, "the escalation has a chat and no channel", "name the channel that the chat is on")
	}
	_, faults := e.Hours.week()
	for _, fault := range faults {
		l.reject(n.child("hours").child(fault.days), fault.what, fault.fix)
	}
}
