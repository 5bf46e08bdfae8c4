package agents

import (
	"context"
	"strings"

	"switchboard/conversation"
)

var helperTool = Tool{
	Name:        "ask_helper",
	Description: "Gives a focused task to a short-lived copy of yourself, and returns its result.",
	Parameters:  taskParameter,
}

// offerTeamwork adds the tools that come with the agent's place in its team.
func (v *visit) offerTeamwork() {
	if v.offerPerson(); !v.final {
		v.offer(v.questionTool())
	}
	if v.Solo {
		return
	}
	for _, l := range v.delegations {
		v.offer(v.delegator(l.Tool, l.to, false))
	}
	if v.team.Helpers {
		v.offer(v.delegator(helperTool, v.seat, true))
	}
	if v.Toolkit != nil {
		v.offer(v.Toolkit(v.Agent)...)
	}
}

func (v *visit) delegator(tool Tool, to *seat, helper bool) Action {
	action := builtInAction(tool, func(ctx context.Context, path string, arguments struct{ Task string }) (string, error) {
		if strings.TrimSpace(arguments.Task) == "" {
			return "The task is missing.", nil
		}
		task, refusal := v.Tasks().add(path, arguments.Task, to.ID)
		if refusal != "" {
			return refusal, nil
		}
		output, err := v.Tasks().do(ctx, task, to, "", helper)
		return output.Text, err
	})
	action.origin = delegation
	return action
}

// MailTool lets a member write to the lead while it works. The lead reads it before its next model call.
func (s *Stage) MailTool(from *Agent) Action {
	tool := Tool{Name: "tell_lead", Description: "Sends your lead a note. You go on working.", Parameters: textParameter("note", "What the lead should know.")}
	return builtInAction(tool, func(_ context.Context, path string, arguments struct{ Note string }) (string, error) {
		s.run.put(entry{Step: conversation.Step{Path: path + "/mail", Kind: conversation.Mail, Agent: from.ID, Subject: s.team.Default, Detail: arguments.Note}})
		return "Sent.", nil
	})
}
