package whatsappcloud_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/whatsappcloud"
	fake "switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/conversation"
)

const key = "session.7.0"

func withTemplate(o *whatsappcloud.Options) { o.Template, o.TemplateLanguage = "follow_up", "en_US" }

// anaAfter is Ana, so long after her last message.
func anaAfter(silence time.Duration) channels.Recipient {
	address := conversation.Address{Channel: "wa", Account: fake.PhoneNumberID, Chat: ana.UserID}
	return channels.Recipient{Contact: conversation.Contact{Address: address, Phone: "+" + ana.Phone}, LastHeard: time.Now().Add(-silence)}
}

func (s *shop) send(t *testing.T, to channels.Recipient, markdown string) error {
	parts := s.Format(markdown)
	require.Len(t, parts, 1)
	return s.Send(t.Context(), to, channels.Outgoing{Part: conversation.Part{Key: key, Payload: parts[0]}})
}

func TestAReplyGoesToTheUserIDOrElseThePhone(t *testing.T) {
	s, to := open(t), anaAfter(23*time.Hour)
	require.NoError(t, s.send(t, to, "**Open** today"))
	sent := s.meta.Next(t, ana)
	assert.Equal(t, fake.Sent{ID: sent.ID, To: "US.41", Tag: key, Type: "text", Text: "*Open* today"}, sent)

	s.meta.Refuse(fake.Refusal{Code: 131062})
	require.NoError(t, s.send(t, to, "hi"))
	assert.Equal(t, "+15550101", s.meta.Next(t, ana).To)

	to.Phone = ""
	s.meta.Refuse(fake.Refusal{Code: 131062})
	assert.Equal(t, channels.Permanent, failure(t, s.send(t, to, "hi")))
}

func TestAnAddressOfAnotherNumberIsRefused(t *testing.T) {
	s, to := open(t), anaAfter(0)
	to.Account, to.LastRef = "200", "wamid.1"
	assert.Equal(t, channels.Permanent, failure(t, s.send(t, to, "hi")))
	require.Error(t, s.Typing(t.Context(), to))
	assert.Zero(t, s.meta.Unread(ana))
	assert.Empty(t, s.meta.Typed())
}

func TestTypingMarksTheLatestMessageAsRead(t *testing.T) {
	s, to := open(t), anaAfter(0)
	require.NoError(t, s.Typing(t.Context(), to), "with no message there is nothing to mark")
	to.LastRef = "wamid.9"
	require.NoError(t, s.Typing(t.Context(), to))
	assert.Equal(t, []string{"wamid.9"}, s.meta.Typed())
}

func TestFailuresAreSortedByCodeAndThenByStatus(t *testing.T) {
	for _, c := range []struct {
		refusal fake.Refusal
		want    channels.Failure
		says    string
		down    bool
	}{
		{fake.Refusal{Code: 190, Details: "bad " + fake.Token}, channels.Temporary, "token has expired", true},
		{fake.Refusal{Status: 401}, channels.Temporary, "token has expired", true},
		{fake.Refusal{Code: 200, Status: 403}, channels.Temporary, "lacks a permission", true},
		{fake.Refusal{Code: 100, Subcode: 33}, channels.Temporary, "check phone_number_id", true},
		{fake.Refusal{Code: 368}, channels.Temporary, "restricted", true},
		{fake.Refusal{Code: 131042}, channels.Temporary, "payment method", true},
		{fake.Refusal{Code: 130429}, channels.RateLimited, "too fast", false},
		{fake.Refusal{Code: 2, Status: 503}, channels.Temporary, "maintenance", false},
		{fake.Refusal{Code: 131000, Status: 400}, channels.Unknown, "without saying why", false},
		{fake.Refusal{Code: 131030}, channels.Permanent, "API Setup", false},
		{fake.Refusal{Code: 131047}, channels.Permanent, "set its template", false},
		{fake.Refusal{Code: 999999, Details: "something new"}, channels.Permanent, "error 999999: something new", false},
		{fake.Refusal{Code: 999999, Status: 500}, channels.Unknown, "error 999999", false},
		{fake.Refusal{Status: 502, Page: `{"error":{"message":"Bad Gateway"}}`}, channels.Unknown, "a proxy has failed", false},
		{fake.Refusal{Status: 429, Page: "Slow down"}, channels.RateLimited, "HTTP 429", false},
		{fake.Refusal{Status: 404, Page: "Not Found"}, channels.Temporary, "api_url is wrong", false},
		{fake.Refusal{Status: 200, Page: "<html>"}, channels.Unknown, "reading the Graph API's response", false},
		{fake.Refusal{Status: 200, Page: "{}"}, channels.Unknown, "names no message", false},
		{fake.Refusal{Drop: true}, channels.Unknown, "EOF", false},
	} {
		t.Run(c.says, func(t *testing.T) {
			s := open(t)
			s.meta.Refuse(c.refusal)
			var err *channels.SendError
			require.ErrorAs(t, s.send(t, anaAfter(0), "hi"), &err)
			assert.Equal(t, c.want, err.Failure)
			assert.Contains(t, err.Error(), c.says)
			assert.NotContains(t, err.Error(), fake.Token)
			if c.want == channels.Unknown {
				assert.Equal(t, time.Minute, err.RetryAfter, "time for a status to settle it")
			}
			assert.Equal(t, c.down, errors.Join(s.gateway.Reports()...) != nil)

			require.NoError(t, s.send(t, anaAfter(0), "hi"))
			s.gateway.AwaitUp(t)
		})
	}
}

func TestASendThatNeverConnectedIsKnownNotToHaveArrived(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	s := open(t, func(o *whatsappcloud.Options) { o.APIURL = untrusted.URL })
	assert.Equal(t, channels.Temporary, failure(t, s.send(t, anaAfter(0), "hi")))
}

