package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"switchboard/conversation"
)

// A long result stays in the journal. The prompt gets its first page, and a pointer to the rest.

var pagerTool = Tool{
	Name:        "read_result",
	Description: "Reads another page of a long tool result.",
	Parameters:  json.RawMessage(`{"type":"object","properties":{"id":{"type":"string"},"page":{"type":"integer"}},"required":["id","page"]}`),
}

// page is one page of a text, counted from 1, and the number of pages.
func page(text string, number, size int) (_ string, pages int) {
	if len(text) <= size && number == 1 {
		return text, 1
	}
	runes := []rune(text)
	pages = (len(runes) + size - 1) / size
	if number < 1 || number > pages {
		return "", pages
	}
	return string(runes[(number-1)*size : min(number*size, len(runes))]), pages
}

func (v *visit) shorten(m *Message, step conversation.Step) {
	if first, pages := page(step.Output, 1, v.run.team.Limits.ToolResultChars); pages > 1 {
		m.pointer = step.Path
		m.Text = fmt.Sprintf("%s\n[Page 1 of %d. For the others, call %s with the id %q.]", first, pages, pagerTool.Name, step.Path)
	}
}

func (v *visit) pager() Action {
	type arguments struct {
		ID   string
		Page int
	}
	return builtInAction(pagerTool, func(_ context.Context, _ string, a arguments) (string, error) {
		stored, _ := v.run.journal.find(a.ID)
		if a.ID == "" || !slices.ContainsFunc(v.messages, func(m Message) bool { return m.pointer == a.ID }) {
			return "There is no long result with that id.", nil
		}
		text, pages := page(stored.Output, a.Page, v.run.team.Limits.ToolResultChars)
		if text == "" {
			return fmt.Sprintf("It has pages 1 to %d.", pages), nil
		}
		return fmt.Sprintf("%s\n[Page %d of %d.]", text, a.Page, pages), nil
	})
}
