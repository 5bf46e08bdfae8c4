package console_test

import (
	"bytes"
	"crypto/rand"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const bikeShop = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  refund: {type: http, description: Refunds an order, method: POST, url: "http://127.0.0.1:1/refunds", risk: critical}
agents:
  sales: {name: Sales, purpose: advice and selling, model: test/sales}
  workshop: {name: Workshop, purpose: repairs, model: test/workshop}
  accounts: {name: Accounts, purpose: invoices and refunds, model: test/accounts, tools: [refund]}
teams:
  shop: {name: Bike shop, members: [sales, workshop, accounts], escalation: {}}
`

const refundArguments = `{"order":"A-1042","amount":49.90}`

// shopkeeper plays the bike shop's agents.
func shopkeeper(p agentstest.Prompt) (reply agentstest.Reply) {
	said := func(word string) bool { return strings.Contains(p.Last(), word) }
	switch {
	case said("Staff are being told"):
		reply = agentstest.Say("Someone from the shop will be with you shortly.")
	case !p.Fresh():
		reply = agentstest.Say("I have asked for your refund of 49.90.")
	case said("brakes") && p.Agent != "workshop":
		reply = agentstest.CallWith("transfer_to_workshop", `{"reason":"the brakes need repair"}`)
	case (said("refund") || said("invoice")) && p.Agent != "accounts":
		reply = agentstest.CallWith("transfer_to_accounts", `{"reason":"it is about a payment"}`)
	case said("refund"):
		reply = agentstest.CallWith("refund", refundArguments)
	case said("manager"):
		reply = agentstest.CallWith("ask_for_person", `{"summary":"Wants a quote for twelve delivery bikes."}`)
	case said("open"):
		reply = agentstest.Say("We are open from 9:00 to 18:00, Monday to Saturday.")
	default:
		reply = agentstest.Say(map[string]string{
			"sales":    "We have the **City 3** in sizes M and L, for 649.",
			"workshop": "Bring it in on Thursday at 10:00, and it will be ready by noon.",
			"accounts": "Your invoice is on its way by email.",
		}[p.Agent])
	}
	reply.Usage = conversation.Usage{Input: 1200, Output: 40, Cost: 0.002}
	return reply
}

type shop struct {
	*webtest.Gateway
	t      testing.TB
	refund *agentstest.Tool
}

func openShop(t testing.TB, o webtest.Options) shop {
	refund := agentstest.NewTool("refund", agents.Critical)
	if o.Script == nil {
		o.Script = shopkeeper
	}
	o.Config, o.Tools = bikeShop, map[string]agents.Toolbox{"refund": refund}
	return shop{webtest.Start(t, o), t, refund}
}

// on is the same shop, with customers who write on one of its Options.Platforms.
func (s shop) on(channel string) shop {
	g := *s.Gateway
	g.Platform, s.Gateway = g.Platforms[channel], &g
	return s
}

// chat has a customer say each text and get its answer, and returns their session.
func (s shop) chat(chat, name string, texts ...string) (session api.Transcript) {
	for _, text := range texts {
		s.Platform.Say(chat, name, text)
		session = s.Await(webtest.Answered)
	}
	return session
}

func (s shop) sendPhoto(chat, name, fileName, caption string) api.Transcript {
	picture := image.NewRGBA(image.Rect(0, 0, 160, 90))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: 150}), image.Point{}, draw.Src)
	var data bytes.Buffer
	require.NoError(s.t, png.Encode(&data, picture))
	require.NoError(s.t, s.Platform.Accept(s.t.Context(), channels.Message{
		ID: rand.Text(), From: conversation.Contact{Address: conversation.Address{Chat: chat}, Name: name}, Text: caption,
		Attachment: &channels.Attachment{Medium: channels.Photo, Name: fileName, MIME: "image/png", Data: data.Bytes()},
	}))
	return s.Await(webtest.Answered)
}

func pageOf(session api.Transcript) string { return "/console/sessions/" + session.ID }
