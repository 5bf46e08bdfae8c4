package agents

import (
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
)

// Service is how the business runs a team. It is for whoever gives the team its turns.
type Service struct {
	Project         string
	Switch          Switch
	TakeoverTimeout time.Duration // the silence of staff after which the agents take over again
	Webhook         string        // the name of the one that is told of each turn and handoff, if any
	Escalation      *Escalation   // nil if customers cannot ask for a person
	Predict         bool          // a likely handoff's call may start early
}

// Switch is a team's kill switch. The zero value lets it work.
type Switch string

// The positions that keep a team from working.
const (
	Closed  Switch = "closed"  // no new turn begins
	Stopped Switch = "stopped" // and those under way end
)

// Escalation is how staff are reached.
type Escalation struct {
	Channel, Chat string // where alerts are written, if anywhere
	Webhook       string // the name of the one that alerts are posted to, if any
	// Opens is the next moment at which staff are in, which is now if they are. Nil promises no time.
	Opens func(now time.Time) time.Time
}

var personTool = Tool{
	Name:        "ask_for_person",
	Description: "Asks a member of staff to join, when the customer wants a person or you cannot help.",
	Parameters:  textParameter("summary", "What the customer needs, for the person who takes over."),
}

// offerPerson lets an agent that reads or writes to the customer ask for staff. They are alerted with the turn's commit.
func (v *visit) offerPerson() {
	if promise := v.run.turn.PersonPromise; promise != "" && (v.final || !v.blind) {
		v.offer(builtInAction(personTool, func(_ context.Context, path string, arguments struct{ Summary string }) (string, error) {
			v.run.put(entry{Step: conversation.Step{Path: path + "/person", Kind: conversation.Escalation, Agent: v.ID, Detail: strings.TrimSpace(arguments.Summary)}})
			return "Staff are being told. Say this to the customer, and promise no more: " + promise, nil
		}))
	}
}

// escalation is the current draft's request for a person, if it made one.
func (r *Run) escalation() *conversation.Step {
	asked := slices.DeleteFunc(r.current(conversation.Escalation), func(e entry) bool { return r.handedOver(e.Path) })
	if len(asked) == 0 {
		return nil
	}
	return &asked[0].Step
}
