package whatsappcloud_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/whatsappcloud"
	fake "switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/secrets"
)

func TestTheChallengeIsAnsweredAsTextAndOnlyForTheVerifyToken(t *testing.T) {
	mux := http.NewServeMux()
	newNumber(t, fake.Start(t), func(o *whatsappcloud.Options) { o.Name = "{wa}" }).Mount(mux, channeltest.NewGateway())
	ask := func(query string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/webhooks/%7Bwa%7D?hub.challenge=<html>&"+query, nil))
		return answer
	}
	answer := ask("hub.mode=subscribe&hub.verify_token=" + fake.VerifyToken)
	assert.Equal(t, "<html>", answer.Body.String())
	assert.Contains(t, answer.Header().Get("Content-Type"), "text/plain")
	for _, query := range []string{"hub.mode=subscribe", "hub.mode=subscribe&hub.verify_token=guess", "hub.verify_token=" + fake.VerifyToken} {
		assert.Equal(t, http.StatusForbidden, ask(query).Code, query)
	}
}

func TestBadPostsAreRefusedAndChangeNothing(t *testing.T) {
	s := open(t)
	body := fake.Notification(s.meta.Message(ana, fake.Text("hi")))
	right := fake.Signature(body, fake.AppSecret)
	for _, signature := range []string{"", "sha256=", "sha256=00", right + "zz", right[len("sha256="):], fake.Signature(body, fake.Token)} {
		assert.Equal(t, http.StatusUnauthorized, s.meta.PostSigned(t, body, signature), signature)
	}
	for _, malformed := range []string{"", "[]", "null", `{"object":"page"}`, string(body[:len(body)-1])} {
		assert.Equal(t, http.StatusBadRequest, s.meta.Post(t, []byte(malformed)), malformed)
	}
	full := append(bytes.Repeat([]byte(" "), 3<<20-len(body)), body...)
	assert.Equal(t, http.StatusRequestEntityTooLarge, s.meta.Post(t, append(full, ' ')))
	assert.Empty(t, s.gateway.Offered())

	assert.Equal(t, http.StatusOK, s.meta.Post(t, full))
	assert.Len(t, s.gateway.Messages(), 1)
}

func TestEveryItemOfABatchIsHandledWhateverIsBesideIt(t *testing.T) {
	s := open(t)
	s.meta.Notify(t,
		fake.Status(fake.Sent{ID: "wamid.unknown"}, "read"),
		s.meta.Message(ana, fake.Text("from Ana")),
		fake.Object{"field": "account_update", "value": "odd"},
		fake.Change(fake.PhoneNumberID, "messages", fake.Object{"contacts": 7, "statuses": []any{nil, "x"}, "messages": []any{
			3, nil, fake.Text("from nobody"),
			fake.Object{"id": "wamid.odd", "from": "15550103", "timestamp": "99999999999999", "type": "text", "text": []int{1}},
			fake.Object{"id": "wamid.last", "from": "15550103", "timestamp": 1790000000, "text": fake.Object{"body": "no type"}},
		}}),
		fake.Status(fake.Sent{ID: "wamid.ours", Tag: "part.1"}, "delivered"),
		s.meta.Message(ben, fake.Text("from Ben")),
	)
	require.Equal(t, []string{"from Ana", "text", "no type", "from Ben"}, s.gateway.Texts())
	odd, last := s.gateway.Messages()[1], s.gateway.Messages()[2]
	assert.Equal(t, channels.Unreadable, odd.Kind)
	assert.Zero(t, odd.SentAt, "a year past 9999 could not be stored")
	assert.Equal(t, time.Unix(1790000000, 0), last.SentAt)
	assert.Equal(t, "wamid.last", last.Ref)
	assert.Equal(t, 7*24*time.Hour, last.RetriedFor)
	assert.Equal(t, []channels.Receipt{{Key: "part.1", Delivery: channels.Delivered}}, s.gateway.Receipts())
}

func TestWithTheStoreDownMetaIsToldToRetry(t *testing.T) {
	s := open(t)
	s.gateway.Fail(errors.New("the disk is full"))
	for _, change := range []fake.Object{s.meta.Message(ana, fake.Text("hi")), fake.Status(fake.Sent{Tag: "part.1"}, "sent")} {
		assert.Equal(t, http.StatusServiceUnavailable, s.meta.Post(t, fake.Notification(change)))
	}
}

