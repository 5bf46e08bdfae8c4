package agents

import (
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
)

const (
	answerRule   = "Answer in the customer's language."
	transferRule = " If a teammate fits the latest message better, call their transfer tool and write nothing."
	aloneRule    = " Answer this message yourself, as well as you can."
)

func (t *Team) brief(a *Agent, transfers bool) string {
	role := "You are " + a.Name + "."
	if a.Purpose != "" {
		role = "You are " + a.Name + ", and you handle: " + strings.TrimRight(a.Purpose, ". \n") + "."
	}
	rules := answerRule + aloneRule
	if transfers {
		rules = answerRule + transferRule
	}
	sections := []string{strings.TrimSpace(t.Instructions), strings.TrimSpace(a.Instructions), role + " " + rules}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
}

// today ends the system message. It holds no clock, so that providers can cache the prompt all day.
func (t *Team) today() string {
	return "\nToday is " + time.Now().In(t.Location).Format("Monday, 2 January 2006") + " (" + t.Location.String() + ")."
}

// dialogue turns lines into messages that alternate, starting with the user's, as the strictest servers demand.
func dialogue(lines []conversation.Line) []Message {
	messages := make([]Message, 0, len(lines))
	for i := 0; i < len(lines); {
		role, first := roleOf(lines[i]), i
		for i++; i < len(lines) && roleOf(lines[i]) == role; {
			i++
		}
		if first == 0 && role != User {
			messages = append(messages, Message{Role: User, Text: "(The conversation so far follows.)"})
		}
		messages = append(messages, Message{Role: role, Text: joined(lines[first:i])})
	}
	return messages
}

func roleOf(line conversation.Line) Role {
	if line.Role == conversation.Customer {
		return User
	}
	return Assistant
}

func joined(lines []conversation.Line) string {
	if len(lines) == 1 {
		return lines[0].Text
	}
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = line.Text
	}
	return strings.Join(all, "\n")
}
