package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/web/api"
)

func statesOf(trace api.Trace) map[string]string {
	states := map[string]string{}
	for _, agent := range trace.Agents {
		states[agent.Name] = agent.State
	}
	return states
}

func TestARunLogHasEachAgentsTokensCostAndTime(t *testing.T) {
	usage := conversation.Usage{Input: 100, Output: 10, Cost: 0.5}
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		reply := shopkeeper(p)
		reply.Usage = usage
		return reply
	})
	s.hear("quote")
	session := s.hear("my invoice")

	log := jsonOf[api.RunLog](s.admin, "GET", "/api/v1/runs/"+lastOf(session).RunID, "")
	assert.Equal(t, "admin here", log.Content)
	require.Len(t, log.Agents, 2)
	for i, who := range [][2]string{{"sales", "SALES"}, {"admin", "ADMIN"}} {
		assert.Equal(t, api.AgentWork{ID: who[0], Name: who[1], State: "done", ModelCalls: 1, Usage: usage, Took: log.Agents[i].Took}, log.Agents[i])
		assert.Positive(t, log.Agents[i].Took)
	}

	logs := jsonOf[api.RunLogList](s.admin, "GET", "/api/v1/sessions/"+session.ID+"/runs", "").Runs
	require.Len(t, logs, 2)
	assert.Equal(t, log, logs[0])
	assert.Equal(t, conversation.Usage{Input: 200, Output: 20, Cost: 1}, logs[1].Agents[0].Usage)
	assert.Equal(t, 1, logs[1].Agents[0].ToolCalls)
}

func TestAnOperatorWatchesTellsAndStopsMembers(t *testing.T) {
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		switch {
		case p.Agent == "workshop":
			return agentstest.Say("never").After(time.Hour)
		case p.Agent == "admin":
			return agentstest.Say("found")
		case p.Mentions("An operator writes: be brief"):
			return agentstest.Say("Briefly")
		}
		return agentstest.Delegate("workshop", "find the bike").And(agentstest.Delegate("admin", "find the bill"))
	})
	run := jsonOf[api.Run](s.program, "POST", runsOf("crew")+"?wait=false", `{"message":"hello"}`)
	live := until(s.admin, "/api/v1/running", func(l api.LiveRunList) bool {
		return len(l.Runs) == 1 && len(l.Runs[0].Agents) == 3 && statesOf(l.Runs[0].Trace)["ADMIN"] == "done"
	}).Runs[0]
	assert.Equal(t, map[string]string{"SALES": "working", "WORKSHOP": "working", "ADMIN": "done"}, statesOf(live.Trace))
	assert.Len(t, live.Tasks, 2)
	assert.Len(t, jsonOf[api.LiveRunList](s.admin, "GET", "/api/v1/running?session="+live.Session, "").Runs, 1)
	assert.Empty(t, jsonOf[api.LiveRunList](s.admin, "GET", "/api/v1/running?session=other", "").Runs)

	steer := "/api/v1/sessions/" + live.Session + "/run/"
	s.admin.refused(http.StatusConflict, "not at work", "POST", steer+"stop", `{"member":"nobody"}`)
	s.admin.must("POST", steer+"tell", `{"text":"be brief"}`)
	s.admin.must("POST", steer+"stop", `{"member":"workshop"}`)
	assert.Equal(t, "Briefly", s.program.awaitRun("crew", run.RunID, conversation.Completed).Content)
	log := jsonOf[api.RunLog](s.admin, "GET", "/api/v1/runs/"+run.RunID, "")
	assert.Equal(t, map[string]string{"SALES": "done", "WORKSHOP": "failed", "ADMIN": "done"}, statesOf(log.Trace))
	s.admin.refused(http.StatusConflict, "no run", "POST", steer+"stop", "")
}
