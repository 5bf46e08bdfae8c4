package console

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/web/access"
)

const (
	refreshEvery = time.Second
	beatEvery    = 15 // refreshes; so that a proxy does not take a quiet stream for a dead one
	writeTime    = 30 * time.Second
	maxAddress   = 4096
)

// content is what goes inside the frame.
type content struct {
	status int
	title  string
	caller access.Caller
	html   template.HTML
}

func (c console) serve(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if shown := c.content(p, r); shown.status == http.StatusOK && r.Header.Get("Accept") == "text/event-stream" {
			c.stream(w, r, p, shown)
		} else {
			c.write(w, p, shown)
		}
	}
}

// content renders a page for whoever asks, or else why they cannot have it.
func (c console) content(p page, r *http.Request) content {
	caller, err := c.Guard.Caller(r)
	switch {
	case errors.Is(err, access.ErrUnknown):
		return c.signInForm(http.StatusUnauthorized, "")
	case err != nil: // they may be a stranger, so the cause is not theirs to read
		return c.failure(caller, access.Status(err), "")
	case !caller.May(everyone):
		return c.signInForm(http.StatusForbidden, onlyRuns)
	case !caller.May(p.role):
		return c.failure(caller, http.StatusForbidden, "")
	case len(r.URL.RequestURI()) > maxAddress:
		return c.failure(caller, http.StatusRequestURITooLong, fmt.Sprintf("An address has at most %d characters.", maxAddress))
	}
	shown, err := p.view(c, r.WithContext(access.With(r.Context(), caller)))
	if problem, ok := errors.AsType[huma.StatusError](err); ok {
		return c.failure(caller, problem.GetStatus(), problem.Error())
	}
	var html template.HTML
	if err == nil {
		html, err = render(p.topic, p.template, shown)
	}
	if err != nil {
		c.Log.Error("a console page failed", "page", p.template, "error", err)
		return c.failure(caller, http.StatusInternalServerError, "The gateway’s log says why.")
	}
	if titled, ok := shown.(interface{ PageTitle() string }); ok {
		p.title = titled.PageTitle()
	}
	return content{http.StatusOK, p.title, caller, html}
}

type failureView struct{ Title, Advice, Detail string }

func (c console) failure(caller access.Caller, status int, detail string) content {
	v := failureView{"This can’t be shown right now", "Nothing is lost. Try again in a moment.", detail}
	switch status {
	case http.StatusForbidden:
		v.Title, v.Advice = "This page is for admins", "Ask whoever looks after Switchboard for you."
	case http.StatusNotFound:
		v = failureView{Title: "There is nothing here", Advice: "It may have been deleted, or the link may be wrong."}
	case http.StatusBadRequest, http.StatusRequestURITooLong, http.StatusUnprocessableEntity:
		v.Title, v.Advice = "This link doesn’t work", "Part of its address is wrong."
	}
	return content{status, v.Title, caller, c.part("failure", v)}
}

// part renders a template of the frame's own.
func (c console) part(name string, data any) template.HTML {
	html, err := render("frame", name, data)
	if err != nil {
		c.Log.Error("the console's frame failed", "template", name, "error", err)
	}
	return html
}

func (c console) write(w http.ResponseWriter, p page, shown content) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(shown.status)
	fmt.Fprint(w, c.part("frame", c.frame(p, shown)))
}

// stream sends a page's content whenever it changes. It ends once the page cannot be had, as when a key is revoked.
func (c console) stream(w http.ResponseWriter, r *http.Request, p page, shown content) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	ticker := time.NewTicker(refreshEvery)
	defer ticker.Stop()
	var sent template.HTML
	for tick := 0; shown.status == http.StatusOK; tick++ {
		_ = control.SetWriteDeadline(time.Now().Add(writeTime)) // not every writer has deadlines
		if shown.html != sent {
			sent = shown.html
			fmt.Fprintf(w, "data: %s\n", quoted(string(sent)))
		} else if tick%beatEvery == 0 {
			fmt.Fprint(w, "event: beat\ndata:\n\n")
		}
		if control.Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-ticker.C:
			shown = c.content(p, r)
		}
	}
	fmt.Fprintf(w, "event: end\ndata: %d\n\n", shown.status)
}

// quoted is a line of JSON, in which no text can end an event.
func quoted(text string) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return line.Bytes()
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