func TestStatusesBecomeReceiptsForTheirPart(t *testing.T) {
	s := open(t)
	require.NoError(t, s.send(t, anaAfter(0), "hi"))
	sent := s.meta.Next(t, ana)
	s.meta.Notify(t, fake.Status(sent, "failed", fake.Refusal{Code: 131047, Details: "Re-engagement"}))
	s.meta.Notify(t, fake.Status(sent, "sent"), fake.Status(sent, "warning"), fake.Status(sent, "played"), fake.Status(sent, "failed"))
	assert.Equal(t, []channels.Receipt{
		{Key: key, Delivery: channels.Failed,
			Reason: "the customer has not written for 24 hours: send a template, or wait until they write (error 131047: Re-engagement)"},
		{Key: key, Delivery: channels.Sent},
		{Key: key, Delivery: channels.Read},
		{Key: key, Delivery: channels.Failed, Reason: "WhatsApp gave no reason"},
	}, s.gateway.Receipts())
	assert.Equal(t, []error{nil}, s.gateway.Reports())

	s.meta.Notify(t, fake.Status(sent, "failed", fake.Refusal{Code: 131042}))
	assert.ErrorContains(t, s.gateway.AwaitDown(t), "payment method")
}

func TestOutsideTheWindowATextNeedsATemplate(t *testing.T) {
	s, stranger := open(t), anaAfter(0)
	stranger.LastHeard = time.Time{}
	for _, to := range []channels.Recipient{anaAfter(24 * time.Hour), stranger} {
		err := s.send(t, to, "hi")
		assert.Equal(t, channels.Permanent, failure(t, err))
		require.ErrorContains(t, err, "24 hours")
	}
	assert.Zero(t, s.meta.Unread(ana))
}

func TestTheTemplateCarriesATextOnOneLine(t *testing.T) {
	s := open(t, withTemplate)
	const markdown = "Ready:\n\n- brakes\n- chain\t      (new)"
	require.NoError(t, s.send(t, anaAfter(25*time.Hour), markdown))
	s.meta.Refuse(fake.Refusal{Code: 131047})
	require.NoError(t, s.send(t, anaAfter(0), markdown), "Meta's word on the window counts too")
	for range 2 {
		sent := s.meta.Next(t, ana)
		assert.Equal(t, fake.Sent{
			ID: sent.ID, To: "US.41", Tag: key, Type: "template",
			Template: "follow_up", Language: "en_US", Parameters: []string{"Ready: • brakes • chain (new)"},
		}, sent)
	}
}

func longText() string {
	words := make([]string, 400)
	for i := range words {
		words[i] = fmt.Sprint("word", i)
	}
	return strings.Join(words, " ")
}

func TestALongTextGoesInSeveralTemplatesAndOnlyTheLastConfirmsIt(t *testing.T) {
	s := open(t, withTemplate)
	require.NoError(t, s.send(t, anaAfter(25*time.Hour), longText()))
	var carried []string
	for s.meta.Unread(ana) > 0 {
		assert.Empty(t, s.gateway.Receipts())
		sent := s.meta.Next(t, ana)
		carried = append(carried, sent.Parameters...)
		s.meta.Notify(t, fake.Status(sent, "delivered"))
	}
	assert.Equal(t, longText(), strings.Join(carried, " "))
	assert.Equal(t, []channels.Receipt{{Key: key, Delivery: channels.Delivered}}, s.gateway.Receipts())
}

func TestAFailureOfAnyOfItsTemplatesFailsALongText(t *testing.T) {
	s := open(t, withTemplate)
	s.meta.Refuse(fake.Refusal{}, fake.Refusal{Code: 131016})
	assert.Equal(t, channels.Unknown, failure(t, s.send(t, anaAfter(25*time.Hour), longText())), "some of it did arrive")

	s.meta.Notify(t, fake.Status(s.meta.Next(t, ana), "failed"))
	assert.Equal(t, []channels.Receipt{{Key: key, Delivery: channels.Failed, Reason: "WhatsApp gave no reason"}}, s.gateway.Receipts())
}

func TestANamedTemplateGoesToACustomerWhoHasNeverWritten(t *testing.T) {
	s := open(t)
	contact, err := s.Resolve(t.Context(), ana.Phone)
	require.NoError(t, err)
	for _, c := range []struct{ given, want []string }{{nil, nil}, {[]string{"Ana", "bike\n7"}, []string{"Ana", "bike 7"}}} {
		payload, err := s.FormatTemplate(channels.Template{Name: "ready", Language: "pt_BR", Parameters: c.given})
		require.NoError(t, err)
		require.NoError(t, s.Send(t.Context(), channels.Recipient{Contact: contact}, channels.Outgoing{Part: conversation.Part{Key: key, Payload: payload}}))
		sent := s.meta.Next(t, ana)
		assert.Equal(t, fake.Sent{ID: sent.ID, To: "+15550101", Tag: key, Type: "template", Template: "ready", Language: "pt_BR", Parameters: c.want}, sent)
	}
}

func TestATemplateThatMetaWouldRefuseIsABadRequest(t *testing.T) {
	s := open(t)
	for says, template := range map[string]channels.Template{
		"name":        {Name: "Bike Ready", Language: "en"},
		"language":    {Name: "ready", Language: "en-US"},
		"parameter 2": {Name: "ready", Language: "en", Parameters: []string{"Ana", " \n"}},
		"over 1024":   {Name: "ready", Language: "en", Parameters: []string{"Ana", strings.Repeat("a", 1022)}},
	} {
		_, err := s.FormatTemplate(template)
		require.ErrorIs(t, err, channels.ErrBadRequest)
		assert.ErrorContains(t, err, says)
	}
}
