package agents

import (
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
)

// What follows an agent's identity in its system message.
const (
	transferRule = " If a teammate fits the latest message better, call their transfer tool and write nothing."
	aloneRule    = " Answer this message yourself, as well as you can."
	delegateRule = " Delegate what others can do better, independent tasks at once, and then write the answer."
	classifyRule = " Do not answer: call the transfer tool of the teammate who fits the latest message best."
)

func (t *Team) identity(a *Agent) string {
	role := "You are " + a.Name + "."
	if a.Purpose != "" {
		role = "You are " + a.Name + ", and you handle: " + strings.TrimRight(a.Purpose, ". \n") + "."
	}
	return paragraphs(strings.TrimSpace(t.Instructions), strings.TrimSpace(a.Instructions), role+" Answer in the customer's language.")
}

// today ends the system message. It holds no clock, so that providers can cache the prompt all day.
func (t *Team) today() string { return t.dateAt(time.Now()).sentence }

func paragraphs(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), "\n\n")
}

// aside marks words in a user message that are not the customer's.
func aside(note string) string { return "<team_note>\n" + note + "\n</team_note>" }

// dialogue turns lines into messages that alternate, starting with the user's, as the strictest servers demand.
func dialogue(summary string, lines []conversation.Line) []Message {
	messages := make([]Message, 0, len(lines)+1)
	if summary != "" {
		messages = append(messages, Message{Role: User, Text: aside("Earlier in this conversation:\n" + summary)})
	}
	for _, line := range lines {
		if line.Hidden {
			continue
		}
		next := Message{Role: Assistant, Text: Wording(line)}
		if line.Role == conversation.Customer {
			next.Role, next.photos = User, photosOf(line)
		} else if len(messages) == 0 {
			messages = append(messages, Message{Role: User, Text: aside("We wrote first.")})
		}
		if last := len(messages) - 1; last >= 0 && messages[last].Role == next.Role {
			messages[last].Text += "\n" + next.Text
			messages[last].photos = append(messages[last].photos, next.photos...)
		} else {
			messages = append(messages, next)
		}
	}
	return messages
}

// Wording is a line as agents read it. Plain words stay as they are.
func Wording(line conversation.Line) string {
	text := line.Text
	if line.Extract != "" {
		text = strings.TrimSpace(text + "\n" + line.Extract)
	}
	if text == "" {
		text = "[a file]"
	}
	if line.Edited {
		text = "[edited] " + text
	}
	if line.Quote != "" {
		text = "[in reply to: " + line.Quote + "]\n" + text
	}
	if line.Speaker != "" && line.Role == conversation.Operator {
		text = line.Speaker + " (staff): " + text // or a name such as Admin would read as a teammate's
	} else if line.Speaker != "" {
		text = line.Speaker + ": " + text
	}
	return text
}

// IsPhoto reports whether a file is a picture that models take.
func IsPhoto(f conversation.File) bool {
	const maxPhoto = 5 << 20
	return f.Size <= maxPhoto && slices.Contains([]string{"image/jpeg", "image/png", "image/webp"}, f.MIME)
}

func photosOf(line conversation.Line) (photos []conversation.File) {
	for _, f := range line.Files {
		if IsPhoto(f) {
			photos = append(photos, f)
		}
	}
	return photos
}

// withNote adds a note to the end of a prompt, in the one way that keeps it well formed. It leaves messages as they were.
func withNote(messages []Message, note string) []Message {
	if note == "" {
		return messages
	}
	if len(messages) == 0 || messages[len(messages)-1].Role == Assistant {
		return append(slices.Clip(messages), Message{Role: User, Text: aside(note)})
	}
	messages = slices.Clone(messages)
	messages[len(messages)-1].Text += "\n\n" + aside(note)
	return messages
}

// showPhotos loads the conversation's photos for an agent that can see, and tells any other that it cannot.
func (v *visit) showPhotos(ctx context.Context) error {
	for i := range v.messages {
		m := &v.messages[i]
		if len(m.photos) > 0 && !v.Vision {
			m.Text += "\n" + aside("You cannot see photos.")
			continue
		}
		for _, photo := range m.photos {
			data, err := v.run.turn.Desk.Load(ctx, photo.ID)
			if err != nil {
				return err
			}
			m.Images = append(m.Images, Image{MIME: photo.MIME, Data: data})
		}
	}
	return nil
}

// retrieve joins the agent's best passages to the current message, for this visit only.
func (v *visit) retrieve(ctx context.Context) {
	current := &v.messages[len(v.messages)-1]
	step := conversation.Step{Kind: conversation.Retrieval}
	var err error
	if current.Passages, err = v.Knowledge.Search(ctx, current.Text); err != nil {
		step.Error = err.Error()
	}
	var sources []string
	for _, p := range current.Passages {
		if !slices.Contains(sources, p.Source) {
			sources = append(sources, p.Source)
		}
	}
	if step.Subject = strings.Join(sources, ", "); step.Subject != "" || err != nil {
		v.record("knowledge", step)
	}
}
