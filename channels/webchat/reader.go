package webchat

import (
	"context"
	"html/template"
	"time"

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

// bubble is all that a visitor may see of a line. Their own has Text, and a reply has HTML.
type bubble struct {
	At   time.Time     `json:"at"`
	Text string        `json:"text,omitempty"`
	HTML template.HTML `json:"html,omitempty"`
	Name string        `json:"name,omitempty"` // of the agent that wrote it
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
		n.Waiting = append(n.Waiting, bubble{At: m.At, Text: m.Text})
	}
	return n, nil
}

func (r *reader) bubbleOf(line conversation.Line) bubble {
	if line.Role == conversation.Customer {
		return bubble{At: line.At, Text: line.Text}
	}
	reply := bubble{At: line.At, HTML: toHTML(line.Text)}
	if line.Agent != "" {
		reply.Name = r.chat.options.AgentName(line.Agent)
	}
	return reply
}
