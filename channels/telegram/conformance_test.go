package telegram_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/telegram/telegramtest"
)

func TestAPollingBotKeepsTheContract(t *testing.T) {
	conform(t, func(t *testing.T, _ *channeltest.Gateway) (fixture, func() bool) {
		f := fixture{api: telegramtest.New()}.restarted()
		return f, func() bool { return f.api.Confirms(t) }
	})
}

func TestAWebhookKeepsTheContract(t *testing.T) {
	conform(t, func(t *testing.T, gateway *channeltest.Gateway) (fixture, func() bool) {
		f := fixture{api: telegramtest.New()}.restarted(byWebhook)
		client := mount(gateway, f)
		return f, func() bool { return f.api.Deliver(t, client) == http.StatusOK }
	})
}

// conform runs the suite. Start also returns a way to have the pending update delivered, and to learn whether it was confirmed.
func conform(t *testing.T, start func(*testing.T, *channeltest.Gateway) (fixture, func() bool)) {
	refusals := map[channels.Failure]telegramtest.Refusal{
		channels.Unknown: telegramtest.Restarting, channels.Temporary: telegramtest.Unauthorized,
		channels.RateLimited: telegramtest.Flood(3), channels.Permanent: telegramtest.Blocked,
	}
	channeltest.Run(t, channeltest.Platform{
		Media:      []channels.Medium{channels.Voice, channels.Photo, channels.Document},
		Unreadable: true,
		Failures:   slices.Sorted(maps.Keys(refusals)),
		Start: func(t *testing.T, gateway *channeltest.Gateway) channeltest.Harness {
			f, deliver := start(t, gateway)
			offer := func(post func()) channeltest.Offer {
				return func() bool {
					if f.api.Pending() == 0 {
						post()
						post = f.api.Repeat
					}
					return deliver()
				}
			}
			return channeltest.Harness{
				Channel: f.Bot,
				Secrets: []string{tokenTail},
				Write: func(from channeltest.Customer, text string) channeltest.Offer {
					return offer(func() { f.api.Say(int64(from), text) })
				},
				WriteFile: func(from channeltest.Customer, file channeltest.File, caption string) channeltest.Offer {
					return offer(func() { f.api.Post(int64(from), attach(f.api, file, caption)) })
				},
				WriteUnreadable: func(from channeltest.Customer) channeltest.Offer {
					return offer(func() { f.api.Post(int64(from), `"sticker":{"file_id":"a"}`) })
				},
				Next:   func(to channeltest.Customer) channeltest.Shown { return asShown(f.api.Next(t, int64(to))) },
				Refuse: func(failure channels.Failure) { f.api.Refuse("sendMessage", refusals[failure]) },
			}
		},
	})
}

// attach is the members of a message with a file.
func attach(api *telegramtest.Server, file channeltest.File, caption string) string {
	uploaded := api.Upload(file.Data)
	switch file.Medium {
	case channels.Photo:
		return fmt.Sprintf(`"photo":[{%s},{%s}],"caption":%q`, api.Upload([]byte("thumbnail")), uploaded, caption)
	case channels.Voice:
		return fmt.Sprintf(`"voice":{%s}`, uploaded)
	}
	return fmt.Sprintf(`"document":{%s,"file_name":%q,"mime_type":%q},"caption":%q`, uploaded, file.Name, file.MIME, caption)
}

func asShown(sent telegramtest.Sent) channeltest.Shown {
	shown := channeltest.Shown{Text: sent.Text, File: channeltest.File{Name: sent.File.Name, Data: sent.File.Data}}
	if sent.File.Photo {
		shown.File.Medium = channels.Photo
	} else if sent.File.Data != nil {
		shown.File.Medium = channels.Document
	}
	return shown
}
