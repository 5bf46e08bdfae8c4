package evals

import (
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
)

// pageLines is how much of a transcript is read to find a turn and its history.
const pageLines = 300

// moment is a real turn, as the team was given it.
type moment struct {
	agents.Turn
	run *conversation.Run // what the team made of it; nil if it has not answered
}

// message is the customer's line that the turn ends with.
func (m moment) message() conversation.Line { return m.Lines[len(m.Lines)-1] }

// momentAt is the turn that ends with the customer's last line up to an entry of a transcript, if there is such a line.
func momentAt(t router.Transcript, entry int, team *agents.Team) (m moment, ok bool) {
	fromCustomer := func(e router.Entry) bool { return e.Role == conversation.Customer && !e.Hidden }
	for entry >= 0 && !fromCustomer(t.Entries[entry]) {
		entry--
	}
	if entry < 0 {
		return m, false
	}
	asked := t.Entries[entry]
	var from int64
	if asked.Seq >= t.Remembered { // of an earlier window, neither the start nor the summary is kept
		from, m.Summary = t.Remembered, t.Memory
	}
	for _, e := range t.Entries[:entry] {
		if e.Seq >= from && !e.Hidden && e.Role != conversation.Note {
			m.Lines = append(m.Lines, e.Line)
		}
	}
	m.Lines = append(agents.Trim(m.Lines, team.Limits.WindowChars), asked.Line)
	m.Customer, m.Language = t.Customer(), t.Contact.Language

	for _, line := range m.Lines {
		if line.Role == conversation.Agent {
			m.Handling = line.Agent
		}
	}
	if next := slices.IndexFunc(t.Entries[entry:], func(e router.Entry) bool { return e.Run != nil }); next >= 0 {
		run := t.Entries[entry+next].Run
		// Whoever was asked first had the session, also after a reassignment or a long silence.
		if first := slices.IndexFunc(run.Steps, func(s conversation.Step) bool { return s.Kind == conversation.ModelCall }); first >= 0 {
			m.Handling = run.Steps[first].Agent
		}
		if run.Status == conversation.Completed {
			m.run = run
		}
	}
	return m, true
}

// toolsOf names the tools that a run's last draft called, each once.
func toolsOf(run conversation.Run) (tools []string) {
	root := ""
	for _, step := range run.Steps {
		if step.Kind == conversation.Restart {
			root, tools = strings.TrimSuffix(step.Path, "restart"), nil
		} else if step.Kind == conversation.ToolCall && strings.HasPrefix(step.Path, root) && !slices.Contains(tools, step.Subject) {
			tools = append(tools, step.Subject)
		}
	}
	return tools
}
