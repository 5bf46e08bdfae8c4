package configs

import (
	"time"

	"switchboard/texts"
)

// Team is agents that share a conversation.
type Team struct {
	Name         string      `yaml:"name"`    // default: its ID
	Purpose      string      `yaml:"purpose"` // what its teammates are told, where it is a member
	Strategy     string      `yaml:"strategy" default:"handoff" oneof:"handoff router coordinator sequential concurrent broadcast group_chat selector planner magentic actor_critic debate swarm"`
	Members      []string    `yaml:"members" required:"list the IDs of the agents in this team"`
	DefaultAgent string      `yaml:"default_agent"` // default: the first member
	Edges        []Edge      `yaml:"edges"`
	Rounds       int         `yaml:"rounds" min:"1" max:"100"` // 0: the strategy's own default
	Pass         string      `yaml:"pass" default:"all" oneof:"all last"`
	MaxStalls    int         `yaml:"max_stalls" default:"3" min:"1" max:"100"`
	Parallel     int         `yaml:"parallel" min:"1" max:"50"` // 0: as Config.Slots says
	Helpers      bool        `yaml:"helpers"`
	Predict      bool        `yaml:"predict" default:"true"` // start a likely handoff's call early
	Interaction  Interaction `yaml:",inline"`

	Instructions       string                           `yaml:"instructions"`           // shared by the members
	Timezone           string                           `yaml:"timezone" default:"UTC"` // an IANA name
	Language           texts.Language                   `yaml:"language" default:"en" format:"language"`
	IdleReset          time.Duration                    `yaml:"idle_reset" min:"0s" max:"8760h"`                    // off unless set
	TakeoverTimeout    time.Duration                    `yaml:"takeover_timeout" default:"2h" min:"1s" max:"8760h"` // of staff silence
	Knowledge          []string                         `yaml:"knowledge"`                                          // shared by the members
	TranscriptionModel ModelRef                         `yaml:"transcription_model" format:"model"`
	Approval           string                           `yaml:"approval" oneof:"always never"`
	ApproveFrom        string                           `yaml:"approve_from" default:"critical" oneof:"read write critical"`
	Limits             Limits                           `yaml:"limits"`
	Messages           map[texts.Key]texts.Translations `yaml:"messages"`   // a bare text stands for texts.Every
	Webhook            string                           `yaml:"webhook"`    // the one that is told of each turn and handoff
	Escalation         *Escalation                      `yaml:"escalation"` // nil if customers cannot ask for a person
	Filing             `yaml:",inline"`
}

func (t Team) lead() string {
	if t.DefaultAgent == "" && len(t.Members) > 0 {
		return t.Members[0]
	}
	return t.DefaultAgent
}

const coordinatorSlots = 3

// Slots is how many of a team's members work at once.
func (c *Config) Slots(team Team) int {
	switch {
	case team.Parallel > 0:
		return team.Parallel
	case team.Strategy == "coordinator":
		return min(coordinatorSlots, c.MaxParallel)
	}
	return c.MaxParallel
}

// Edge lets one member pass work to another.
type Edge struct {
	From string `yaml:"from" required:"name the member that passes the work on"`
	To   string `yaml:"to" required:"name the member that gets the work"`
	Type string `yaml:"type" default:"auto" oneof:"auto handoff delegate"`
	When string `yaml:"when"` // default: the target's purpose
}

// Interaction is how much a team involves the customer while it works.
type Interaction struct {
	Mode                   string        `yaml:"interaction" default:"supervised" oneof:"supervised autonomous collaborative"`
	PauseBetweenTurns      *bool         `yaml:"pause_between_turns"` // nil: by the mode
	UserInput              *bool         `yaml:"user_input"`          // likewise
	AutoApprovePlans       bool          `yaml:"auto_approve_plans"`
	InputTimeout           time.Duration `yaml:"input_timeout" default:"10m" min:"1ms" max:"8760h"`
	MaxAutonomousResponses int           `yaml:"max_autonomous_responses" default:"5" min:"0" max:"100"`
}

// Escalation is how staff are reached. With none of its keys, a request for a person shows only in the console.
type Escalation struct {
	Channel string `yaml:"channel"`
	Chat    string `yaml:"chat"`
	Webhook string `yaml:"webhook"`
	Hours   Hours  `yaml:"hours"`
}

// Limits bound a turn, a session and a day.
type Limits struct {
	MaxHops         int           `yaml:"max_hops" default:"3" min:"0" max:"100"`
	MaxTasks        int           `yaml:"max_tasks" default:"6" min:"0" max:"50"`
	MaxIterations   int           `yaml:"max_iterations" default:"25" min:"1" max:"1000"`
	MaxTokens       int64         `yaml:"max_tokens" default:"200000" min:"1" max:"1000000000"`
	MaxSpend        float64       `yaml:"max_spend" min:"0.000001" max:"1000000000"` // none unless set
	Timeout         time.Duration `yaml:"timeout" default:"2m" min:"1ms" max:"24h"`
	TurnsPerMinute  int           `yaml:"turns_per_minute" default:"30" min:"1" max:"1000000000"`
	DailyTokens     int64         `yaml:"daily_tokens" default:"50000000" min:"1" max:"1000000000000"`
	DailySpend      float64       `yaml:"daily_spend" min:"0.000001" max:"1000000000"`            // none unless set
	WindowChars     int           `yaml:"window_chars" default:"24000" min:"1000" max:"10000000"` // of history in a prompt
	ToolResultChars int           `yaml:"tool_result_max_chars" default:"8000" min:"500" max:"1000000"`
}
