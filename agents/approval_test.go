package agents_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

// around is a team whose only member is another.
func around(models *fake.Models, id string, inner agents.Team) agents.Team {
	team := models.Shop()
	team.ID, team.Default, team.Members = id, inner.ID, []*agents.Agent{{ID: inner.ID, Name: inner.Name, Team: agents.NewTeam(inner)}}
	return team
}

func TestWhichCallsNeedApproval(t *testing.T) {
	for name, c := range map[string]struct {
		risk, from               agents.Risk
		tool, agent, middle, top agents.Pin
		waits                    bool
	}{
		"a write":                     {risk: agents.Write},
		"a critical call":             {risk: agents.Critical, agent: agents.Never, top: agents.Never, waits: true},
		"a risk that reaches":         {risk: agents.Write, from: agents.Write, waits: true},
		"a risk that does not":        {risk: agents.Read, from: agents.Write},
		"the tool's never":            {risk: agents.Write, from: agents.Read, tool: agents.Never},
		"the tool's always":           {risk: agents.Read, tool: agents.Always, top: agents.Never, waits: true},
		"the agent over the tool":     {risk: agents.Write, tool: agents.Never, agent: agents.Always, waits: true},
		"the team over the agent":     {risk: agents.Write, agent: agents.Always, middle: agents.Never},
		"a team in the middle":        {risk: agents.Write, middle: agents.Always, waits: true},
		"the outermost over the rest": {risk: agents.Write, middle: agents.Always, top: agents.Never},
	} {
		tool := fake.NewTool("act", c.risk)
		models := fake.New(t, callThenRepeat(fake.Call("act")))
		shop := equipped(models, tool)
		tool.Approval, shop.Members[0].Approval = c.tool, c.agent
		middle := around(models, "middle", shop)
		middle.Approval, middle.ApproveFrom = c.middle, c.from
		top := around(models, "top", middle)
		top.Approval = c.top

		a := draft(top, fake.Turn("go"))

		assert.Equal(t, conversation.Completed, a.Record.Status, name)
		assert.Equal(t, c.waits, len(a.Approvals) == 1, name)
		assert.Equal(t, c.waits, len(tool.Calls()) == 0, name)
	}
}

func TestACallWaitsOnceHoweverOftenItIsAskedFor(t *testing.T) {
	calls := fake.CallWith("refund", `{"a":1,"b":2}`).And(fake.CallWith("refund", `{"b": 2, "a": 1}`))
	team := equipped(fake.New(t, callThenRepeat(calls)), fake.NewTool("refund", agents.Critical))

	later := fake.Turn("and?")
	later.Approvals = draft(team, fake.Turn("refund")).Approvals
	a := draft(team, later)

	assert.Len(t, later.Approvals, 1)
	assert.Empty(t, a.Approvals)
	assert.Contains(t, a.Text, "Awaiting approval")
}

func TestACallIsRefusedWhenNobodyCanDecideOrTooManyWait(t *testing.T) {
	var calls fake.Reply
	for n := range 12 {
		calls = calls.And(fake.CallWith("refund", `{"order":`+strconv.Itoa(n)+`}`))
	}
	team := equipped(fake.New(t, callThenRepeat(calls)), fake.NewTool("refund", agents.Critical))
	turn := fake.Turn("refund")
	assert.Len(t, draft(team, turn).Approvals, 10)

	turn.Unattended = true
	a := draft(team, turn)

	assert.Empty(t, a.Approvals)
	assert.Contains(t, a.Text, "Refused")
}

func TestADecisionIsCarriedOutByTheAgentThatAsked(t *testing.T) {
	approval := conversation.Approval{ID: "a1", Agent: "admin", Tool: "refund", Arguments: `{"sum": 10.50}`}
	gone := approval
	gone.Agent = "left"
	for name, c := range map[string]struct {
		agents.Decision
		runs        int
		agent, says string
	}{
		"approved":            {agents.Decision{Approval: approval, Approved: true}, 1, "admin", "refund worked"},
		"approved in silence": {agents.Decision{Approval: approval, Approved: true, Silent: true}, 1, "admin", ""},
		"refused":             {agents.Decision{Approval: approval, Note: "Too late."}, 0, "admin", "Refused by staff, so nothing was done.\n\nToo late."},
		"its agent has left":  {agents.Decision{Approval: gone, Approved: true}, 0, "sales", "This tool is no longer available, so nothing was done."},
	} {
		t.Run(name, func(t *testing.T) {
			refund := fake.NewTool("refund", agents.Critical)
			models := fake.New(t, callThenRepeat(broke))
			shop := equipped(models, refund)
			shop.Members[2].Tools = shop.Members[0].Tools
			team, desk := agents.NewTeam(around(models, "top", shop)), &fake.Desk{}
			turn := agents.Turn{Handling: "shop/workshop", Lines: []conversation.Line{customer("refund"), agent("I have asked.")}, Desk: desk, Decision: &c.Decision}

			team.Begin().Draft(t.Context(), turn)
			a := fake.Resume(team, desk.Journal()).Draft(t.Context(), turn) // as if the commit had been lost

			assert.Equal(t, []string{c.agent, c.says, "shop/workshop"}, []string{a.Record.Agent, a.Text, a.Handling})
			require.Len(t, refund.Calls(), c.runs)
			for _, call := range refund.Calls() {
				assert.Equal(t, approval.Arguments, string(call.Arguments))
			}
		})
	}
}
