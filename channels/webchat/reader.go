package webchat

import (
	"context"
	"html/template"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// history is the most lines that a page is sent at once.
const history = 200

// news is what has become of a transcript.
type news struct {
	Whole   bool     `json:"whole,omitempty"` // Lines replace those that the page has, rather than follow them
	Lines   []bubble `json:"lines"`
	Waiting []bubble `json:"waiting"` // all of the visitor's messages that are stored but not yet answered
}

// author is whose a bubble is.
type author string

const (
	byVisitor author = "visitor"
	byBot     author = "bot"
	byStaff   author = "staff"
)

// bubble is all that a visitor may see of a line. Their own has Text, and any other has HTML.
type bubble struct {
	At    time.Time     `json:"at"`
	By    author        `json:"by"`
	Text  string        `json:"text,omitempty"`
	Reset bool          `json:"reset,omitempty"` // the text is that command
	HTML  template.HTML `json:"html,omitempty"`
	Name  string        `json:"name,omitempty"` // of the agent that wrote it
	Files []shownFile   `json:"files,omitempty"`
}

// reader follows one visitor's transcript.
type reader struct {
	chat    *Chat
	visitor conversation.Address
	last    conversation.Line // the latest that it has read, if any
}

// read returns what is new. It starts at the last line that it knows: if that is gone, so is the session that the page shows.
func (r *reader) read(ctx context.Context) (*news, error) {
	lines, waiting, err := r.chat.gateway.Transcript(ctx, r.visitor, r.last.Seq, history)
	if err != nil {
		return nil, err
	}
	r.chat.started.Add(r.visitor.Chat, len(lines)+len(waiting) > 0)
	n := &news{Whole: r.last.At.IsZero(), Lines: []bubble{}, Waiting: []bubble{}}
	if !n.Whole {
		if len(lines) == 0 || lines[0].Seq != r.last.Seq || !lines[0].At.Equal(r.last.At) {
			r.last = conversation.Line{}
			return r.read(ctx)
		}
		lines = lines[1:]
	}
	for _, line := range lines {
		n.Lines, r.last = append(n.Lines, r.bubbleOf(line)), line
	}
	for _, m := range waiting {
		n.Waiting = append(n.Waiting, waitingBubble(m))
	}
	return n, nil
}

func (r *reader) bubbleOf(line conversation.Line) bubble {
	b := bubble{At: line.At, By: byBot}
	for _, file := range line.Files {
		b.Files = append(b.Files, show(file))
	}
	switch {
	case line.Role == conversation.Customer:
		b.By, b.Text, b.Reset = byVisitor, line.Text, len(line.Files) == 0 && channels.KindOf(line.Text) == channels.Reset
		return b
	case line.Role == conversation.Operator:
		b.By = byStaff
	case line.Agent != "":
		b.Name = r.chat.options.AgentName(line.Agent)
	}
	b.HTML = toHTML(line.Text)
	return b
}

func waitingBubble(m channels.Message) bubble {
	b := bubble{At: m.At, By: byVisitor, Text: m.Text, Reset: m.Kind == channels.Reset}
	if a := m.Attachment; a != nil {
		b.Files = []shownFile{show(conversation.File{Name: a.Name, MIME: a.MIME, Size: a.Size})}
	}
	return b
}
