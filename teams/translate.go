package teams

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"switchboard/agents"
	"switchboard/agents/strategies"
	"switchboard/configs"
	"switchboard/texts"
)

// newAgent makes the agent that a spec describes, or says which of its keys failed.
func (s *stock) newAgent(ctx context.Context, id string, spec configs.Agent) (_ *agents.Agent, field string, err error) {
	agent := &agents.Agent{
		ID: id, Name: spec.Name, Purpose: spec.Purpose, Role: spec.Role, Examples: spec.Examples, Instructions: spec.Instructions,
		Vision: spec.Vision, Briefed: spec.Briefed(), MaxTokens: spec.MaxTokens, Approval: agents.Pin(spec.Approval),
	}
	if agent.Model, err = s.Model(spec, spec.Model); err != nil {
		return nil, "model", err
	}
	if spec.FallbackModel != "" {
		if agent.Fallback, err = s.Model(spec, spec.FallbackModel); err != nil {
			return nil, "fallback_model", err
		}
	}
	if len(spec.Knowledge) > 0 {
		if agent.Knowledge, err = s.library(ctx, spec.Knowledge); err != nil {
			return nil, "knowledge", err
		}
	}
	for _, name := range spec.Tools {
		toolbox, err := s.toolbox(name)
		if err != nil {
			return nil, "tools", err
		}
		agent.Tools = append(agent.Tools, toolbox)
	}
	return agent, "", nil
}

// newTeam makes the team that a spec describes, or says which of its keys failed.
func (s *stock) newTeam(id string, spec configs.Team, position agents.Switch, members []*agents.Agent) (_ *agents.Team, field string, err error) {
	team := agents.Team{
		ID: id, Name: spec.Name, Purpose: spec.Purpose, Members: members, Default: spec.DefaultAgent, Instructions: spec.Instructions,
		Texts: texts.Catalogue{Language: spec.Language, Overrides: spec.Messages}, IdleReset: spec.IdleReset,
		Service: agents.Service{Project: spec.Project, Switch: position, TakeoverTimeout: spec.TakeoverTimeout, Webhook: spec.Webhook, Predict: spec.Predict},
		Limits:  agents.Limits(spec.Limits), Parallel: spec.Parallel, Helpers: spec.Helpers, Interaction: interactionOf(spec.Interaction),
		Approval: agents.Pin(spec.Approval), ApproveFrom: agents.Risk(spec.ApproveFrom),
	}
	if team.Location, err = time.LoadLocation(spec.Timezone); err != nil {
		return nil, "timezone", err
	}
	if e := spec.Escalation; e != nil {
		team.Service.Escalation = &agents.Escalation{Channel: e.Channel, Chat: e.Chat, Webhook: e.Webhook, Opens: e.Hours.Opens(team.Location)}
	}
	if spec.TranscriptionModel != "" {
		if team.Transcriber, err = s.Transcriber(spec.TranscriptionModel); err != nil {
			return nil, "transcription_model", err
		}
	}
	for _, e := range spec.Edges {
		team.Edges = append(team.Edges, agents.Edge{From: e.From, To: e.To, Handoff: e.Type != "delegate", Delegate: e.Type != "handoff", When: e.When})
	}
	settings := strategies.Settings{Rounds: spec.Rounds, MaxStalls: spec.MaxStalls, PassLast: spec.Pass == "last"}
	team.Revision = revisionOf(spec.Strategy, settings, &team)
	if err := strategies.Apply(spec.Strategy, settings, &team); err != nil {
		return nil, "strategy", err
	}
	if parts, ok := s.Parts.(Predicting); ok {
		team.Predictor = parts.Predictor(&team)
	}
	return agents.NewTeam(team), "", nil
}

func interactionOf(spec configs.Interaction) agents.Interaction {
	mode := agents.Interaction{
		UserInput: spec.Mode != "autonomous", PauseBetweenTurns: spec.Mode == "collaborative",
		InputTimeout: spec.InputTimeout, MaxSelfAnswers: spec.MaxAutonomousResponses,
	}
	if spec.UserInput != nil {
		mode.UserInput = *spec.UserInput
	}
	if spec.PauseBetweenTurns != nil {
		mode.PauseBetweenTurns = *spec.PauseBetweenTurns
	}
	mode.ApprovePlans = spec.Mode != "autonomous" && mode.UserInput && !spec.AutoApprovePlans
	return mode
}

// revisionOf covers what decides the paths of a run's steps and nothing else, so that a paused run outlives an edit of words or limits.
func revisionOf(strategy string, settings strategies.Settings, team *agents.Team) string {
	mode := team.Interaction
	shape := []any{strategy, settings, team.Default, team.Helpers, mode.UserInput, mode.PauseBetweenTurns, mode.ApprovePlans}
	for _, member := range team.Members {
		shape = append(shape, member.ID, member.Briefed)
		if member.Team != nil {
			shape = append(shape, member.Team.Revision)
		}
	}
	for _, edge := range team.Edges {
		edge.When = ""
		shape = append(shape, edge)
	}
	return digest(shape...)
}

func digest(values ...any) string {
	sum := sha256.Sum256(encode(values))
	return hex.EncodeToString(sum[:12])
}

// encode is for values that are plain data, which always encode.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
