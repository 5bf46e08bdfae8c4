// Package offline is a stand-in for a language model, so that a team can be tried without one.
// It understands nothing: it hands off and calls tools by matching words, and answers by quoting.
package offline

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"switchboard/agents"
	"switchboard/agents/knowledge/keywords"
)

type model struct{ purpose string }

// New returns the stand-in for an agent with this purpose.
func New(purpose string) agents.Model { return model{purpose} }

func (model) Name() string { return "offline" }

func (m model) Complete(_ context.Context, request agents.Request) (agents.Completion, error) {
	var current agents.Message
	var since []agents.Message // what has happened in this turn
	for i, message := range request.Messages {
		if message.Role == agents.User {
			current, since = message, request.Messages[i+1:]
		}
	}
	asked := stems(keywords.Query(current.Text))
	if transfer, ok := m.route(asked, request.Tools); ok && len(since) == 0 {
		return agents.Completion{Calls: []agents.Call{transfer}}, nil
	}
	if request.MustCall && len(request.Tools) > 0 && strings.HasPrefix(request.Tools[0].Name, agents.TransferPrefix) {
		return agents.Completion{Calls: []agents.Call{{ID: rand.Text(), Name: request.Tools[0].Name, Arguments: `{"reason":"no purpose matches best, so the first"}`}}}, nil
	}
	text, called := quoteResult(since)
	if !called {
		if call, ok := chooseTool(asked, request.Tools); ok {
			return agents.Completion{Calls: []agents.Call{call}}, nil
		}
		text = m.answer(current.Passages)
	}
	if request.Preview != nil {
		request.Preview(text)
	}
	return agents.Completion{Text: text}, nil
}

// route picks the teammate whose purpose shares more words with the message than anyone else's, this agent's included.
func (m model) route(asked map[string]bool, tools []agents.Tool) (transfer agents.Call, ok bool) {
	best, target := shared(asked, m.purpose), ""
	for _, tool := range tools {
		if !strings.HasPrefix(tool.Name, agents.TransferPrefix) {
			continue
		}
		switch words := shared(asked, tool.Description); {
		case len(words) > len(best):
			best, target = words, tool.Name
		case len(words) == len(best):
			target = ""
		}
	}
	// Keywords hold nothing that JSON escapes.
	reason := `{"reason":"its purpose matches: ` + strings.Join(best, ", ") + `"}`
	return agents.Call{ID: rand.Text(), Name: target, Arguments: reason}, target != ""
}

func stems(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[english.Stem(word, true)] = true
	}
	return set
}

// shared lists the words of a purpose that were asked about, one for each stem.
func shared(asked map[string]bool, purpose string) []string {
	var words, seen []string
	for _, word := range keywords.All(purpose) {
		if stem := english.Stem(word, true); asked[stem] && !slices.Contains(seen, stem) {
			words, seen = append(words, word), append(seen, stem)
		}
	}
	return words
}

func (m model) answer(passages []agents.Passage) string {
	if len(passages) > 0 {
		best := passages[0]
		return fmt.Sprintf("From `%s` (%s):\n\n%s", best.Source, best.Title, quote(best.Text))
	}
	text := "I found nothing about that in my files. I am not a language model, so I can only match words and quote."
	if m.purpose != "" {
		text += "\n\nI cover: " + m.purpose
	}
	return text
}

func quote(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }
