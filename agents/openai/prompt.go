package openai

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
)

const (
	maxNameLength = 64
	placeholder   = "(empty)" // servers refuse a text with nothing in it
)

// words is the text of a message, which is blank only beside calls or images.
func words(m agents.Message) string {
	text := m.Content()
	switch {
	case strings.TrimSpace(text) != "":
		return text
	case len(m.Calls) > 0 || len(m.Images) > 0:
		return ""
	}
	return placeholder
}

// dataURL holds the picture itself, since a platform's link to it may hold a token.
func dataURL(image agents.Image) string {
	return "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// callIDs are the IDs under which a prompt's calls are sent.
type callIDs struct{ ours, sent []string }

// add keeps the provider's own ID, if one is given and it is free. Other calls are numbered by their place, which
// gives each the nine letters and digits that Mistral demands, and the same ID each time that the prompt grows.
func (c *callIDs) add(call agents.Call, theirs string) string {
	id := theirs
	if !c.free(id) {
		id = fmt.Sprintf("call%05d", len(c.sent))
	}
	c.ours, c.sent = append(c.ours, call.ID), append(c.sent, id)
	return id
}

func (c *callIDs) free(id string) bool { return id != "" && !slices.Contains(c.sent, id) }

func (c *callIDs) answeredBy(result agents.Message) string {
	if i := slices.Index(c.ours, result.CallID); i >= 0 {
		return c.sent[i]
	}
	return result.CallID
}

// mend is a call as it is replayed, because servers refuse in a prompt what their own models may write.
func mend(call agents.Call) sdk.FunctionCall {
	name := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, cmp.Or(call.Name, "unnamed"))
	if !isObject([]byte(call.Arguments)) {
		call.Arguments = "{}"
	}
	return sdk.FunctionCall{Name: name[:min(len(name), maxNameLength)], Arguments: call.Arguments}
}

func isObject(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")) && json.Valid(text)
}

// declaration is a tool as both APIs describe it.
type declaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// declare completes the schema of a tool without arguments, which OpenAI refuses when it is bare.
func declare(tool agents.Tool) declaration {
	schema := tool.Parameters
	if !bytes.Contains(schema, []byte(`"properties"`)) {
		fields := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte(`{}`)}
		_ = json.Unmarshal(schema, &fields) // a missing schema adds nothing
		schema, _ = json.Marshal(fields)
	}
	return declaration{tool.Name, tool.Description, schema}
}
