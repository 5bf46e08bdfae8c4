package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/web/access"
)

// Approval is a tool call that waits for an operator.
type Approval struct {
	ID        string          `json:"id"`
	Agent     string          `json:"agent"`
	AgentName string          `json:"agent_name"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments" doc:"Exactly what the call is made with, if it is approved"`
	Reason    string          `json:"reason" doc:"Why it needs approval"`
	At        time.Time       `json:"at"`
	Session   Session         `json:"session"`
}

// ApprovalList is the open approvals of a page of sessions.
type ApprovalList struct {
	Approvals []Approval `json:"approvals" nullable:"false"`
	Next      string     `json:"next" doc:"Pass it as after for the next page; empty on the last"`
}

// Upload is a file for a customer.
type Upload struct {
	Name string `json:"name" minLength:"1" maxLength:"255"`
	MIME string `json:"mime,omitempty" maxLength:"255" pattern:"^[\\w.+-]+/[\\w.+-]+$"`
	Data []byte `json:"data" doc:"In base64; at most 20 MB in all"`
}

// maxMessageBody has room for one file of the largest size.
const maxMessageBody = conversation.MaxFileSize/3*4 + 1<<20

// Outgoing is what the business writes.
type Outgoing struct {
	Text  string   `json:"text,omitempty" maxLength:"65536" doc:"Markdown"`
	Files []Upload `json:"files,omitempty" maxItems:"10"`
	Key   string   `json:"idempotency_key,omitempty" maxLength:"200" doc:"A second message to this chat with this key, within a week, is dropped"`
}

// Written is a message that is stored, and will be sent.
type Written struct {
	Session   string `json:"session"`
	Duplicate bool   `json:"duplicate" doc:"Its idempotency key was used before, so nothing more is sent"`
}

type (
	replyInput struct {
		ByID
		Key  string `header:"Idempotency-Key" maxLength:"200"`
		Body struct {
			Outgoing
			TakeOver bool `json:"take_over,omitempty" doc:"Take the session from the agents first"`
		}
	}
	reassignInput struct {
		ByID
		Body struct {
			Agent string `json:"agent" maxLength:"100"`
		}
	}
	attributesInput struct {
		ByID
		Body Attributes `maxProperties:"50"`
	}
	retryInput struct {
		ByID
		Seq int64 `path:"seq" minimum:"0"`
	}
	decisionInput struct {
		ByID
		Body *struct {
			Note string `json:"note,omitempty" maxLength:"2000" doc:"For the agent, if the call is refused"`
		}
	}
)

