package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/teams"
	"switchboard/web/access"
)

const (
	// openAIPrefix starts the paths that answer as OpenAI does.
	openAIPrefix = "/v1/"
	maxChatText  = 65536 // characters of the message that is answered
	maxHistory   = 100   // messages before it
	cancelTime   = 5 * time.Second
)

func (s *Service) openAIRoutes(api huma.API) {
	serve(api, runRoute(http.MethodGet, "/v1/models", "list-models", "List agents and teams as OpenAI models"),
		func(ctx context.Context, _ *struct{}) (ChatModelList, error) {
			items, err := s.runnables(ctx)
			return ChatModelList{Object: "list", Data: each(items, chatModelOf)}, err
		})
	serve(api, runRoute(http.MethodGet, "/v1/models/{id}", "read-model", "Describe an agent or a team as an OpenAI model"),
		func(ctx context.Context, in *ByID) (ChatModel, error) {
			item, err := s.runnable(ctx, in.ID)
			return chatModelOf(item), err
		})
	chat := runRoute(http.MethodPost, "/v1/chat/completions", "chat-completion", "A team's final answer, as an OpenAI chat completion").operation()
	chat.SkipValidateBody = true // clients send nulls, and fields that mean nothing here
	huma.Register(api, chat, s.chat)
}

func chatModelOf(item teams.Item) ChatModel {
	return ChatModel{ID: item.ID, Object: "model", Created: item.At.Unix(), OwnedBy: "switchboard"}
}

func (s *Service) chat(ctx context.Context, in *struct{ Body ChatRequest }) (*huma.StreamResponse, error) {
	q, err := s.questionOf(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	call, err := s.Router.Ask(ctx, q, router.Progress{})
	if err != nil {
		return nil, s.problem(ctx, err)
	}
	head := ChatCompletion{ID: "chatcmpl-" + call.RunID, Object: "chat.completion", Created: time.Now().Unix(), Model: q.Team}
	if in.Body.Stream {
		return stream(func(to events) { s.streamChat(ctx, to, call, head, in.Body.StreamOptions.IncludeUsage) }), nil
	}
	o, err := call.Wait(ctx)
	if err = s.endChat(ctx, call, o, err); err != nil {
		// A client that tried again would repeat the run's side effects.
		return nil, huma.ErrorWithHeaders(err, http.Header{"X-Should-Retry": {"false"}})
	}
	head.Choices, head.Usage = []ChatChoice{{Message: &ChatReply{Role: "assistant", Content: o.Text}, FinishReason: finishOf(o)}}, chatUsageOf(o)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		respond(w, http.StatusOK, "application/json", head)
	}}, nil
}

// streamChat sends only the committed answer, since this protocol cannot take a draft back.
func (s *Service) streamChat(ctx context.Context, to events, call *router.Call, head ChatCompletion, withUsage bool) {
	to.keepAlive()
	o, err := to.await(ctx, call, nil, nil)
	if err = s.endChat(ctx, call, o, err); err != nil {
		send(to, "", chatErrorOf(err))
		return
	}
	head.Object = "chat.completion.chunk"
	for _, choice := range []ChatChoice{{Delta: &ChatReply{Role: "assistant", Content: o.Text}}, {Delta: &ChatReply{}, FinishReason: finishOf(o)}} {
		head.Choices = []ChatChoice{choice}
		send(to, "", head)
	}
	if withUsage {
		head.Choices, head.Usage = []ChatChoice{}, chatUsageOf(o)
		send(to, "", head)
	}
	to.write("data: [DONE]\n\n")
}

// endChat closes a call, and says why it has no answer, if it has none. The cause is in the run's log.
func (s *Service) endChat(ctx context.Context, call *router.Call, o router.Outcome, err error) error {
	call.Close()
	switch {
	case err != nil:
		// Nobody will come back for the answer. At worst the run ends by itself.
		cancelling, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
		defer stop()
		_ = s.Router.Cancel(cancelling, call.RunID)
		return s.problem(ctx, err)
	case o.Run.Status == conversation.Completed, o.Run.Status == conversation.Limited:
		return nil
	case o.Run.Status == conversation.Failed:
		return huma.Error502BadGateway(o.Text + " (run " + o.ID + ")")
	}
	return huma.Error409Conflict("the run " + o.ID + " was stopped before it had answered")
}

// questionOf gives each request a session of its own, since the client keeps the conversation.
func (s *Service) questionOf(ctx context.Context, r ChatRequest) (q router.Question, _ error) {
	if r.Model == "" {
		return q, invalid("body.model", "name an agent or a team; /v1/models lists them")
	}
	team, err := s.teamToRun(ctx, r.Model)
	if err != nil {
		return q, err
	}
	// What the client's system and tool messages say is not the team's to obey.
	said := slices.DeleteFunc(r.Messages, func(m ChatMessage) bool { return m.Role != "user" && m.Role != "assistant" })
	if len(said) == 0 || said[len(said)-1].Role != "user" {
		return q, invalid("body.messages", "the last message must be the user's")
	}
	last := said[len(said)-1].Content
	switch {
	case last.other != "":
		return q, invalid("body.messages", fmt.Sprintf("a part of type %.40q cannot be read here: send text", last.other))
	case strings.TrimSpace(last.text) == "" || utf8.RuneCountInString(last.text) > maxChatText:
		return q, invalid("body.messages", fmt.Sprintf("the last message must have 1 to %d characters", maxChatText))
	case utf8.RuneCountInString(r.User) > 200:
		return q, invalid("body.user", "it has at most 200 characters")
	}
	room := team.Limits.WindowChars - agents.Size(conversation.Line{Text: last.text})
	return router.Question{
		Team: r.Model, Caller: access.From(ctx).ID, Session: newSession(""), User: r.User, Text: last.text,
		History: historyOf(said[:len(said)-1], room), Unattended: true,
	}, nil
}

// historyOf is the latest messages that fit, from one of the user's on.
func historyOf(messages []ChatMessage, room int) (history []conversation.Line) {
	for _, m := range slices.Backward(messages) {
		line := conversation.Line{Role: conversation.Customer, Text: strings.TrimSpace(m.Content.text)}
		if m.Role == "assistant" {
			line.Role = conversation.Agent
		}
		if line.Text == "" {
			continue
		}
		if room -= agents.Size(line); room < 0 || len(history) == maxHistory {
			break
		}
		history = append(history, line)
	}
	slices.Reverse(history)
	for len(history) > 0 && history[0].Role != conversation.Customer {
		history = history[1:]
	}
	return history
}
