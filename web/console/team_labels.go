package console

import "switchboard/teams"

const folderHint = "Such as sales, or sales/north."

// agentSettings is an agent's form. Its first group is always open.
func agentSettings(choices teams.Choices) []settingGroup {
	return []settingGroup{
		{"", []setting{
			{Key: "name", Label: "Name"},
			{Key: "model", Label: "Model"},
			{Key: "purpose", Label: "Purpose", Hint: "Its teammates read this to know when to pass it work."},
			{Key: "instructions", Label: "Instructions", Control: "prose"},
			{Key: "tools", Label: "Tools", Options: choices.Tools},
			{Key: "knowledge", Label: "Knowledge", Options: choices.Knowledge},
		}},
		{"In a team", []setting{
			{Key: "context", Label: "What it sees", Hint: "With summary, only a teammate’s brief, and never the customer’s words."},
			{Key: "role", Label: "Role in a discussion"},
			{Key: "examples", Label: "Messages that it should answer", Control: "lines", Hint: "One a line."},
			{Key: "approval", Label: "Its tools need approval", Blank: "as the tool says"},
			{Key: "folder", Label: "Folder", Hint: folderHint},
		}},
		{"Model and limits", []setting{
			{Key: "fallback_model", Label: "Fallback model"},
			{Key: "temperature", Label: "Temperature"},
			{Key: "reasoning_effort", Label: "Reasoning effort"},
			{Key: "max_output_tokens", Label: "Tokens in one answer"},
			{Key: "max_tokens", Label: "Tokens for one message"},
			{Key: "vision", Label: "Its models can see photos"},
		}},
	}
}

// teamSettings is a team's form. Its first group stands beside the canvas.
func teamSettings(choices teams.Choices) []settingGroup {
	return []settingGroup{
		{"", []setting{
			{Key: "strategy", Label: "Strategy"},
			{Key: "rounds", Label: "Rounds", Hint: "If empty, as many as suit the strategy.", For: "group_chat selector magentic actor_critic debate"},
			{Key: "pass", Label: "Earlier outputs to pass on", For: "sequential"},
			{Key: "max_stalls", Label: "Stalls before a new plan", For: "magentic"},
			{Key: "parallel", Label: "Members working at once", Hint: "If empty, 3 under a coordinator, and else as many as the gateway allows.", For: "coordinator concurrent broadcast planner swarm"},
		}},
		{"About the team", []setting{
			{Key: "name", Label: "Name"},
			{Key: "folder", Label: "Folder", Hint: folderHint},
			{Key: "purpose", Label: "Purpose"},
			{Key: "instructions", Label: "Instructions for every member", Control: "prose"},
			{Key: "knowledge", Label: "Knowledge for every member", Options: choices.Knowledge},
			{Key: "language", Label: "Language"},
			{Key: "timezone", Label: "Time zone"},
		}},
		{"Limits", []setting{
			{Key: "limits.max_hops", Label: "Handoffs for one message"},
			{Key: "limits.max_tasks", Label: "Tasks for one message"},
			{Key: "limits.max_iterations", Label: "Model calls for one message"},
			{Key: "limits.max_tokens", Label: "Tokens for one message"},
			{Key: "limits.max_spend", Label: "Spend for one message"},
			{Key: "limits.timeout", Label: "Time for one message", Hint: "Such as 90s or 2m."},
			{Key: "limits.daily_tokens", Label: "Tokens a day"},
			{Key: "limits.daily_spend", Label: "Spend a day"},
			{Key: "limits.turns_per_minute", Label: "Turns a minute for one customer"},
		}},
		{"People and approvals", []setting{
			{Key: "interaction", Label: "Involving the customer"},
			{Key: "approve_from", Label: "Tools need approval from the risk"},
			{Key: "takeover_timeout", Label: "A takeover ends after silence of"},
			{Key: "idle_reset", Label: "Back to the lead after silence of", Hint: "Such as 24h. Never, if empty."},
			{Key: "helpers", Label: "Agents may start helpers"},
			{Key: "predict", Label: "Guess handoffs, to answer sooner"},
		}},
		{"Asking for a person", []setting{
			{Key: "escalation", Label: "Customers can ask for a person", Control: "switch"},
			{Key: "escalation.channel", Label: "Alert staff on the channel", Control: "select", Options: choices.Channels, Blank: "none"},
			{Key: "escalation.chat", Label: "In the chat", Control: "text", Hint: "Its ID, such as that of the staff’s Telegram group."},
			{Key: "escalation.webhook", Label: "Alert staff by the webhook", Control: "select", Options: choices.Webhooks, Blank: "none"},
			{Key: "escalation.hours", Label: "Staff are in", Control: "lines", Each: []string{"mon-fri", "sat", "sun"}, Hint: "Such as 9:00-13:00, one a line."},
		}},
		{"Automatic messages", []setting{
			{Key: "messages.intro", Label: "To a new customer", Control: "message"},
			{Key: "messages.fallback", Label: "When the model fails", Control: "message"},
			{Key: "messages.guardrail", Label: "When a limit stops the answer", Control: "message"},
			{Key: "messages.closed", Label: "When the team is switched off", Control: "message"},
		}},
	}
}
