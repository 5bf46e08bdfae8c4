package telegram

import (
	"encoding/json"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels/markup"
)

// The limits of one message.
const (
	maxUnits    = 4096
	maxEntities = 100
)

// payload is one message of a reply. Its JSON is part of the stored format.
type payload struct {
	Text     string          `json:"text"`
	Entities json.RawMessage `json:"entities,omitempty"` // as the Bot API takes them
	// Plain is Text with its links' targets spelled out, if it has any, in case the entities are refused.
	Plain string `json:"plain,omitempty"`
}

var entityTypes = map[markup.Style]string{
	markup.Bold:          "bold",
	markup.Italic:        "italic",
	markup.Strikethrough: "strikethrough",
	markup.Code:          "code",
	markup.CodeBlock:     "pre",
	markup.Quote:         "blockquote",
	markup.Link:          "text_link",
}

// Format turns Markdown into messages of text and entities, which need no escaping.
func (*Bot) Format(markdown string) [][]byte {
	var parts [][]byte
	for _, part := range split(markdown) {
		p := payload{Text: part.Plain, Entities: entities(part)}
		if plain := part.SpellOut(func(string) bool { return true }).Plain; plain != p.Text {
			p.Plain = plain
		}
		encoded, _ := json.Marshal(p) // strings and valid JSON always encode
		parts = append(parts, encoded)
	}
	return parts
}

// split reads Markdown as texts that each fit a message.
func split(markdown string) []markup.Text {
	// Telegram refuses mailto: and tel: links, but makes a bare address or number tappable by itself.
	text := markup.Parse(markdown).SpellOut(func(url string) bool { return !strings.HasPrefix(url, "http") })
	return text.Split(maxUnits, maxEntities)
}

func entities(text markup.Text) json.RawMessage {
	if len(text.Spans) == 0 {
		return nil
	}
	list := make([]tgbotapi.MessageEntity, len(text.Spans))
	start, offset := 0, 0
	for i, span := range text.Spans {
		start, offset = span.Start, offset+markup.Units(text.Plain[start:span.Start])
		list[i] = tgbotapi.MessageEntity{
			Type:     entityTypes[span.Style],
			Offset:   offset,
			Length:   markup.Units(text.Plain[span.Start:span.End]),
			URL:      span.URL,
			Language: span.Language,
		}
	}
	encoded, _ := json.Marshal(list) // strings and numbers always encode
	return encoded
}
