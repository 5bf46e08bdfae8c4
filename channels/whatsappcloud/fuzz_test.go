package whatsappcloud_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels/channeltest"
	fake "switchboard/channels/whatsappcloud/whatsappcloudtest"
)

func FuzzASignedPostIsStoredWithAnAddressOrRefused(f *testing.F) {
	meta := fake.Start(f)
	f.Add(fake.Notification(meta.Message(ana, fake.Text("hi")), meta.Echo(ben, fake.Text("hello"))))
	f.Add(fake.Notification(meta.Message(ben, fake.Content("image", fake.Object{"id": "1", "caption": "a"}))))
	f.Add(fake.Notification(meta.Message(ana, fake.Content("interactive", fake.Object{"button_reply": fake.Object{"title": 7}}))))
	f.Add(fake.Notification(fake.Status(fake.Sent{ID: "wamid.1"}, "failed")))
	f.Fuzz(func(t *testing.T, body []byte) {
		gateway, mux, answer := channeltest.NewGateway(), http.NewServeMux(), httptest.NewRecorder()
		newNumber(t, meta).Mount(mux, gateway)
		request := httptest.NewRequest(http.MethodPost, "/webhooks/wa", bytes.NewReader(body))
		request.Header.Set("X-Hub-Signature-256", fake.Signature(body, fake.AppSecret))
		if mux.ServeHTTP(answer, request); answer.Code != http.StatusOK {
			require.Equal(t, http.StatusBadRequest, answer.Code, "Meta would post it for a week")
			require.Empty(t, gateway.Offered())
		}
		for _, m := range gateway.Offered() {
			require.NotEmpty(t, m.ID)
			require.NotEmpty(t, m.From.Chat)
		}
	})
}
