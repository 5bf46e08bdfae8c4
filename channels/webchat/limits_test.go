package webchat_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/webchat"
	"switchboard/conversation"
	"switchboard/web/webtest"
)

func TestBadMessagesAreRefusedAndStoreNothing(t *testing.T) {
	g := start(t, nil)
	v := newVisitor(t, g)
	for body, status := range map[string]int{
		"":                                       http.StatusBadRequest,
		`{"id":"1","text":7}`:                    http.StatusBadRequest,
		message(t, "", "hello"):                  http.StatusBadRequest,
		message(t, strings.Repeat("1", 65), "a"): http.StatusBadRequest,
		message(t, "1", " \n"):                   http.StatusBadRequest,
		message(t, "1", strings.Repeat("ñ", 4001)):    http.StatusRequestEntityTooLarge,
		message(t, "1", strings.Repeat("a", 100_000)): http.StatusRequestEntityTooLarge,
	} {
		assert.Equal(t, status, v.post(body).Status, "%.40s", body)
	}
	list, err := g.API.List(t.Context(), "", 0)
	require.NoError(t, err)
	assert.Empty(t, list.Sessions)

	v.say(strings.Repeat("ñ", 4000))
}

func TestAnOutageIsA503AndUsesUpNoLimit(t *testing.T) {
	g := start(t, nil)
	v := newVisitor(t, g)
	g.Store.Down.Store(true)
	assert.Equal(t, http.StatusServiceUnavailable, g.Do("GET", path+"/events", "", "Authorization", "Bearer "+v.secret).Status)
	assert.Equal(t, http.StatusServiceUnavailable, v.post(message(t, "1", "hello")).Status)
	g.Store.Down.Store(false)

	g.Store.Full.Store(true)
	for range 50 {
		refused := v.post(message(t, "1", "hello"))
		require.Equal(t, http.StatusServiceUnavailable, refused.Status)
		require.NotContains(t, refused.Body, webtest.ErrDown.Error())
	}
	g.Store.Full.Store(false)
	v.say("hello")
}

// desk is a chat with no network and no router, so that it runs on a fake clock and requests can be from any address.
type desk struct {
	channels.Gateway
	t     *testing.T
	mux   *http.ServeMux
	inbox *sync.Map // the latest message of each chat
}

func newDesk(t *testing.T, inbox *sync.Map) *desk {
	d := &desk{t: t, mux: http.NewServeMux(), inbox: inbox}
	webchat.New(webchat.Options{Token: "front-desk"}).Mount(d.mux, d)
	return d
}

func atDesk(t *testing.T, test func(*testing.T, *desk)) {
	synctest.Test(t, func(t *testing.T) { test(t, newDesk(t, &sync.Map{})) })
}

func (d *desk) Accept(_ context.Context, messages ...channels.Message) error {
	d.inbox.Store(messages[0].From.Chat, messages)
	return nil
}

func (d *desk) Transcript(_ context.Context, of conversation.Address, _ int64, _ int) ([]conversation.Line, []channels.Message, error) {
	stored, _ := d.inbox.Load(of.Chat)
	waiting, _ := stored.([]channels.Message)
	return nil, waiting, nil
}

// serve returns once the handler has ended or waits.
func (d *desk) serve(ctx context.Context, method, route, address string, visitor int) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, path+route, strings.NewReader(message(d.t, rand.Text(), "hello")))
	request.RemoteAddr = address + ":1234"
	request.Header.Set("Authorization", fmt.Sprintf("Bearer %032d", visitor))
	request.Header.Set("X-Forwarded-For", rand.Text())
	response := httptest.NewRecorder()
	go d.mux.ServeHTTP(response, request)
	synctest.Wait()
	return response
}

func (d *desk) post(address string, visitor int) *httptest.ResponseRecorder {
	return d.serve(d.t.Context(), "POST", "/messages", address, visitor)
}

func assertTooMany(t *testing.T, response *httptest.ResponseRecorder, reason, retryAfter string) {
	t.Helper()
	assert.Equal(t, http.StatusTooManyRequests, response.Code)
	assert.Contains(t, response.Body.String(), reason)
	assert.Equal(t, retryAfter, response.Header().Get("Retry-After"))
}

func TestAnAddressMaySendThirtyMessagesAMinute(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		for range 30 {
			require.Equal(t, http.StatusNoContent, d.post("192.0.2.1", 1).Code)
		}
		assertTooMany(t, d.post("192.0.2.1", 1), "too_many_messages", "2")
		assertTooMany(t, d.post("[::ffff:192.0.2.1]", 2), "too_many_messages", "2")
		assert.Equal(t, http.StatusNoContent, d.post("192.0.2.2", 2).Code)
		time.Sleep(2 * time.Second)
		assert.Equal(t, http.StatusNoContent, d.post("192.0.2.1", 1).Code)
	})
}

func TestAnIPv6NetworkMayStartThirtySessionsAnHourAndGoOnWithThem(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		for visitor := range 30 {
			require.Equal(t, http.StatusNoContent, d.post(fmt.Sprintf("[2001:db8::%d]", visitor), visitor).Code)
		}
		time.Sleep(time.Minute)
		assertTooMany(t, d.post("[2001:db8::ffff:1]", 30), "too_many_sessions", "60")
		assert.Equal(t, http.StatusNoContent, d.post("[2001:db8::1]", 1).Code)
		assert.Equal(t, http.StatusNoContent, d.post("[2001:db8:0:1::1]", 30).Code)
	})
}

func TestAnAddressMayHoldFiftyStreamsAndOpenTwoASecond(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		open := func(ctx context.Context, streams int) {
			for visitor := range streams {
				require.Equal(t, http.StatusOK, d.serve(ctx, "GET", "/events", "192.0.2.1", visitor).Code)
			}
		}
		for _, round := range []struct {
			streams    int
			retryAfter string
		}{{50, "15"}, {50, "15"}, {20, "1"}} {
			ctx, cancel := context.WithCancel(t.Context())
			open(ctx, round.streams)
			assertTooMany(t, d.serve(ctx, "GET", "/events", "192.0.2.1", 0), "too_many_streams", round.retryAfter)
			assert.Equal(t, http.StatusOK, d.serve(ctx, "GET", "/events", "192.0.2.2", 0).Code)
			cancel()
			synctest.Wait()
		}
	})
}

func TestAStreamNoticesWhatAnotherGatewayStored(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		events := d.serve(t.Context(), "GET", "/events", "192.0.2.1", 1)
		newDesk(t, d.inbox).post("192.0.2.1", 1)
		time.Sleep(15 * time.Second)
		synctest.Wait()
		assert.Contains(t, events.Body.String(), "hello")
	})
}
