package whatsappcloud_test

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/whatsappcloud"
	fake "switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/conversation"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	ana = fake.Customer{UserID: "US.41", Phone: "15550101", Name: "Ana"}
	ben = fake.Customer{UserID: "US.42", Name: "Ben", Username: "ben.rides"} // hides his number
)

// shop is a number between a fake Meta and a fake gateway.
type shop struct {
	*whatsappcloud.Number
	meta    *fake.Server
	gateway *channeltest.Gateway
	url     string
}

type change = func(*whatsappcloud.Options)

func newNumber(t testing.TB, meta *fake.Server, changes ...change) *whatsappcloud.Number {
	client := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	options := whatsappcloud.Options{
		Name: "wa", PhoneNumberID: fake.PhoneNumberID, Token: fake.Token, AppSecret: fake.AppSecret, VerifyToken: fake.VerifyToken,
		APIURL: meta.URL, APIVersion: fake.Version, Client: client, Log: slog.New(slog.DiscardHandler),
	}
	for _, change := range changes {
		change(&options)
	}
	return whatsappcloud.New(options)
}

func mount(t testing.TB, gateway *channeltest.Gateway, changes ...change) *shop {
	s := &shop{meta: fake.Start(t), gateway: gateway}
	s.Number = newNumber(t, s.meta, changes...)
	s.url = gateway.Serve(t, s.Number)
	s.meta.Subscribe(t, s.url+"/webhooks/wa")
	return s
}

func open(t testing.TB, changes ...change) *shop {
	s := mount(t, channeltest.NewGateway(), changes...)
	s.gateway.Receive(t, s.Number)
	s.gateway.AwaitUp(t)
	return s
}

// hear posts a message that must be stored.
func (s *shop) hear(t testing.TB, from fake.Customer, content fake.Object) channels.Message {
	s.meta.Notify(t, s.meta.Message(from, content))
	return s.gateway.Next(t)
}

func failure(t *testing.T, err error) channels.Failure {
	t.Helper()
	var sorted *channels.SendError
	require.ErrorAs(t, err, &sorted)
	return sorted.Failure
}

func TestTheNumberKeepsTheContractOfAChannel(t *testing.T) {
	customers := map[channeltest.Customer]fake.Customer{channeltest.Ana: ana, channeltest.Ben: ben}
	kinds := map[channels.Medium]string{channels.Voice: "audio", channels.Photo: "image", channels.Document: "document"}
	media := map[string]channels.Medium{"image": channels.Photo, "document": channels.Document}
	refusals := map[channels.Failure]fake.Refusal{
		channels.Unknown: {Drop: true}, channels.Temporary: {Code: 131016}, channels.RateLimited: {Code: 131056}, channels.Permanent: {Code: 131026},
	}
	channeltest.Run(t, channeltest.Platform{
		Media:      []channels.Medium{channels.Voice, channels.Photo, channels.Document},
		Unreadable: true,
		Failures:   []channels.Failure{channels.Unknown, channels.Temporary, channels.RateLimited, channels.Permanent},
		Start: func(t *testing.T, gateway *channeltest.Gateway) channeltest.Harness {
			s := mount(t, gateway)
			offer := func(from channeltest.Customer, content fake.Object) channeltest.Offer {
				body := fake.Notification(s.meta.Message(customers[from], content))
				return func() bool { return s.meta.Post(t, body) == http.StatusOK }
			}
			return channeltest.Harness{
				Channel: s.Number,
				Secrets: []string{fake.Token, fake.AppSecret, fake.VerifyToken},
				Write:   func(from channeltest.Customer, text string) channeltest.Offer { return offer(from, fake.Text(text)) },
				WriteFile: func(from channeltest.Customer, file channeltest.File, caption string) channeltest.Offer {
					id := s.meta.Keep(fake.File{MIME: file.MIME, Data: file.Data})
					return offer(from, fake.Content(kinds[file.Medium], fake.Object{"id": id, "mime_type": file.MIME, "filename": file.Name, "caption": caption}))
				},
				WriteUnreadable: func(from channeltest.Customer) channeltest.Offer {
					return offer(from, fake.Content("sticker", fake.Object{"id": "7"}))
				},
				Next: func(to channeltest.Customer) channeltest.Shown {
					sent := s.meta.Next(t, customers[to])
					return channeltest.Shown{Text: sent.Text, File: channeltest.File{Medium: media[sent.Type], Name: sent.Filename, Data: sent.File.Data}}
				},
				Refuse: func(failure channels.Failure) { s.meta.Refuse(refusals[failure]) },
			}
		},
	})
}

func TestCheckNamesTheNumberOrTheRemedy(t *testing.T) {
	meta := fake.Start(t)
	identity, err := newNumber(t, meta).Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, fake.Phone, identity)

	_, err = newNumber(t, meta, func(o *whatsappcloud.Options) { o.Token = "EAAstale" }).Check(t.Context())
	require.ErrorContains(t, err, "make a permanent one")
	assert.NotContains(t, err.Error(), "EAAstale", "Meta repeats a token that it refuses")

	_, err = newNumber(t, meta, func(o *whatsappcloud.Options) { o.PhoneNumberID = "15550100000" }).Check(t.Context())
	assert.ErrorContains(t, err, "check phone_number_id")
}

func TestAnAddressResolvesToTheContactThatItsMessagesComeFrom(t *testing.T) {
	s := open(t)
	for written, customer := range map[string]fake.Customer{"+1 (555) 0101": {Phone: "15550101"}, " US.42 ": {UserID: "US.42"}} {
		contact, err := s.Resolve(t.Context(), written)
		require.NoError(t, err)
		assert.Equal(t, s.hear(t, customer, fake.Text("hi")).From, contact)
	}
	for _, written := range []string{"", "Ana", "0555 0101", "US.", "US.4/2"} {
		_, err := s.Resolve(t.Context(), written)
		assert.ErrorIs(t, err, channels.ErrBadRequest, written)
	}
}

func TestACustomerIsKnownByUserIDWithThePhoneAsAnAlias(t *testing.T) {
	s := open(t)
	at := func(chat string) conversation.Address {
		return conversation.Address{Channel: "wa", Account: fake.PhoneNumberID, Chat: chat}
	}
	both := conversation.Contact{Address: at("US.41"), Name: "Ana", Phone: "+15550101", Aliased: true, Alias: "+15550101"}
	assert.Equal(t, both, s.hear(t, ana, fake.Text("hi")).From)
	assert.Equal(t, both, s.hear(t, ana, fake.Object{"from_user_id": nil, "text": fake.Object{"body": "my ID is only in the contacts"}}).From)
	assert.Equal(t, conversation.Contact{Address: at("US.42"), Name: "Ben", Username: "ben.rides", Aliased: true}, s.hear(t, ben, fake.Text("hi")).From)
	assert.Equal(t, conversation.Contact{Address: at("+15550103"), Phone: "+15550103", Aliased: true},
		s.hear(t, fake.Customer{Phone: "15550103"}, fake.Text("hi")).From)
}
