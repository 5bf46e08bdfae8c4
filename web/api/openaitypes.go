package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
)

// ChatRequest is what is read of OpenAI's request.
type ChatRequest struct {
	_             struct{}      `additionalProperties:"true"`
	Model         string        `json:"model" doc:"The ID of an agent or a team"`
	Messages      []ChatMessage `json:"messages"`
	User          string        `json:"user,omitempty" doc:"Who tools are told that they act for"`
	Stream        bool          `json:"stream,omitempty"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage,omitempty"`
	} `json:"stream_options,omitzero" required:"false"`
}

// ChatMessage is a message of the client's conversation.
type ChatMessage struct {
	_       struct{}    `additionalProperties:"true"`
	Role    string      `json:"role" doc:"Any but user and assistant is ignored"`
	Content chatContent `json:"content" required:"false"`
}

// chatContent is a string, or a list of parts.
type chatContent struct {
	text  string
	other string // the type of a part that is not text
}

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		} else {
			c.other = part.Type
		}
	}
	c.text = strings.Join(texts, "\n")
	return err
}

func (chatContent) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject}}}}
}

// ChatCompletion is an answer, or a chunk of one.
type ChatCompletion struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int64        `json:"created"`
	Model   string       `json:"model"`
	Choices []ChatChoice `json:"choices"`
	Usage   *ChatUsage   `json:"usage,omitempty"`
}

// ChatChoice has a Message, or in a chunk a Delta.
type ChatChoice struct {
	Index        int        `json:"index"`
	Message      *ChatReply `json:"message,omitempty"`
	Delta        *ChatReply `json:"delta,omitempty"`
	FinishReason *string    `json:"finish_reason"`
}

// ChatReply is the team's words.
type ChatReply struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

// ChatUsage is the tokens of all the run's model calls.
type ChatUsage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
}

// ChatModel is an agent or a team.
type ChatModel struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

// ChatModelList is the agents and teams, by ID.
type ChatModelList struct {
	Object string      `json:"object"`
	Data   []ChatModel `json:"data" nullable:"false"`
}

// chatError is a problem in OpenAI's shape.
type chatError struct {
	Error struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    string  `json:"code"`
	} `json:"error"`
}

func chatErrorOf(err error) (out chatError) {
	problem, ok := errors.AsType[*huma.ErrorModel](err)
	if !ok {
		problem = &huma.ErrorModel{Status: http.StatusInternalServerError}
	}
	e := &out.Error
	e.Message, e.Type = problem.Detail, "invalid_request_error"
	e.Code = strings.ReplaceAll(strings.ToLower(http.StatusText(problem.Status)), " ", "_")
	switch {
	case problem.Status == http.StatusUnauthorized:
		e.Code = "invalid_api_key"
	case problem.Status >= http.StatusInternalServerError:
		e.Type = "server_error"
	}
	if len(problem.Errors) > 0 {
		e.Message, e.Param = problem.Errors[0].Message, new(strings.TrimPrefix(problem.Errors[0].Location, "body."))
	}
	return out
}

func finishOf(o router.Outcome) *string {
	if o.Run.Status == conversation.Limited {
		return new("length")
	}
	return new("stop")
}

func chatUsageOf(o router.Outcome) *ChatUsage {
	return &ChatUsage{Prompt: o.Run.Usage.Input, Completion: o.Run.Usage.Output, Total: agents.Tokens(o.Run.Usage)}
}
