package whatsapp_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"

	"switchboard/channels"
	"switchboard/channels/channeltest"
)

func TestTheChannelKeepsTheContract(t *testing.T) {
	channeltest.Run(t, channeltest.Platform{
		Start:      harness,
		Media:      []channels.Medium{channels.Voice, channels.Photo, channels.Document},
		Unreadable: true,
		Failures:   []channels.Failure{channels.Unknown, channels.Temporary, channels.RateLimited, channels.Permanent},
	})
}

func harness(t *testing.T, gateway *channeltest.Gateway) channeltest.Harness {
	f := newFixture(t)
	f.serveMedia()
	f.start()
	f.link(shop)
	f.stop()

	people := map[channeltest.Customer]person{channeltest.Ana: ana, channeltest.Ben: ben}
	refusals := map[channels.Failure]error{
		channels.Unknown:     whatsmeow.ErrMessageTimedOut,
		channels.Temporary:   whatsmeow.ErrNotConnected,
		channels.RateLimited: fmt.Errorf("%w 429", whatsmeow.ErrServerReturnedError),
		channels.Permanent:   fmt.Errorf("%w 463", whatsmeow.ErrServerReturnedError),
	}
	write := func(from channeltest.Customer, message *waE2E.Message) channeltest.Offer {
		gateway.AwaitUp(t)
		node := f.from(people[from], message)
		return func() bool {
			gateway.AwaitUp(t)
			acknowledged := f.deliver(node)
			if !acknowledged {
				require.Error(t, gateway.AwaitDown(t))
			}
			return acknowledged
		}
	}
	return channeltest.Harness{
		Channel: f.newNumber(),
		Write:   func(from channeltest.Customer, words string) channeltest.Offer { return write(from, text(words)) },
		WriteFile: func(from channeltest.Customer, file channeltest.File, caption string) channeltest.Offer {
			return write(from, f.media(file, caption))
		},
		WriteUnreadable: func(from channeltest.Customer) channeltest.Offer {
			return write(from, &waE2E.Message{StickerMessage: &waE2E.StickerMessage{}})
		},
		Next:   func(to channeltest.Customer) channeltest.Shown { return f.nextShown(people[to]) },
		Refuse: func(failure channels.Failure) { f.sendErr = refusals[failure] },
	}
}

// nextShown takes the first message that was sent to a person, and downloads its file as their phone would.
func (f *fixture) nextShown(to person) channeltest.Shown {
	i := slices.IndexFunc(f.sent, func(s sent) bool { return s.to == to.lid })
	require.GreaterOrEqual(f, i, 0, "nothing more was sent to %s", to.name)
	message := f.sent[i].message
	f.sent = slices.Delete(f.sent, i, i+1)

	shown := channeltest.Shown{Text: message.GetConversation()}
	var err error
	if photo := message.GetImageMessage(); photo != nil {
		shown.File.Medium = channels.Photo
		shown.File.Data, err = f.latest().Download(f.Context(), photo)
	} else if document := message.GetDocumentMessage(); document != nil {
		shown.File.Medium, shown.File.Name = channels.Document, document.GetFileName()
		shown.File.Data, err = f.latest().Download(f.Context(), document)
	}
	require.NoError(f, err)
	return shown
}
