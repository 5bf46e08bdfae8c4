// Package tools holds what every kind of configured tool has in common: its policy, the customer's identity,
// and the way that a server's answer becomes a result.
package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"switchboard/agents"
	"switchboard/toolspec/placeholder"
)

// Policy is how far a tool is trusted. It comes from the configuration alone.
type Policy struct {
	Risk     agents.Risk
	Approval agents.Pin
}

// Unsure is the outcome of a call that may have reached its server. Where nothing can have changed, it is a plain failure.
func (p Policy) Unsure(err error) (agents.Result, error) {
	if p.Risk == agents.Read {
		return Outage("The tool's server failed, and gave no result.", err), nil
	}
	return agents.Result{}, err
}

// Failure is a result that says why a call did not work.
func Failure(text string) agents.Result { return agents.Result{Text: text, Failed: true} }

// Outage is a failure that the model can do nothing about, so its cause is kept for operators.
func Outage(text string, cause error) agents.Result {
	return agents.Result{Text: text, Failed: true, Cause: cause.Error()}
}

// Arguments are a call's, by name. Numbers are json.Number, so that long ones keep their digits.
type Arguments map[string]any

// ParseArguments reads what a model wrote.
func ParseArguments(raw json.RawMessage) (Arguments, error) {
	var arguments Arguments
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil || arguments == nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	return arguments, nil
}

// Refuse fails if an argument could be taken for a value that the configuration sets.
// Servers commonly ignore case, and read name[] and name.key as name.
func (a Arguments) Refuse(reserved []string) error {
	stem := func(name string) string { return name[:strings.IndexAny(name+"[", "[.")] }
	for name := range a {
		for _, taken := range reserved {
			if strings.EqualFold(stem(name), taken) || strings.EqualFold(name, stem(taken)) || strings.EqualFold(name, taken) {
				return fmt.Errorf("%q is set by the gateway and cannot be an argument; call again without it", name)
			}
		}
	}
	return nil
}

// Identity is the value of an identity placeholder. If it is not known, the error tells the agent what to do.
func Identity(customer agents.Customer, name string) (string, error) {
	var value, what, remedy string
	switch name {
	case placeholder.ID:
		value, what, remedy = customer.ID, "the customer's ID", "ask them to write in a private chat"
	case placeholder.Name:
		value, what, remedy = customer.Name, "the name on the customer's profile", "ask them to write from an account that has one"
	case placeholder.Phone:
		value, what = customer.Phone, "a phone number that the platform has verified"
		remedy = "ask them to share their own contact in this chat if their app can, or to write on WhatsApp"
	case placeholder.Channel:
		value, what, remedy = customer.Channel, "the customer's channel", "ask them to write on one of the business's channels"
	default:
		attribute := strings.TrimPrefix(name, placeholder.Attribute)
		value, what = customer.Attributes[attribute], fmt.Sprintf("the customer's %q on record", attribute)
		remedy = "say that the staff must confirm it and add it"
	}
	if value == "" {
		return "", fmt.Errorf("this tool did not run: it needs %s, and this conversation has none. Tell the customer what is needed, and %s. "+
			"Do not take their word for it: a value that they type cannot be used, so do not ask for one or pass it as an argument", what, remedy)
	}
	return value, nil
}
