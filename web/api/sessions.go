package api

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/sessions"
	"switchboard/web/access"
)

const (
	sessionsPath = "/api/v1/sessions"
	sessionPath  = sessionsPath + "/{id}"
)

// Paging selects a page of sessions.
type Paging struct {
	After string `query:"after" maxLength:"100" doc:"The previous page's next"`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
}

// SessionQuery selects sessions. What is left empty selects all.
type SessionQuery struct {
	Paging
	Search      string       `query:"search" maxLength:"200" doc:"The start of words of a name or username, or the end of a phone number or chat ID"`
	Channel     string       `query:"channel" maxLength:"100"`
	Team        string       `query:"team" maxLength:"100"`
	Handling    string       `query:"handling" maxLength:"100"`
	State       router.State `query:"state" enum:"bot,waiting,human"`
	NeedsPerson bool         `query:"needs_person"`
}

// ByID is the input of a route that names one thing.
type ByID struct {
	ID string `path:"id" maxLength:"100"`
}

type (
	readInput struct {
		ByID
		Before int64 `query:"before" minimum:"0" doc:"The previous page's earlier; 0 for the latest lines"`
		Limit  int   `query:"limit" default:"100" minimum:"1" maximum:"500"`
	}
	fileInput struct {
		ByID
		File string `path:"file" maxLength:"100"`
		Name string `query:"name" maxLength:"255" doc:"What to save it as"`
	}
	// download is a file that cannot run as a page of ours.
	download struct {
		Type        string `header:"Content-Type"`
		Disposition string `header:"Content-Disposition"`
		Policy      string `header:"Content-Security-Policy"`
		Body        []byte
	}
	exportOutput struct {
		Disposition string `header:"Content-Disposition"`
		Body        Transcript
	}
)

func (s *Service) sessionRoutes(api huma.API) {
	serve(api, route{role: access.Operator, method: http.MethodGet, path: sessionsPath, name: "list-sessions", summary: "List sessions, latest message first"},
		func(ctx context.Context, in *SessionQuery) (SessionList, error) { return s.Sessions(ctx, *in) })
	serve(api, route{role: access.Operator, method: http.MethodGet, path: sessionPath, name: "read-session", summary: "Read a page of a session's transcript"},
		func(ctx context.Context, in *readInput) (Transcript, error) {
			return s.Transcript(ctx, in.ID, in.Before, in.Limit)
		})
	huma.Register(api, route{role: access.Operator, method: http.MethodGet, path: sessionPath + "/export", name: "export-session", summary: "Download a whole transcript"}.operation(),
		func(ctx context.Context, in *ByID) (*exportOutput, error) {
			whole, err := s.export(ctx, in.ID)
			return &exportOutput{attachment("session-" + whole.ID + ".json"), whole}, err
		})
	huma.Register(api, route{role: access.Operator, method: http.MethodGet, path: sessionPath + "/files/{file}", name: "read-file", summary: "Download a file of a transcript"}.operation(), s.file)
	act(api, route{role: access.Operator, method: http.MethodPost, path: sessionPath + "/forget", name: "forget-session", summary: "Have the agents start afresh, and keep the transcript"},
		func(ctx context.Context, in *ByID) error {
			return s.change(ctx, in.ID, "session.forget", s.Router.Forget)
		})
	act(api, route{role: access.Admin, method: http.MethodDelete, path: sessionPath, name: "delete-session", summary: "Erase everything about a session"},
		func(ctx context.Context, in *ByID) error {
			return s.change(ctx, in.ID, "session.erase", s.Router.Erase)
		})
}

// Sessions lists a page of sessions.
func (s *Service) Sessions(ctx context.Context, q SessionQuery) (SessionList, error) {
	after, err := q.cursor()
	if err != nil {
		return SessionList{}, err
	}
	filter := router.Filter{
		Project: access.From(ctx).Project, Channel: q.Channel, Team: q.Team, Handling: q.Handling, State: q.State, NeedsPerson: q.NeedsPerson, Search: q.Search,
	}
	page, next, err := s.Router.Sessions(ctx, filter, after, q.Limit)
	return SessionList{Sessions: each(page, sessionOf), Next: formatCursor(next)}, s.problem(ctx, err)
}

