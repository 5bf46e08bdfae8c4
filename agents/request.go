package agents

import "slices"

// request is the agent's prompt as it stands.
func (v *visit) request() Request {
	r := Request{Messages: v.messages}
	if !v.noTools {
		r.Tools, r.MustCall = v.tools(), v.decision != nil
	}
	if r.System = v.identity + v.rule() + v.team.today(); v.final && v.decision == nil {
		r.Preview = v.preview
	}
	return r
}

// rule is what the system message says of the agent's duty.
func (v *visit) rule() string {
	switch {
	case v.decision != nil && v.decision.Name == "":
		return classifyRule
	case len(v.links) > 0 && !v.noTools:
		return transferRule
	case !v.final:
		return ""
	case !v.noTools && slices.ContainsFunc(v.actions, func(a Action) bool { return a.origin == delegation }):
		return delegateRule
	}
	return aloneRule
}

func (v *visit) tools() []Tool {
	tools := make([]Tool, 0, len(v.actions)+len(v.links))
	if v.decision != nil && v.decision.Name != "" {
		return append(tools, v.decision.Tool)
	}
	for _, action := range v.actions {
		tools = append(tools, action.Tool)
	}
	for _, link := range v.links {
		tools = append(tools, link.Tool)
	}
	return tools
}
