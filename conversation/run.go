package conversation

import "time"

// Status is how a run ended.
type Status string

// The ends of a run.
const (
	Completed Status = "COMPLETED" // an agent answered
	Limited   Status = "LIMITED"   // a limit stopped the turn
	Failed    Status = "FAILED"    // the model failed for good
	Cancelled Status = "CANCELLED" // the draft was dropped
)

// Run is the record of one turn: the trace that operators read.
type Run struct {
	Status  Status        `json:"status"`
	Agent   string        `json:"agent"`             // the agent that had the message last
	Problem string        `json:"problem,omitempty"` // why it did not complete
	Took    time.Duration `json:"took_ns"`
	Usage   Usage         `json:"usage"`
	Steps   []Step        `json:"steps"`
}

// StepKind says what a step was.
type StepKind string

// The kinds of step.
const (
	ModelCall StepKind = "model"     // Subject is the model
	Handoff   StepKind = "handoff"   // Subject is the agent that took over, Detail the model's reason
	Retrieval StepKind = "retrieval" // Subject lists the sources
	Refusal   StepKind = "refusal"   // Subject is what was not allowed, Detail why
	Restart   StepKind = "restart"   // the customer wrote again, so the draft was dropped
)

// Step is one entry of a run's journal.
type Step struct {
	Path    string        `json:"path"` // its place in the run, such as 1/admin/2: draft, agent, step
	Kind    StepKind      `json:"kind"`
	Agent   string        `json:"agent,omitempty"`
	Subject string        `json:"subject,omitempty"`
	Detail  string        `json:"detail,omitempty"`
	Error   string        `json:"error,omitempty"`
	Took    time.Duration `json:"took_ns,omitempty"`
	Usage   Usage         `json:"usage,omitzero"`
}

// Usage counts tokens.
type Usage struct {
	Input  int64   `json:"input"`
	Output int64   `json:"output"`
	Cached int64   `json:"cached,omitempty"` // the share of Input that the provider had cached
	Cost   float64 `json:"cost,omitempty"`   // in the currency of the provider's prices, where it has any
}
