package webhooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/secrets"
	"switchboard/webhooks"
)

func post(t *testing.T, secret secrets.Secret, handle http.HandlerFunc) error {
	server := httptest.NewServer(handle)
	defer server.Close()
	hook, err := webhooks.New(secrets.Secret(server.URL+"/hook"), secret, server.Client().Transport)
	require.NoError(t, err)
	return hook.Post(t.Context(), "event1", []byte(`{"type":"turn"}`))
}

func TestAPostIsSignedOverItsIDTimeAndBody(t *testing.T) {
	for _, secret := range []secrets.Secret{"a plain key", secrets.Secret("whsec_" + base64.StdEncoding.EncodeToString([]byte("a plain key")))} {
		require.NoError(t, post(t, secret, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mac := hmac.New(sha256.New, []byte("a plain key"))
			mac.Write([]byte("event1." + r.Header.Get("Webhook-Timestamp") + "." + string(body)))
			assert.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), r.Header.Get("Webhook-Signature"))
			assert.Equal(t, "event1", r.Header.Get("Webhook-Id"))
		}))
	}
	_, err := webhooks.New("http://127.0.0.1:1", "whsec_!", nil)
	require.ErrorContains(t, err, "not base64")
}

func TestFailuresAreSortedAndNoRedirectIsFollowed(t *testing.T) {
	for status, want := range map[int]channels.Failure{404: channels.Temporary, 503: channels.Temporary, 307: channels.Temporary, 410: channels.Permanent} {
		err := post(t, "", func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/hook", r.URL.Path)
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(status)
		})
		var failure *channels.SendError
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, want, failure.Failure, status)
		assert.Equal(t, 7*time.Second, failure.RetryAfter)
	}
}

func TestAnErrorDoesNotHoldTheAddress(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	hook, err := webhooks.New(secrets.Secret(server.URL+"/T0KEN"), "", http.DefaultTransport)
	require.NoError(t, err)
	err = hook.Post(t.Context(), "event1", nil)
	require.ErrorContains(t, err, "could not be reached")
	assert.NotContains(t, err.Error(), "T0KEN")
}