func (s *Service) peopleRoutes(api huma.API) {
	post := func(path, name, summary string) route {
		return route{role: access.Operator, method: http.MethodPost, path: path, name: name, summary: summary}
	}
	act(api, post(sessionPath+"/takeover", "take-over", "Take a session from the agents"), func(ctx context.Context, in *ByID) error {
		return s.changeAs(ctx, in.ID, "session.takeover", s.Router.TakeOver)
	})
	act(api, post(sessionPath+"/release", "release", "Give a session back, and mark it as dealt with"), func(ctx context.Context, in *ByID) error {
		return s.changeAs(ctx, in.ID, "session.release", s.Router.Release)
	})
	act(api, post(sessionPath+"/reassign", "reassign", "Have another agent answer the next message"), func(ctx context.Context, in *reassignInput) error {
		return s.changeAs(ctx, in.ID, "session.reassign", func(ctx context.Context, id sessions.ID, by string) error {
			return s.Router.Reassign(ctx, id, in.Body.Agent, by)
		})
	})
	act(api, post(sessionPath+"/lines/{seq}/retry", "retry", "Answer a message again, or send a reply again"), func(ctx context.Context, in *retryInput) error {
		return s.change(ctx, in.ID, "session.retry", func(ctx context.Context, id sessions.ID) error { return s.Router.Retry(ctx, id, in.Seq) })
	})
	reply := post(sessionPath+"/messages", "reply", "Write to the customer")
	reply.status, reply.maxBody = http.StatusAccepted, maxMessageBody
	serve(api, reply, s.reply)
	act(api, route{role: access.Operator, method: http.MethodPatch, path: sessionPath + "/attributes", name: "set-attributes", summary: "Set what tools are told of the customer; an empty value removes one"},
		func(ctx context.Context, in *attributesInput) error {
			if err := in.Body.check("body"); err != nil {
				return err
			}
			return s.change(ctx, in.ID, "session.attributes", func(ctx context.Context, id sessions.ID) error { return s.Router.SetAttributes(ctx, id, in.Body) })
		})

	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/approvals", name: "list-approvals", summary: "List the open approvals"},
		func(ctx context.Context, in *Paging) (ApprovalList, error) { return s.Approvals(ctx, *in) })
	for _, verdict := range []string{"approve", "refuse"} {
		act(api, post("/api/v1/approvals/{id}/"+verdict, verdict, "Decide a call: "+verdict+" it"), func(ctx context.Context, in *decisionInput) error {
			note := ""
			if in.Body != nil {
				note = in.Body.Note
			}
			err := s.changeAs(ctx, string(router.SessionOf(in.ID)), "approval."+verdict, func(ctx context.Context, _ sessions.ID, by string) error {
				return s.Router.Decide(ctx, in.ID, verdict == "approve", note, by)
			})
			if problem, ok := errors.AsType[huma.StatusError](err); ok && problem.GetStatus() == http.StatusNotFound {
				return huma.Error404NotFound("no such open approval")
			}
			return err
		})
	}
}

// changeAs is change for an action that the transcript puts a name to.
func (s *Service) changeAs(ctx context.Context, id, action string, apply func(ctx context.Context, id sessions.ID, by string) error) error {
	return s.change(ctx, id, action, func(ctx context.Context, id sessions.ID) error { return apply(ctx, id, access.From(ctx).Name) })
}

func (s *Service) reply(ctx context.Context, in *replyInput) (Written, error) {
	session, err := s.session(ctx, in.ID)
	if err == nil && in.Body.TakeOver && session.State != router.Human {
		err = s.changeAs(ctx, in.ID, "session.takeover", s.Router.TakeOver)
	}
	if err != nil {
		return Written{}, err
	}
	message := in.Body.outbound(in.Key)
	message.Author = access.From(ctx).Name
	written, err := s.Router.Write(ctx, session.ID, message)
	return Written{string(written.Session), written.Duplicate}, s.problem(ctx, err)
}

func (o Outgoing) outbound(headerKey string) router.Outbound {
	if o.Key == "" {
		o.Key = headerKey
	}
	return router.Outbound{Text: o.Text, Key: o.Key, Files: each(o.Files, func(u Upload) agents.Attachment { return agents.Attachment(u) })}
}

func (a Attributes) check(location string) error {
	for name, value := range a {
		if name == "" || len(name) > 64 || len(value) > 1000 {
			return invalid(location+"."+name, "a name has 1 to 64 bytes, and a value at most 1,000")
		}
	}
	return nil
}

// Approvals lists the open approvals of a page of sessions.
func (s *Service) Approvals(ctx context.Context, page Paging) (ApprovalList, error) {
	after, err := page.cursor()
	if err != nil {
		return ApprovalList{}, err
	}
	open, next, err := s.Router.Approvals(ctx, router.Filter{Project: access.From(ctx).Project}, after, page.Limit)
	return ApprovalList{Approvals: each(open, approvalOf), Next: formatCursor(next)}, s.problem(ctx, err)
}

func approvalOf(a router.Approval) Approval {
	return Approval{
		ID: a.ID, Agent: a.Agent, AgentName: a.AgentName, Tool: a.Tool, Arguments: json.RawMessage(a.Arguments),
		Reason: a.Reason, At: a.At.UTC(), Session: sessionOf(a.Session),
	}
}