// Transcript reads up to limit lines before a page's Earlier, or the latest if that is 0.
func (s *Service) Transcript(ctx context.Context, id string, before int64, limit int) (Transcript, error) {
	transcript, err := s.Router.Transcript(ctx, sessions.ID(id), before, limit)
	if err = s.visible(ctx, transcript.Summary, err); err != nil {
		return Transcript{}, err
	}
	return transcriptOf(transcript), nil
}

func (s *Service) export(ctx context.Context, id string) (Transcript, error) {
	const page = 500
	whole, err := s.Transcript(ctx, id, 0, page)
	pages := [][]Line{whole.Lines}
	for err == nil && whole.Earlier > 0 {
		var earlier Transcript
		earlier, err = s.Transcript(ctx, id, whole.Earlier, page)
		pages, whole.Earlier = append(pages, earlier.Lines), earlier.Earlier
	}
	slices.Reverse(pages)
	whole.Lines = append([]Line{}, slices.Concat(pages...)...)
	if err == nil {
		s.record(ctx, whole.Project, "session.export", id, "")
	}
	return whole, err
}

func (s *Service) file(ctx context.Context, in *fileInput) (*download, error) {
	session, err := s.session(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	data, err := s.Router.File(ctx, session.ID, in.File)
	if errors.Is(err, sessions.ErrNotFound) {
		err = router.NotFound("file")
	}
	return downloadOf(in.Name, data), s.problem(ctx, err)
}

// downloadOf shows pictures and recordings in place, by what their bytes say that they are, and has the rest saved.
func downloadOf(name string, data []byte) *download {
	d := &download{Type: http.DetectContentType(data), Policy: "sandbox; default-src 'none'", Body: data}
	if kind, _, _ := strings.Cut(d.Type, "/"); kind != "image" && kind != "audio" && kind != "video" && d.Type != "application/ogg" {
		d.Type, d.Disposition = "application/octet-stream", attachment(name)
	}
	return d
}

func attachment(name string) string {
	if name == "" {
		return "attachment"
	}
	return mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

// session finds a session that the caller may see.
func (s *Service) session(ctx context.Context, id string) (router.Summary, error) {
	session, err := s.Router.Session(ctx, sessions.ID(id))
	return session, s.visible(ctx, session, err)
}

// visible makes another project's session look like none.
func (s *Service) visible(ctx context.Context, session router.Summary, err error) error {
	if errors.Is(err, sessions.ErrNotFound) || err == nil && !access.From(ctx).Sees(session.Project) {
		err = sessions.ErrNotFound
	}
	return s.problem(ctx, err)
}

// change applies an action to a session that the caller may see, and records it.
func (s *Service) change(ctx context.Context, id, action string, apply func(context.Context, sessions.ID) error) error {
	session, err := s.session(ctx, id)
	if err == nil {
		err = apply(ctx, session.ID)
	}
	if err == nil {
		s.record(ctx, session.Project, action, id, "")
	}
	return s.problem(ctx, err)
}

func formatCursor(c sessions.Cursor) string {
	if c.ID == "" {
		return ""
	}
	return strconv.FormatInt(c.Place.UnixMicro(), 36) + "." + string(c.ID)
}

func (p Paging) cursor() (sessions.Cursor, error) {
	if p.After == "" {
		return sessions.Cursor{}, nil
	}
	at, id, _ := strings.Cut(p.After, ".")
	micros, err := strconv.ParseInt(at, 36, 64)
	if err != nil || id == "" {
		return sessions.Cursor{}, invalid("query.after", "expected the next of an earlier page")
	}
	return sessions.Cursor{Place: time.UnixMicro(micros), ID: sessions.ID(id)}, nil
}
