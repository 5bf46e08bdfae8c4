package api

import (
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
)

// Session is one customer's conversation on one channel.
type Session struct {
	ID           string       `json:"id"`
	Channel      string       `json:"channel" doc:"The channel's name in the configuration, or api"`
	ChatID       string       `json:"chat_id" doc:"The platform's ID for the chat"`
	Name         string       `json:"name,omitempty"`
	Username     string       `json:"username,omitempty"`
	Phone        string       `json:"phone,omitempty" doc:"Only a number that the platform vouches for"`
	Language     string       `json:"language,omitempty"`
	Group        bool         `json:"group,omitempty"`
	Attributes   Attributes   `json:"attributes,omitempty"`
	Project      string       `json:"project,omitempty"`
	Team         string       `json:"team,omitempty" doc:"Absent if the channel is no longer configured"`
	Handling     string       `json:"handling" doc:"The ID of the agent that answers the next message"`
	HandlingName string       `json:"handling_name"`
	State        router.State `json:"state" enum:"bot,waiting,human"`
	HumanUntil   time.Time    `json:"human_until,omitzero" required:"false" doc:"When the takeover ends, unless staff write"`
	NeedsPerson  bool         `json:"needs_person" doc:"A person was asked for, a call awaits approval, something failed, or staff owe an answer"`
	Wanted       string       `json:"wanted,omitempty" doc:"Why a person was asked for"`
	Approvals    int          `json:"approvals,omitempty" doc:"How many calls await approval"`
	LastMessage  time.Time    `json:"last_message" doc:"When something last arrived in the session"`
	LastText     string       `json:"last_text,omitempty" doc:"The start of the latest line"`
	Waiting      int          `json:"waiting" doc:"How many messages are not yet dealt with"`
	Problem      string       `json:"problem,omitempty" doc:"What is wrong with the latest turn or reply"`
}

// Attributes are facts about a customer that tools are given, by name.
type Attributes map[string]string

// SessionList is a page of sessions, latest message first.
type SessionList struct {
	Sessions []Session `json:"sessions" nullable:"false"`
	Next     string    `json:"next" doc:"Pass it as after for the next page; empty on the last"`
}

// Transcript is a session, and a page of its lines.
type Transcript struct {
	Session
	Lines      []Line       `json:"lines" nullable:"false" doc:"Oldest first"`
	Earlier    int64        `json:"earlier" doc:"Pass it as before for the lines before these; 0 if there are none"`
	Remembered int64        `json:"remembered" doc:"The seq of the first line that agents still see"`
	Summary    string       `json:"summary,omitempty" doc:"What agents know of the lines before that"`
	Inbox      []Message    `json:"inbox" nullable:"false" doc:"The first of the messages that are not yet dealt with"`
	Open       []Approval   `json:"open_approvals,omitempty"`
	Members    []Assignable `json:"members,omitempty" doc:"Who the session can be reassigned to"`
	Twin       string       `json:"twin,omitempty" doc:"Another session of the same person, which is erased with this one"`
}

// Assignable is a member of a session's team.
type Assignable struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Message is what a line says.
type Message struct {
	At      time.Time           `json:"at"`
	Role    conversation.Role   `json:"role" enum:"customer,agent,gateway,operator,note" doc:"A note is for operators only"`
	Text    string              `json:"text"`
	Speaker string              `json:"speaker,omitempty" doc:"Who wrote it, in a group or among staff"`
	Quote   string              `json:"quote,omitempty" doc:"The words that it replies to"`
	Edited  bool                `json:"edited,omitempty"`
	Files   []conversation.File `json:"files,omitempty"`
	Extract string              `json:"extract,omitempty" doc:"What agents read of its file"`
}

// Line is one message of a transcript.
type Line struct {
	Seq int64 `json:"seq" doc:"Its position, from 0"`
	Message
	Agent     string            `json:"agent,omitempty"`
	AgentName string            `json:"agent_name,omitempty"`
	Delivery  channels.Delivery `json:"delivery,omitempty" enum:"pending,sent,delivered,read,failed" doc:"Absent unless it is a reply"`
	Problem   string            `json:"problem,omitempty" doc:"Why a customer's line was not answered, or a reply not delivered"`
	Hidden    bool              `json:"hidden,omitempty" doc:"Agents do not see it"`
	RunID     string            `json:"run_id,omitempty"`
	Run       *conversation.Run `json:"run,omitempty" doc:"How the reply came to be written"`
}

func sessionOf(s router.Summary) Session {
	c := s.Contact
	return Session{
		ID: string(s.ID), Channel: c.Channel, ChatID: c.Chat, Name: c.Name, Username: c.Username, Phone: c.Phone, Language: c.Language, Group: c.Group,
		Attributes: s.Attributes, Project: s.Project, Team: s.Team, Handling: s.Handling, HandlingName: s.HandlingName,
		State: s.State, HumanUntil: s.HumanUntil.UTC(), NeedsPerson: s.NeedsPerson, Wanted: s.Wanted, Approvals: s.Approvals,
		LastMessage: s.LastMessage.UTC(), LastText: s.LastText, Waiting: s.Waiting, Problem: s.Problem,
	}
}

func messageOf(l conversation.Line) Message {
	return Message{At: l.At.UTC(), Role: l.Role, Text: l.Text, Speaker: l.Speaker, Quote: l.Quote, Edited: l.Edited, Files: l.Files, Extract: l.Extract}
}

func transcriptOf(t router.Transcript) Transcript {
	out := Transcript{
		Session: sessionOf(t.Summary), Remembered: t.Remembered, Summary: t.Memory, Twin: string(t.Twin),
		Lines: each(t.Entries, lineOf), Inbox: each(t.Inbox, messageOf), Open: each(t.Open, approvalOf),
	}
	for _, member := range t.Members {
		out.Members = append(out.Members, Assignable{member.ID, member.Name})
	}
	if len(out.Lines) > 0 {
		out.Earlier = out.Lines[0].Seq
	}
	return out
}

func lineOf(e router.Entry) Line {
	return Line{
		Seq: e.Seq, Message: messageOf(e.Line), Agent: e.Agent, AgentName: e.AgentName,
		Delivery: e.Delivery, Problem: e.Problem, Hidden: e.Hidden, RunID: e.RunID, Run: e.Run,
	}
}

// each converts a list. The result is never nil, so its JSON is never null.
func each[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}
