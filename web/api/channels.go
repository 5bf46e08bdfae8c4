package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/skip2/go-qrcode"

	"switchboard/channels"
	"switchboard/router"
	"switchboard/web/access"
)

// Channel is a bot, number or web chat, and how it is doing.
type Channel struct {
	ID          string    `json:"id"`
	Team        string    `json:"team"`
	Project     string    `json:"project,omitempty"`
	URL         string    `json:"url,omitempty" doc:"A web chat's address"`
	Problem     string    `json:"problem,omitempty" doc:"Why it is down, and the remedy"`
	Since       time.Time `json:"since,omitzero" required:"false"`
	Pairs       bool      `json:"pairs" doc:"It is linked to a phone"`
	WritesFirst bool      `json:"writes_first" doc:"The business can begin a conversation on it"`
}

// ChannelList is the channels, by ID.
type ChannelList struct {
	Channels []Channel `json:"channels" nullable:"false"`
}

// Pairing is an event of a pairing: a code to show, and last the number that was linked or why none was.
type Pairing struct {
	channels.PairCode
	PNG    []byte `json:"png,omitempty" doc:"The QR code as a picture"`
	Linked string `json:"linked,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Template is a message that WhatsApp has approved in advance.
type Template struct {
	Name       string   `json:"name" maxLength:"512"`
	Language   string   `json:"language,omitempty" maxLength:"20"`
	Parameters []string `json:"parameters,omitempty" maxItems:"100"`
}

type (
	writeFirstInput struct {
		ByID
		Key  string `header:"Idempotency-Key" maxLength:"200"`
		Body struct {
			To string `json:"to" minLength:"1" maxLength:"200" doc:"A phone number with its country code, or a chat ID"`
			Outgoing
			Template   *Template  `json:"template,omitempty" doc:"Sent in place of the text, which the transcript then shows for it"`
			Agent      string     `json:"agent,omitempty" maxLength:"100" doc:"Who handles the reply"`
			Attributes Attributes `json:"attributes,omitempty" maxProperties:"50"`
		}
	}
	pairInput struct {
		ByID
		Body *pairRequest
	}
	pairRequest struct {
		Phone string `json:"phone,omitempty" maxLength:"40" doc:"Gives a code to type, in place of QR codes"`
	}
)

const channelPath = "/api/v1/channels/{id}"

func (s *Service) channelRoutes(api huma.API) {
	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/channels", name: "list-channels", summary: "List the channels, and their health"},
		func(ctx context.Context, _ *struct{}) (ChannelList, error) { return ChannelList{s.Channels(ctx)}, nil })
	serve(api, route{
		role: access.Operator, method: http.MethodPost, path: channelPath + "/messages", name: "write-first",
		summary: "Write to a phone number or chat, and create its session if need be", status: http.StatusAccepted, maxBody: maxMessageBody,
	}, s.writeFirst)
	huma.Register(api, route{
		role: access.Admin, method: http.MethodPost, path: channelPath + "/pair", name: "pair", summary: "Link a phone; the codes and the outcome come as server-sent events",
	}.operation(), s.pair)
}

// Channels lists the channels that the caller may see.
func (s *Service) Channels(ctx context.Context) []Channel {
	all := slices.DeleteFunc(s.Router.Channels(ctx), func(h router.ChannelHealth) bool { return !access.From(ctx).Sees(h.Project) })
	return each(all, func(h router.ChannelHealth) Channel {
		return Channel{ID: h.Name, Team: h.Team, Project: h.Project, URL: s.Chats[h.Name], Problem: h.Problem, Since: h.Since.UTC(), Pairs: h.Pairs, WritesFirst: h.WritesFirst}
	})
}

func (s *Service) channel(ctx context.Context, id string) (Channel, error) {
	for _, channel := range s.Channels(ctx) {
		if channel.ID == id {
			return channel, nil
		}
	}
	return Channel{}, huma.Error404NotFound("no such channel")
}

func (s *Service) writeFirst(ctx context.Context, in *writeFirstInput) (Written, error) {
	if _, err := s.channel(ctx, in.ID); err != nil {
		return Written{}, err
	}
	if err := in.Body.Attributes.check("body.attributes"); err != nil {
		return Written{}, err
	}
	message := in.Body.outbound(in.Key)
	message.Template, message.Agent, message.Attributes = (*channels.Template)(in.Body.Template), in.Body.Agent, in.Body.Attributes
	written, err := s.Router.WriteFirst(ctx, in.ID, in.Body.To, message)
	return Written{string(written.Session), written.Duplicate}, s.problem(ctx, err)
}

func (s *Service) pair(ctx context.Context, in *pairInput) (*huma.StreamResponse, error) {
	channel, err := s.channel(ctx, in.ID)
	if err != nil {
		return nil, err
	} else if !channel.Pairs {
		return nil, huma.Error409Conflict("only a channel of type whatsapp is linked to a phone")
	}
	phone := ""
	if in.Body != nil {
		phone = in.Body.Phone
	}
	return stream(func(to events) {
		var linked string
		var err error
		codes := make(chan channels.PairCode)
		keepAliveDuring(to, func() {
			linked, err = s.Router.Pair(ctx, in.ID, phone, func(code channels.PairCode) { codes <- code })
		}, codes, func(code channels.PairCode) { send(to, "", pairingOf(code)) })
		if err != nil {
			send(to, "", Pairing{Error: err.Error()})
			return
		}
		s.record(ctx, channel.Project, "channel.pair", in.ID, "")
		send(to, "", Pairing{Linked: linked})
	}), nil
}

func pairingOf(code channels.PairCode) Pairing {
	const pixelsPerModule = -8                                    // a negative size is the library's way to say so
	png, _ := qrcode.Encode(code.QR, qrcode.Low, pixelsPerModule) // there is none for a code to type
	return Pairing{PairCode: code, PNG: png}
}
