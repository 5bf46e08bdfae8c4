package openai

import (
	"encoding/json"
	"strconv"
)

// payload is something that a server sends under HTTP 200, which may be an error all the same.
type payload interface{ failed() bool }

// trouble is the fields of a payload that tell of an error.
type trouble struct {
	Error   loose `json:"error"`
	Message loose `json:"message"` // of an error that has no wrapper
}

func (t *trouble) failed() bool { return t.Error != "" || t.Message != "" }

// toolCall is a call, or in a stream a piece of one.
type toolCall struct {
	Index     *int     `json:"index"`
	ID        string   `json:"id"`
	Function  function `json:"function"`
	Signature loose    `json:"extra_content"`
}

type function struct {
	Name      string `json:"name"`
	Arguments loose  `json:"arguments"`
}

// content is a string, or the text parts of an array that may also hold reasoning.
type content string

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return unquote(raw, (*string)(c))
	}
	var parts few[struct{ Type, Text, Refusal string }]
	if err := json.Unmarshal(raw, &parts); err != nil {
		return err
	}
	var text []byte
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" || part.Type == "refusal" {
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
		return unquote(raw, (*string)(l))
	}
	*l = loose(raw)
	return nil
}

// unquote decodes a value that is known to be valid JSON. Go reads most JSON strings alike, and refuses the rest,
// which spares scanning them twice more.
func unquote(raw []byte, into *string) (err error) {
	if *into, err = strconv.Unquote(string(raw)); err != nil {
		return json.Unmarshal(raw, into)
	}
	return nil
}