func TestNumbersShareAWebhookOnlyWithinOneApp(t *testing.T) {
	var directory whatsappcloud.Directory
	s := open(t, func(o *whatsappcloud.Options) { o.Directory = &directory })
	sibling := func(id string, appSecret secrets.Secret) *channeltest.Gateway {
		gateway := channeltest.NewGateway()
		newNumber(t, s.meta, func(o *whatsappcloud.Options) {
			o.Name, o.PhoneNumberID, o.AppSecret, o.Directory = "wa"+id, id, appSecret, &directory
		}).Mount(http.NewServeMux(), gateway)
		return gateway
	}
	sameApp, otherApp := sibling("200", fake.AppSecret), sibling("300", "another-secret")

	var changes []fake.Object
	for _, id := range []string{fake.PhoneNumberID, "200", "300", "400"} {
		changes = append(changes, fake.Change(id, "messages", fake.Object{
			"messages": []fake.Object{{"id": "wamid.same", "from": ana.Phone, "text": fake.Object{"body": "to " + id}}},
			"statuses": []fake.Object{{"status": "read", "biz_opaque_callback_data": "part." + id}},
		}))
	}
	s.meta.Notify(t, changes...)

	assert.Equal(t, []string{"to " + fake.PhoneNumberID}, s.gateway.Texts())
	require.Equal(t, []string{"to 200"}, sameApp.Texts())
	from := sameApp.Next(t).From
	assert.Equal(t, []string{"wa200", "200"}, []string{from.Channel, from.Account})
	assert.Equal(t, []channels.Receipt{{Key: "part.200", Delivery: channels.Read}}, sameApp.Receipts())
	assert.Empty(t, otherApp.Offered())
	assert.Empty(t, otherApp.Receipts())
}

func TestEachKindOfMessageIsNormalized(t *testing.T) {
	type obj = fake.Object
	type said = []channels.Message
	words := func(text string) said { return said{{Text: text}} }
	unreadable := func(name string) channels.Message { return channels.Message{Kind: channels.Unreadable, Text: name} }
	edit := func(to obj) obj { return fake.Content("edit", obj{"original_message_id": "wamid.0", "message": to}) }
	staff := func(text string) said { return said{{Kind: channels.Staff, Text: text}} }
	photo := fake.Content("image", obj{"id": "7", "mime_type": "image/jpeg", "caption": "/reset"})
	reaction := fake.Content("reaction", obj{"message_id": "wamid.0", "emoji": "👍"})

	for name, c := range map[string]struct {
		content obj
		echo    bool
		want    said
	}{
		"a photo waits for the rest of its album": {content: photo, want: said{{
			Text: "/reset", Linger: 2 * time.Second, Attachment: &channels.Attachment{Medium: channels.Photo, MIME: "image/jpeg", Ref: []byte("7")},
		}}},
		"a location": {
			content: fake.Content("location", obj{"latitude": 40.4, "longitude": -3.7, "name": "Park"}),
			want:    words("[location: Park; 40.400000, -3.700000]"),
		},
		"contacts": {
			content: fake.Content("contacts", []obj{
				{"name": obj{"formatted_name": "Cy"}, "phones": []obj{{"phone": "+1 555 0103"}}}, {"name": obj{"formatted_name": "Di"}},
			}),
			want: words("[contact: Cy; +1 555 0103]\n[contact: Di]"),
		},
		"a button": {content: fake.Content("interactive", fake.Content("button_reply", obj{"id": "b1", "title": "Yes"})), want: words("Yes")},
		"a list's row": {
			content: fake.Content("interactive", fake.Content("list_reply", obj{"id": "r1", "title": "Tune-up", "description": "Friday"})),
			want:    words("Tune-up (Friday)"),
		},
		"a template's button": {content: fake.Content("button", obj{"payload": "p", "text": "Confirm"}), want: words("Confirm")},
		"an edit":             {content: edit(fake.Text("at six")), want: said{{Text: "at six", Edited: true}}},
		"an edited caption":   {content: edit(photo), want: said{{Text: "/reset", Edited: true}}},
		"a video's caption":   {content: fake.Content("video", obj{"id": "7", "caption": "this noise"}), want: said{unreadable("video"), {Text: "this noise"}}},
		"an order":            {content: fake.Content("order", obj{"catalog_id": "1"}), want: said{unreadable("order")}},
		"unsupported content": {content: obj{"type": "unsupported"}, want: said{unreadable("unknown content")}},
		"a reaction":          {content: reaction},
		"a deletion":          {content: fake.Content("revoke", obj{"original_message_id": "wamid.0"})},
		"a new number":        {content: fake.Content("system", obj{"type": "user_changed_number", "wa_id": "15550109"})},
		"a group's message":   {content: obj{"group_id": "g1", "text": obj{"body": "hi all"}}},
		"staff's words":       {echo: true, content: fake.Text("/reset"), want: staff("/reset")},
		"staff's photo":       {echo: true, content: photo, want: staff("[image] /reset")},
		"staff's reaction":    {echo: true, content: reaction},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			change := s.meta.Message
			if c.echo {
				change = s.meta.Echo
			}
			s.meta.Notify(t, change(ana, c.content))
			var got said
			for _, m := range s.gateway.Messages() {
				assert.Equal(t, ana.UserID, m.From.Chat)
				assert.Equal(t, c.echo, m.Ref == "", "only a customer's message can be marked as read")
				got = append(got, channels.Message{Kind: m.Kind, Text: m.Text, Attachment: m.Attachment, Edited: m.Edited, Linger: m.Linger})
			}
			assert.Equal(t, c.want, got)
		})
	}
}

// BenchmarkTurn is one post and one reply over loopback, with the fakes' own work.
func BenchmarkTurn(b *testing.B) {
	s := open(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		require.NoError(b, s.gateway.Reply(b.Context(), s.Number, s.hear(b, ana, fake.Text(fmt.Sprint("open on day ", i))), "Yes, until six."))
		s.meta.Next(b, ana)
	}
}
