package api

import (
	"context"
	"time"

	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/access"
)

// Run is what came of a message. A run-only key may be a program that customers use, so it is told no cause of a failure.
type Run struct {
	RunID     string              `json:"runId"`
	SessionID string              `json:"sessionId"`
	Status    conversation.Status `json:"status" enum:"RUNNING,WAITING,COMPLETED,LIMITED,FAILED,CANCELLED"`
	Content   string              `json:"content" doc:"The answer, the question that it waits on, or the team's text for a run that gave none"`
	Agent     string              `json:"agent" doc:"The ID of the agent that had the message last"`
	Tools     []ToolUse           `json:"tools" nullable:"false" doc:"Its tool calls and delegations"`
	Files     []conversation.File `json:"files,omitempty"`
	Usage     conversation.Usage  `json:"usage"`
	Problem   string              `json:"problem,omitempty" doc:"Why it did not complete; for operators and admins only"`
}

// ToolUse is one call of a tool.
type ToolUse struct {
	Name    string               `json:"name"`
	Input   string               `json:"input" doc:"The arguments as the model wrote them, normally JSON"`
	Output  string               `json:"output"`
	Outcome conversation.Outcome `json:"outcome" enum:"done,failed,unknown,awaiting approval"`
}

// RunMessage is a line of a session, as the program that has it may see it.
type RunMessage struct {
	Seq     int64               `json:"seq"`
	At      time.Time           `json:"at"`
	Role    conversation.Role   `json:"role" enum:"customer,agent,gateway,operator"`
	Content string              `json:"content"`
	Agent   string              `json:"agent,omitempty"`
	Files   []conversation.File `json:"files,omitempty"`
	RunID   string              `json:"runId,omitempty"`
}

// RunMessageList is a page of a session, oldest first.
type RunMessageList struct {
	Messages []RunMessage `json:"messages" nullable:"false"`
	Earlier  int64        `json:"earlier" doc:"Pass it as before for the messages before these; 0 if there are none"`
}

// seesCauses reports whether the caller may read the errors of providers, tools and the store.
func seesCauses(ctx context.Context) bool { return access.From(ctx).May(access.Operator) }

func runOf(ctx context.Context, session string, o router.Outcome) Run {
	run := Run{RunID: o.ID, SessionID: session, Status: o.Run.Status, Content: o.Text, Agent: o.Run.Agent, Tools: []ToolUse{}, Files: o.Files, Usage: o.Run.Usage}
	if seesCauses(ctx) {
		run.Problem = o.Run.Problem
	}
	for _, step := range o.Run.Steps {
		if step.Kind == conversation.ToolCall {
			step, _ = stepFor(ctx, step)
			run.Tools = append(run.Tools, ToolUse{Name: step.Subject, Input: step.Input, Output: step.Output, Outcome: step.Outcome})
		}
	}
	return run
}

// stepFor is as much of a step as the caller may see. It names what is shown, so that a new kind or field is not.
func stepFor(ctx context.Context, step conversation.Step) (_ conversation.Step, shown bool) {
	if seesCauses(ctx) {
		return step, true
	}
	plain := conversation.Step{Path: step.Path, At: step.At, Kind: step.Kind, Agent: step.Agent, Subject: step.Subject, Outcome: step.Outcome}
	if step.Kind == conversation.ToolCall {
		if plain.Input = step.Input; step.Outcome == conversation.Done {
			plain.Output = step.Output
		}
	}
	return plain, step.Kind == conversation.ToolCall || step.Kind == conversation.Handoff || step.Kind == conversation.Member
}
