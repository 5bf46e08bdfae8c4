package configs

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed examples/*/switchboard.yaml examples/shop/cases.yaml examples/shop/knowledge
var examples embed.FS

// Template is an example to start from: the shop, or a small team for one strategy.
type Template struct {
	Name        string `json:"name"` // a strategy's, or shop
	Description string `json:"description"`
}

var templates = []Template{
	{"shop", "A bike shop with three specialists, their knowledge and an invoice tool"},
	{"handoff", "A help desk whose agents hand over and delegate along edges"},
	{"router", "A receptionist that only picks who answers"},
	{"coordinator", "A trip planner that asks specialists at once and merges their answers"},
	{"sequential", "A draft that is written, shortened and then proofread"},
	{"concurrent", "One text translated into two languages side by side"},
	{"broadcast", "A contract clause that two reviewers read, and a lead sums up"},
	{"group_chat", "A round-table brainstorm for a product's name"},
	{"selector", "An incident call in which the best-placed expert speaks next"},
	{"planner", "An event split into subtasks with owners and dependencies"},
	{"magentic", "An open question worked on step by step, with replanning"},
	{"actor_critic", "A writer who revises until a critic accepts"},
	{"debate", "Two sides that argue a decision, and a judge who rules"},
	{"swarm", "A launch checklist whose tasks the members take for themselves"},
}

// Templates lists the examples, the shop first.
func Templates() []Template { return slices.Clone(templates) }

// TemplateNamed finds one of Templates.
func TemplateNamed(name string) (Template, bool) {
	if i := slices.IndexFunc(templates, func(t Template) bool { return t.Name == name }); i >= 0 {
		return templates[i], true
	}
	return Template{}, false
}

// Example is a bike shop to start from: switchboard.yaml, the knowledge/ folder that it names, and cases.yaml.
func Example() fs.FS { return templates[0].Files() }

// Files is switchboard.yaml, and any files that it names.
func (t Template) Files() fs.FS {
	files, _ := fs.Sub(examples, "examples/"+t.Name) // fails only on a malformed path
	return files
}

// Definitions is the template's team under an ID, and its agents under "<id>-<agent>" on one model.
// They have no knowledge or tools, since those come from the file alone.
func (t Template) Definitions(id string, model ModelRef) map[string]Definition {
	text, _ := fs.ReadFile(t.Files(), "switchboard.yaml") // it is embedded, and a test loads it
	root := parse(string(text), &report{})
	agents, team := root.child("agents"), root.child("teams").children[0]
	team.key = id
	delete(team.byKey, "transcription_model")
	names := append(slices.Clone(team.child("members").children), team.child("default_agent"))
	for _, edge := range team.child("edges").children {
		names = append(names, edge.child("from"), edge.child("to"))
	}
	for _, name := range names {
		name.text = id + "-" + name.text
	}
	for _, agent := range agents.children {
		agent.key = id + "-" + agent.key
		agent.child("model").text = strings.TrimSpace(string(model))
		delete(agent.byKey, "knowledge")
		delete(agent.byKey, "tools")
	}
	definitions := (&Config{source: source{root: root}}).Definitions()
	for id, d := range definitions {
		d.Expanding = nil // the ID and the model are the caller's words
		definitions[id] = d
	}
	return definitions
}
