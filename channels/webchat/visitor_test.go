package webchat_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/channels/webchat"
	"switchboard/texts"
	"switchboard/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const path = "/c/front-desk"

func chatIn(catalogue texts.Catalogue) func(*agents.Team) channels.Channel {
	return func(team *agents.Team) channels.Channel {
		return webchat.New(webchat.Options{
			Name: "site", Token: "front-desk", Title: "Bikes & <Co>", Notice: "Not a language model.", Texts: catalogue, AgentName: team.NameOf,
		})
	}
}

func start(t *testing.T, script agentstest.Script) *webtest.Gateway {
	return webtest.Start(t, webtest.Options{Script: script, Chat: chatIn(texts.Catalogue{})})
}

func echo(p agentstest.Prompt) agentstest.Reply { return agentstest.Say(p.Last()) }

// dictation is a model that writes each draft that the test gives it, and answers with the last when given "".
type dictation chan string

func (d dictation) script(t *testing.T) agentstest.Script {
	return func(p agentstest.Prompt) (reply agentstest.Reply) {
		for {
			select {
			case draft := <-d:
				if draft == "" {
					return reply
				}
				reply = agentstest.Say(draft)
				p.Preview(draft)
			case <-t.Context().Done():
				return agentstest.Say("too late")
			}
		}
	}
}

// visitor does over HTTP what the page does.
type visitor struct {
	t      *testing.T
	g      *webtest.Gateway
	secret string
}

func newVisitor(t *testing.T, g *webtest.Gateway) visitor {
	return visitor{t: t, g: g, secret: rand.Text() + rand.Text()}
}

func message(t *testing.T, id, text string) string {
	body, err := json.Marshal(map[string]string{"id": id, "text": text})
	require.NoError(t, err)
	return string(body)
}

func (v visitor) post(body string, headers ...string) webtest.Response {
	return v.g.Do("POST", path+"/messages", body, append(headers, "Authorization", "Bearer "+v.secret)...)
}

func (v visitor) say(text string) {
	v.t.Helper()
	require.Equal(v.t, http.StatusNoContent, v.post(message(v.t, rand.Text(), text)).Status)
}

type bubble struct{ Text, HTML, Name string }

// view is what a stream has shown so far.
type view struct {
	t      *testing.T
	events *bufio.Scanner
	close  func()
	raw    string

	lines, waiting []bubble
	draft          string
	typing         bool
}

// watch opens a stream, and reads its first event.
func (v visitor) watch() *view {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	v.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.g.URL+path+"/events", nil)
	require.NoError(v.t, err)
	request.Header.Set("Authorization", "Bearer "+v.secret)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // cancel closes it
	require.NoError(v.t, err)
	require.Equal(v.t, http.StatusOK, response.StatusCode)
	s := &view{t: v.t, events: bufio.NewScanner(response.Body), close: cancel}
	require.True(v.t, s.next())
	return s
}

func (s *view) next() (open bool) {
	if !s.events.Scan() {
		return false
	}
	var event struct {
		Transcript *struct {
			Whole          bool
			Lines, Waiting []bubble
		}
		Draft  string
		Typing bool
	}
	s.raw += s.events.Text()
	require.NoError(s.t, json.Unmarshal([]byte(strings.TrimPrefix(s.events.Text(), "data: ")), &event))
	if news := event.Transcript; news != nil {
		if news.Whole {
			s.lines = nil
		}
		s.lines, s.waiting = append(s.lines, news.Lines...), news.Waiting
	}
	s.draft, s.typing = event.Draft, event.Typing
	return s.events.Scan()
}

func (s *view) until(done func() bool) {
	s.t.Helper()
	for !done() {
		require.True(s.t, s.next(), "the stream ended after %s", s.raw)
	}
}

// read waits for so many lines, and returns all that there are.
func (s *view) read(lines int) []bubble {
	s.t.Helper()
	s.until(func() bool { return len(s.lines) >= lines })
	return s.lines
}

// ends reads what is left of a stream that the gateway has closed.
func (s *view) ends() {
	for open := true; open; {
		open = s.next()
	}
	require.NoError(s.t, s.events.Err())
}
