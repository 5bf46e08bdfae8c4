package conversation

import (
	"encoding/json"
	"time"
)

// Status is how far a run has got.
type Status string

// The states of a run.
const (
	Completed Status = "COMPLETED" // an agent answered
	Running   Status = "RUNNING"
	Waiting   Status = "WAITING"   // for the customer's answer to a question
	Limited   Status = "LIMITED"   // a limit stopped the turn
	Failed    Status = "FAILED"    // the model failed for good
	Cancelled Status = "CANCELLED" // it was stopped
)

// Run is the record of one turn: the trace that operators read.
type Run struct {
	Status  Status        `json:"status"`
	Team    string        `json:"team"`
	Began   time.Time     `json:"began"`
	Agent   string        `json:"agent"`             // the agent that had the message last
	Problem string        `json:"problem,omitempty"` // why it did not complete
	Took    time.Duration `json:"took_ns"`
	Usage   Usage         `json:"usage"`
	Steps   []Step        `json:"steps"`
	Resumes int64         `json:"resumes,omitempty"` // the Item of the line that it had paused on
}

// StepKind says what a step was.
type StepKind string

// The kinds of step.
const (
	ModelCall  StepKind = "model"      // Subject is the model
	Handoff    StepKind = "handoff"    // Subject is the agent that took over, Detail the model's reason
	Retrieval  StepKind = "retrieval"  // Subject lists the sources
	Refusal    StepKind = "refusal"    // Subject is what was not allowed, Detail why
	ToolCall   StepKind = "tool"       // Subject is the tool
	Member     StepKind = "member"     // Agent was given Input, and gave Output
	Question   StepKind = "question"   // Input was put to the customer, and Output is their answer
	Mail       StepKind = "mail"       // Agent, or else an operator, wrote Detail to Subject, or else to all
	Task       StepKind = "task"       // the task Subject, which is Input, is now in the state Detail with Agent
	Escalation StepKind = "escalation" // Agent asked for a person, with Detail as the summary
	Guess      StepKind = "guess"      // Subject's call was started ahead of a handoff; if the Outcome is Done it was used, and saved Took
	Remark     StepKind = "remark"     // Detail is something that operators should know of the run
	Restart    StepKind = "restart"    // the customer wrote again, so the draft was dropped
)

// Step is one entry of a run's journal.
type Step struct {
	Path    string        `json:"path"`  // its place in the run, such as 1/admin/2: the first draft, and that agent's second call
	At      time.Duration `json:"at_ns"` // when it ended, from the start of the run
	Kind    StepKind      `json:"kind"`
	Agent   string        `json:"agent,omitempty"`
	Subject string        `json:"subject,omitempty"`
	Detail  string        `json:"detail,omitempty"`
	Error   string        `json:"error,omitempty"`
	Took    time.Duration `json:"took_ns,omitempty"`
	Usage   Usage         `json:"usage,omitzero"`

	Input    string  `json:"input,omitempty"`
	Output   string  `json:"output,omitempty"`
	Outcome  Outcome `json:"outcome,omitempty"`
	Effect   bool    `json:"side_effect,omitempty"`
	Files    []File  `json:"files,omitempty"`
	Approval string  `json:"approval,omitempty"` // the ID of the one that it opened
	Stage    string  `json:"stage,omitempty"`    // the path of the team whose list a task is on

	// Replay is what resuming needs of a model call. It is in a stored journal, and not in a finished run.
	Replay json.RawMessage `json:"replay,omitempty"`
}

// Outcome is what became of a tool call.
type Outcome string

// The outcomes of a tool call.
const (
	Done     Outcome = "done"
	NotDone  Outcome = "failed"
	Unknown  Outcome = "unknown" // it began, and may have taken effect
	Awaiting Outcome = "awaiting approval"
)

// Journal is a run that is under way. Resuming it replays the steps, so that none is taken twice.
type Journal struct {
	Key       string        `json:"key"`      // random; the start of its calls' idempotency keys
	Revision  string        `json:"revision"` // of the team that it began on
	Draft     int           `json:"draft"`
	Took      time.Duration `json:"took_ns"`             // so far, less any wait for a person
	Committed int           `json:"committed,omitempty"` // how many of the steps came before the last pause
	Question  string        `json:"question,omitempty"`  // the path of the step that waits for the customer
	Handler   string        `json:"handler"`
	Steps     []Step        `json:"steps"`
}

// Approval is a tool call that waits for an operator.
type Approval struct {
	ID        string    `json:"id"`
	Agent     string    `json:"agent"`
	Tool      string    `json:"tool"`
	Arguments string    `json:"arguments"` // JSON
	Reason    string    `json:"reason"`    // why it needs approval
	At        time.Time `json:"at"`
}

// Usage counts tokens.
type Usage struct {
	Input  int64   `json:"input"`
	Output int64   `json:"output"`
	Cached int64   `json:"cached,omitempty"` // the share of Input that the provider had cached
	Cost   float64 `json:"cost,omitempty"`   // in the currency of the provider's prices, where it has any
}
