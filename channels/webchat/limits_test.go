package webchat_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels/channeltest"
)

func TestBadMessagesAreRefusedAndStoreNothing(t *testing.T) {
	s := newSite(t)
	for body, status := range map[string]int{
		"":                                         http.StatusBadRequest,
		`{"id":"1","text":7}`:                      http.StatusBadRequest,
		message("", "hello"):                       http.StatusBadRequest,
		message(strings.Repeat("1", 65), "a"):      http.StatusBadRequest,
		message("1", " \n"):                        http.StatusBadRequest,
		message("1", strings.Repeat("ñ", 4001)):    http.StatusRequestEntityTooLarge,
		message("1", strings.Repeat("a", 100_000)): http.StatusRequestEntityTooLarge,
	} {
		assert.Equal(t, status, s.post(1, body).Code, "%.40s", body)
	}
	assert.Empty(t, s.Offered())
	s.hear(1, strings.Repeat("ñ", 4000))
}

func TestAnOutageIsA503AndUsesUpNoLimit(t *testing.T) {
	s := newSite(t)
	s.watch(1)
	s.Fail(errors.New("the disk is full"))
	for range 150 {
		for _, refused := range []*httptest.ResponseRecorder{s.hello(1), s.hello(2), s.get(1, "/events"), s.get(1, "/files/1")} {
			require.Equal(t, http.StatusServiceUnavailable, refused.Code)
			require.NotContains(t, refused.Body.String(), "disk")
		}
	}
	s.Fail(nil)
	s.hear(1, "hello")
}

func assertTooMany(t *testing.T, response *httptest.ResponseRecorder, reason, retryAfter string) {
	t.Helper()
	assert.Equal(t, http.StatusTooManyRequests, response.Code)
	assert.Contains(t, response.Body.String(), reason)
	assert.Equal(t, retryAfter, response.Header().Get("Retry-After"))
}

// inTurn runs a test on one gateway, and then on three that take its requests in turn.
func inTurn(t *testing.T, test func(t *testing.T, next func() *site)) {
	for _, gateways := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			sites, turn := newSites(t, gateways), 0
			test(t, func() *site {
				synctest.Wait()
				turn++
				return sites[turn%gateways]
			})
		})
	}
}

func TestAnAddressMaySendThirtyMessagesAMinute(t *testing.T) {
	inTurn(t, func(t *testing.T, next func() *site) {
		for range 30 {
			require.Equal(t, http.StatusNoContent, next().hello(1).Code)
		}
		assertTooMany(t, next().hello(1), "too_many_messages", "2")
		assertTooMany(t, next().from("[::ffff:192.0.2.1]").hello(2), "too_many_messages", "2")
		assert.Equal(t, http.StatusNoContent, next().from("192.0.2.2").hello(2).Code)
		time.Sleep(2 * time.Second)
		assert.Equal(t, http.StatusNoContent, next().hello(1).Code)
	})
}

func TestAnIPv6NetworkMayStartThirtySessionsAnHourAndGoOnWithThem(t *testing.T) {
	inTurn(t, func(t *testing.T, next func() *site) {
		for visitor := range channeltest.Customer(30) {
			require.Equal(t, http.StatusNoContent, next().from(fmt.Sprintf("[2001:db8::%d]", visitor)).hello(visitor).Code)
		}
		time.Sleep(time.Minute)
		assertTooMany(t, next().from("[2001:db8::ffff:1]").hello(30), "too_many_sessions", "60")
		assert.Equal(t, http.StatusNoContent, next().from("[2001:db8::1]").hello(1).Code)
		assert.Equal(t, http.StatusNoContent, next().from("[2001:db8:0:1::1]").hello(30).Code)
	})
}

func TestAnAddressMayOpenTwoStreamsASecond(t *testing.T) {
	inTurn(t, func(t *testing.T, next func() *site) {
		for range 120 {
			next().watch(1).close()
		}
		assertTooMany(t, next().get(1, "/events"), "too_many_streams", "1")
	})
}

func TestAnAddressMayHoldFiftyStreams(t *testing.T) {
	s := newSite(t)
	for visitor := range channeltest.Customer(50) {
		s.watch(visitor)
	}
	assertTooMany(t, s.get(1, "/events"), "too_many_streams", "15")
	assert.Contains(t, s.from("192.0.2.2").watch(1).raw, "transcript")
}

func TestAnAddressMayUploadAHundredMegabytesAnHour(t *testing.T) {
	inTurn(t, func(t *testing.T, next func() *site) {
		declare := func(s *site) *httptest.ResponseRecorder {
			request := s.uploading(1, "", note)
			request.ContentLength = 20 << 20
			return s.serve(request)
		}
		for range 5 {
			require.Equal(t, http.StatusNoContent, declare(next()).Code)
		}
		assertTooMany(t, declare(next()), "too_many_uploads", "720")
		assert.Equal(t, http.StatusNoContent, next().hello(1).Code)
	})
}

func TestAnAddressMayDownloadSixtyMegabytesAMinute(t *testing.T) {
	inTurn(t, func(t *testing.T, next func() *site) {
		s := next()
		require.NoError(t, s.SendFile(t.Context(), s.chat, s.hear(1, "hello"), channeltest.File{Data: make([]byte, 1<<20)}))
		for range 60 {
			require.Equal(t, http.StatusOK, next().get(1, "/files/file0").Code)
		}
		assertTooMany(t, next().get(1, "/files/file0"), "too_many_downloads", "1")
	})
}
