package channeltest

import (
	"context"
	"fmt"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// File is a photo, recording or document, in either direction.
type File struct {
	Medium     channels.Medium
	Name, MIME string
	Data       []byte
}

// Reply answers a message as the router would: it moves the inbox and the reply into the transcript,
// then formats the reply and sends its parts. It stops at the first failure.
func (g *Gateway) Reply(ctx context.Context, channel channels.Channel, to channels.Message, markdown string) error {
	return g.SendLine(ctx, channel, to, conversation.Line{Role: conversation.Agent, Agent: "agent", Text: markdown})
}

// SendFile is Reply for a file with no words.
func (g *Gateway) SendFile(ctx context.Context, channel channels.Channel, to channels.Message, file File) error {
	return g.SendLine(ctx, channel, to, conversation.Line{Role: conversation.Agent, Agent: "agent"}, file)
}

// SendLine is Reply for a line by anyone. Its files follow its words.
func (g *Gateway) SendLine(ctx context.Context, channel channels.Channel, to channels.Message, line conversation.Line, files ...File) error {
	line = g.commit(to.From, line, files)
	var payloads [][]byte
	if line.Text != "" || len(files) == 0 {
		payloads = channel.Format(line.Text)
	}
	for _, payload := range payloads {
		if err := g.send(ctx, channel, to, conversation.Part{Line: line.Seq, Payload: payload}, nil); err != nil {
			return err
		}
	}
	for i, file := range files {
		if err := g.send(ctx, channel, to, conversation.Part{Line: line.Seq, File: &line.Files[i]}, file.Data); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gateway) send(ctx context.Context, channel channels.Channel, to channels.Message, part conversation.Part, data []byte) error {
	g.mu.Lock()
	g.parts++
	part.Key = fmt.Sprint("part.", g.parts)
	g.mu.Unlock()

	recipient := channels.Recipient{Contact: to.From, LastHeard: to.SentAt, LastRef: to.Ref}
	if to.SentAt.IsZero() {
		recipient.LastHeard = time.Now()
	}
	return channel.Send(ctx, recipient, channels.Outgoing{Part: part, Data: data})
}

// commit empties a contact's inbox into their transcript, and adds a reply.
func (g *Gateway) commit(to conversation.Contact, reply conversation.Line, files []File) conversation.Line {
	defer g.change()()
	s := g.session(to)
	for _, m := range s.inbox {
		var attached []File
		if a := m.Attachment; a != nil {
			attached = []File{{Name: a.Name, MIME: a.MIME, Data: a.Data}}
		}
		s.add(conversation.Line{At: m.At, Role: conversation.Customer, Text: m.Text}, attached)
	}
	s.inbox, reply.At = nil, time.Now()
	return s.add(reply, files)
}

func (s *session) add(line conversation.Line, files []File) conversation.Line {
	line.Seq = int64(len(s.lines))
	for _, file := range files {
		id := fmt.Sprint("file", len(s.files))
		s.files[id] = file.Data
		line.Files = append(line.Files, conversation.File{ID: id, Name: file.Name, MIME: file.MIME, Size: int64(len(file.Data))})
	}
	s.lines = append(s.lines, line)
	return line
}
