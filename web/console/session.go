package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"switchboard/channels/markup"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/access"
	"switchboard/web/api"
)

type sessionView struct {
	api.Transcript
	Bubbles   []bubble // the lines, and then the inbox
	Old       bool     // later lines follow this page
	Writing   bool     // a run is under way
	MayDelete bool
}

// bubble is a message, as the page shows it.
type bubble struct {
	api.Line
	Session   string
	Queued    bool // it is still in the inbox, and so has no Seq
	Handoffs  []handoff
	Answered  bool // the next reply is an agent's, so a problem is with only a part of it, such as its photo
	MayRetry  bool
	Forgotten bool // it is the last that the agents no longer see
}

type handoff struct{ From, To, Reason string }

func (c console) session(r *http.Request) (sessionView, error) {
	ctx := r.Context()
	before, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64) // 0 is the latest
	t, err := c.Transcript(ctx, r.PathValue("id"), max(before, 0), pageSize)
	if err != nil {
		return sessionView{}, err
	}
	running, err := c.Running(ctx, t.ID)
	v := sessionView{Transcript: t, Old: before > 0, Writing: len(running.Runs) > 0, MayDelete: access.From(ctx).May(access.Admin)}
	shown := map[string]bool{}
	for i, line := range t.Lines {
		v.Bubbles = append(v.Bubbles, bubble{
			Line: line, Session: t.ID, Handoffs: c.handoffs(line.Run, shown), Answered: v.answered(i), MayRetry: v.mayRetry(i),
			Forgotten: line.Seq+1 == t.Remembered,
		})
	}
	for _, message := range t.Inbox {
		if !v.Old {
			v.Bubbles = append(v.Bubbles, bubble{Line: api.Line{Message: message}, Session: t.ID, Queued: true})
		}
	}
	return v, err
}

// handoffs lists those of a run's last draft that are not yet shown.
// A run that pauses is on several lines, and shown has the paths of the latest such run's handoffs.
func (c console) handoffs(run *conversation.Run, shown map[string]bool) (all []handoff) {
	switch {
	case run == nil:
		return nil
	case run.Resumes == 0 && run.Status == conversation.Waiting:
		clear(shown)
	case run.Resumes == 0:
		shown = map[string]bool{}
	}
	name := c.namesIn(run.Team)
	for _, step := range run.Steps {
		if step.Kind == conversation.Restart {
			all = nil
		} else if step.Kind == conversation.Handoff && !shown[step.Path] {
			all, shown[step.Path] = append(all, handoff{name(step.Agent), name(step.Subject), step.Detail}), true
		}
	}
	return all
}

// namesIn names a team's agents by their IDs, which stand for those that have gone.
func (c console) namesIn(teamID string) func(agent string) string {
	if team := c.Catalog.Team(teamID); team != nil {
		return team.NameOf
	}
	return func(agent string) string { return agent }
}

func (v sessionView) answered(i int) bool {
	for _, line := range v.Lines[i+1:] {
		if line.Role == conversation.Customer || line.Run != nil {
			return line.Role == conversation.Agent
		}
	}
	return false
}

// mayRetry offers only what the router would agree to.
func (v sessionView) mayRetry(i int) bool {
	if line := v.Lines[i]; line.Problem == "" || line.Role != conversation.Customer {
		return line.Problem != ""
	}
	return !v.Old && v.State != router.Human && !slices.ContainsFunc(v.Lines[i:], func(l api.Line) bool {
		return l.Role == conversation.Agent || l.Role == conversation.Operator
	})
}

func (v sessionView) PageTitle() string { return customer(v.Session) }

// Without is the body of a request that removes an attribute.
func (sessionView) Without(name string) api.Attributes { return api.Attributes{name: ""} }

// Author is empty for a customer who is not in a group.
func (b bubble) Author() string {
	switch b.Role {
	case conversation.Agent:
		return cmp.Or(b.AgentName, b.Agent)
	case conversation.Operator:
		return cmp.Or(b.Speaker, "Staff")
	case conversation.Gateway:
		return "Automatic message"
	default:
		return b.Speaker
	}
}

// Words are what the customer wrote, or what they read of a reply's Markdown.
func (b bubble) Words() string {
	if b.Role == conversation.Customer || b.Role == conversation.Note {
		return b.Text
	}
	return plain(b.Text)
}

// plain shows Markdown without its markers, and with each link's target spelled out.
func plain(markdown string) string {
	return markup.Parse(markdown).SpellOut(func(string) bool { return true }).Plain
}

// Medium is image, audio or video for a file that a browser can show in place.
func (bubble) Medium(file conversation.File) string {
	switch file.MIME {
	case "image/jpeg", "image/png", "image/gif", "image/webp":
		return "image"
	}
	for _, medium := range []string{"audio", "video"} {
		if strings.HasPrefix(file.MIME, medium+"/") {
			return medium
		}
	}
	return ""
}
