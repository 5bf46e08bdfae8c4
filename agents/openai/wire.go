package openai

import "encoding/json"

// envelope is a whole response, or one chunk of a stream. The library's own types refuse or drop what some servers send.
type envelope struct {
	Choices []struct {
		Message      *message `json:"message"`
		Delta        message  `json:"delta"`
		FinishReason string   `json:"finish_reason"`
		Error        loose    `json:"error"`
	} `json:"choices"`
	Usage *struct {
		Input   int64 `json:"prompt_tokens"`
		Output  int64 `json:"completion_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	Error   loose `json:"error"`
	Message loose `json:"message"` // of an error that has no wrapper
}

// message has no field for reasoning, so none can be passed on.
type message struct {
	Content   content    `json:"content"`
	Refusal   string     `json:"refusal"`
	ToolCalls []toolCall `json:"tool_calls"`
}

// toolCall is a call, or in a stream a piece of one.
type toolCall struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments loose  `json:"arguments"`
	} `json:"function"`
}

// content is a string, or the text parts of an array that may also hold reasoning.
type content string

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, (*string)(c))
	}
	var parts []struct{ Type, Text, Refusal string }
	if err := json.Unmarshal(raw, &parts); err != nil {
		return err
	}
	var text []byte
	for _, part := range parts {
		if part.Type == "text" || part.Type == "refusal" {
			text = append(text, part.Text+part.Refusal...)
		}
	}
	*c = content(text)
	return nil
}

// loose is a string, or the JSON text of whatever came in its place. Null is empty.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(l))
	}
	*l = loose(raw)
	return nil
}
