package api

import (
	"time"

	"switchboard/conversation"
	"switchboard/router"
)

// State says who has a session.
type State string

// Bot is the state of a session that agents answer.
const Bot State = "bot"

// Session is one customer's conversation on one channel.
type Session struct {
	ID           string    `json:"id"`
	Channel      string    `json:"channel" doc:"The channel's name in the configuration"`
	ChatID       string    `json:"chat_id" doc:"The platform's ID for the chat"`
	Name         string    `json:"name,omitempty"`
	Username     string    `json:"username,omitempty"`
	Language     string    `json:"language,omitempty"`
	Team         string    `json:"team,omitempty" doc:"Absent if the channel is no longer configured"`
	Handling     string    `json:"handling" doc:"The ID of the agent that answers the next message"`
	HandlingName string    `json:"handling_name"`
	State        State     `json:"state" enum:"bot"`
	LastMessage  time.Time `json:"last_message" doc:"When the customer last wrote"`
	Waiting      int       `json:"waiting" doc:"How many messages are not yet answered"`
	Problem      string    `json:"problem,omitempty" doc:"What is wrong with the latest turn or reply"`
}

// SessionList is a page of sessions, latest message first.
type SessionList struct {
	Sessions []Session `json:"sessions" nullable:"false"`
	Next     string    `json:"next" doc:"Pass it as after for the next page; empty on the last"`
}

// Transcript is a session, and a page of its lines.
type Transcript struct {
	Session
	Lines      []Line    `json:"lines" nullable:"false" doc:"Oldest first"`
	Earlier    int64     `json:"earlier" doc:"Pass it as before for the lines before these; 0 if there are none"`
	Remembered int64     `json:"remembered" doc:"The seq of the first line that agents still see"`
	Inbox      []Message `json:"inbox" nullable:"false" doc:"The first of the messages that are not yet answered"`
}

// Line is one message of a transcript.
type Line struct {
	Seq       int64             `json:"seq" doc:"Its position, from 0"`
	At        time.Time         `json:"at"`
	Role      conversation.Role `json:"role" enum:"customer,agent,gateway"`
	Text      string            `json:"text"`
	Agent     string            `json:"agent,omitempty"`
	AgentName string            `json:"agent_name,omitempty"`
	Delivery  router.Delivery   `json:"delivery,omitempty" enum:"pending,sent,failed" doc:"Absent on a customer's line"`
	Problem   string            `json:"problem,omitempty" doc:"Why a customer's line was not answered, or a reply not delivered"`
	Run       *conversation.Run `json:"run,omitempty" doc:"How the reply came to be written"`
}

// Message is something that a customer wrote, and that is not yet in the transcript.
type Message struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

func sessionOf(s router.Summary) Session {
	return Session{
		ID: string(s.ID), Channel: s.Contact.Channel, ChatID: s.Contact.Chat,
		Name: s.Contact.Name, Username: s.Contact.Username, Language: s.Contact.Language,
		Team: s.Team, Handling: s.Handling, HandlingName: s.HandlingName, State: Bot,
		LastMessage: s.LastMessage.UTC(), Waiting: s.Waiting, Problem: s.Problem,
	}
}

func transcriptOf(t router.Transcript) Transcript {
	out := Transcript{Session: sessionOf(t.Summary), Remembered: t.Remembered, Lines: []Line{}, Inbox: []Message{}}
	for _, e := range t.Entries {
		out.Lines = append(out.Lines, Line{
			Seq: e.Seq, At: e.At.UTC(), Role: e.Role, Text: e.Text, Agent: e.Agent, AgentName: e.AgentName,
			Delivery: e.Delivery, Problem: e.Problem, Run: e.Run,
		})
	}
	for _, m := range t.Inbox {
		out.Inbox = append(out.Inbox, Message{At: m.At.UTC(), Text: m.Text})
	}
	if len(out.Lines) > 0 {
		out.Earlier = out.Lines[0].Seq
	}
	return out
}
