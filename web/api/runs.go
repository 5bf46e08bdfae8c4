package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/web/access"
)

// RunRequest is a message for an agent or a team.
type RunRequest struct {
	Message   string `json:"message,omitempty" maxLength:"65536" doc:"Empty only to tell a paused run to go on"`
	SessionID string `json:"sessionId,omitempty" maxLength:"200" doc:"Your name for the conversation, private to the key and the team; absent for a new one"`
	UserID    string `json:"userId,omitempty" maxLength:"200" doc:"Who tools are told that they act for"`
}

type (
	// RunInput is the input of a route that starts a run.
	RunInput struct {
		ByID
		Key  string `header:"Idempotency-Key" maxLength:"200" doc:"A repeat with this key gets the first one's run"`
		Body RunRequest
	}
	startInput struct {
		RunInput
		// Wait is no bool, since a default would replace its false.
		Wait string `query:"wait" enum:"true,false" doc:"With false, it answers 202 once the message is stored"`
	}
	startOutput struct {
		Status int
		Body   Run
	}
	// ByRun is the input of a route that names a run of an agent or a team.
	ByRun struct {
		ByID
		Run string `path:"run" maxLength:"100"`
	}
	runFileInput struct {
		ByRun
		File string `path:"file" maxLength:"100"`
	}
	ownSessionInput struct {
		ByID
		Session string `query:"sessionId" required:"true" maxLength:"200"`
		Before  int64  `query:"before" minimum:"0" doc:"The previous page's earlier; 0 for the latest"`
		Limit   int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
	}
)

func (s *Service) runRoutes(api huma.API) {
	const runs, run = runnablePath + "/runs", runnablePath + "/runs/{run}"
	huma.Register(api, runRoute(http.MethodPost, runs, "run", "Run an agent or a team on a message").operation(), s.startRun)
	huma.Register(api, runRoute(http.MethodPost, runs+"/stream", "stream-run", "Run, with steps and text as server-sent events").operation(), s.streamRun)
	serve(api, runRoute(http.MethodGet, run, "read-run", "Read a run as it is now"), func(ctx context.Context, in *ByRun) (Run, error) {
		o, err := s.outcomeOf(ctx, *in)
		return runOf(ctx, o.Session.Contact.Chat, o), err
	})
	cancel := runRoute(http.MethodPost, run+"/cancel", "cancel-run", "End a run that is queued, under way or paused")
	cancel.status = http.StatusAccepted
	act(api, cancel, func(ctx context.Context, in *ByRun) error {
		o, err := s.outcomeOf(ctx, *in)
		if err == nil {
			err = s.Router.Cancel(ctx, o.ID)
		}
		if err == nil {
			s.record(ctx, o.Session.Project, "run.cancel", o.ID, "")
		}
		return s.problem(ctx, err)
	})
	huma.Register(api, runRoute(http.MethodGet, run+"/files/{file}", "read-run-file", "Download a file of a run's answer").operation(), s.runFile)
	serve(api, runRoute(http.MethodGet, runnablePath+"/messages", "read-own-session", "Read one of your sessions, with what staff wrote and what followed an approval"), s.ownSession)
}

func (s *Service) startRun(ctx context.Context, in *startInput) (*startOutput, error) {
	call, session, err := s.ask(ctx, in.RunInput, router.Progress{})
	if err != nil {
		return nil, err
	}
	defer call.Close()
	out := &startOutput{Status: http.StatusAccepted, Body: runOf(ctx, session, underWay(call))}
	if in.Wait != "false" {
		o, err := call.Wait(ctx)
		if errors.Is(err, sessions.ErrNotFound) {
			return nil, s.problem(ctx, err)
		} else if err == nil { // otherwise this gateway is stopping, and the run goes on without it
			out.Status, out.Body = http.StatusOK, runOf(ctx, session, o)
		}
	}
	return out, nil
}

func underWay(call *router.Call) router.Outcome {
	return router.Outcome{ID: call.RunID, Run: conversation.Run{Status: conversation.Running}}
}

// ask stores a message, or finds the run that its idempotency key began.
func (s *Service) ask(ctx context.Context, in RunInput, progress router.Progress) (call *router.Call, session string, err error) {
	if _, err := s.teamToRun(ctx, in.ID); err != nil {
		return nil, "", err
	}
	q := router.Question{
		Team: in.ID, Caller: access.From(ctx).ID, Session: cmp.Or(in.Body.SessionID, newSession(in.Key)),
		User: in.Body.UserID, Text: in.Body.Message, Key: in.Key,
	}
	if err = s.checkMessage(ctx, q); err == nil {
		call, err = s.Router.Ask(ctx, q, progress)
	}
	if err != nil && q.Key != "" {
		if first, failure := s.Router.Asked(ctx, q); !errors.Is(failure, sessions.ErrNotFound) {
			call, err = first, failure
		}
	}
	return call, q.Session, s.problem(ctx, err)
}

// newSession names a session. A repeat must lead to the same one, since idempotency keys are kept by session.
func newSession(idempotencyKey string) string {
	hash := sha256.Sum256([]byte(cmp.Or(idempotencyKey, rand.Text())))
	return hex.EncodeToString(hash[:12])
}

func (s *Service) checkMessage(ctx context.Context, q router.Question) error {
	if strings.TrimSpace(q.Text) != "" {
		return nil
	}
	session, err := s.Store.Get(ctx, sessions.IDOf(router.AddressOf(q.Team, q.Caller, q.Session)))
	if errors.Is(err, sessions.ErrNotFound) || err == nil && session.State.Paused == nil {
		return invalid("body.message", "it is empty, and no run in this session is waiting to go on")
	}
	return err
}

func (s *Service) outcomeOf(ctx context.Context, in ByRun) (router.Outcome, error) {
	o, err := s.outcome(ctx, in.Run)
	if err == nil && o.Session.Team != in.ID {
		err = s.problem(ctx, router.NotFound("run"))
	}
	return o, err
}

func (s *Service) runFile(ctx context.Context, in *runFileInput) (*download, error) {
	o, err := s.outcomeOf(ctx, in.ByRun)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(o.Files, func(f conversation.File) bool { return f.ID == in.File })
	if i < 0 {
		return nil, s.problem(ctx, router.NotFound("file"))
	}
	data, err := s.Router.File(ctx, o.Session.ID, in.File)
	return downloadOf(o.Files[i].Name, data), s.problem(ctx, err)
}

func (s *Service) ownSession(ctx context.Context, in *ownSessionInput) (RunMessageList, error) {
	id := sessions.IDOf(router.AddressOf(in.ID, access.From(ctx).ID, in.Session))
	page, err := s.Transcript(ctx, string(id), in.Before, in.Limit)
	list := RunMessageList{Messages: []RunMessage{}, Earlier: page.Earlier}
	for _, l := range page.Lines {
		if l.Role != conversation.Note {
			list.Messages = append(list.Messages, RunMessage{Seq: l.Seq, At: l.At, Role: l.Role, Content: l.Text, Agent: l.Agent, Files: l.Files, RunID: l.RunID})
		}
	}
	return list, err
}
