package intake_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/web/intake"
)

const large = 100 << 10

func post(size int, declared bool) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
	if !declared {
		r.ContentLength = -1
	}
	return r
}

func TestAFullRoomRefusesOnlyLargeBodiesAndOnlyWhileItIsFull(t *testing.T) {
	room := intake.NewRoom(large)
	send := func(size int, declared bool) int {
		r := post(size, declared)
		refusal := room.Admit(r, large, func() {
			body, err := io.ReadAll(r.Body)
			require.NoError(t, err)
			assert.Len(t, body, size)
		})
		if refusal != nil {
			return refusal.Status
		}
		return http.StatusOK
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, send(large+1, true))
	for _, declared := range []bool{true, false} {
		require.Nil(t, room.Admit(post(large, declared), large, func() {
			assert.Equal(t, http.StatusServiceUnavailable, send(64<<10+1, declared))
			assert.Equal(t, http.StatusOK, send(64<<10, declared))
		}))
		assert.Equal(t, http.StatusOK, send(large, declared))
	}
}

func TestEachKeyHasItsOwnRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		count := intake.PerSecond(5000)
		for range 3 {
			for range 5000 {
				require.Nil(t, count("a"))
			}
			assert.Equal(t, http.StatusTooManyRequests, count("a").Status)
			assert.Nil(t, count("b"))
			time.Sleep(time.Second)
		}
	})
}

func TestAForgerIsSlowedAndThePlatformIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		webhook := intake.Webhooks(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Signature") != "right" {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		send := func(from, signature string, size int) int {
			r, answer := post(size, true), httptest.NewRecorder()
			r.RemoteAddr = from + ":1"
			r.Header.Set("Signature", signature)
			webhook.ServeHTTP(answer, r)
			return answer.Code
		}
		const forger, platform = "192.0.2.1", "192.0.2.2"
		for range 10 {
			assert.Equal(t, http.StatusUnauthorized, send(forger, "wrong", large))
		}
		assert.Equal(t, http.StatusTooManyRequests, send(forger, "wrong", large))
		for range 100 {
			assert.Equal(t, http.StatusOK, send(platform, "right", large))
			assert.Equal(t, http.StatusOK, send(forger, "right", 1000), "the platform may be behind the same proxy")
		}
		time.Sleep(6 * time.Second)
		assert.Equal(t, http.StatusOK, send(forger, "right", large))
	})
}

func TestJSONIsRefusedJustPastItsLimits(t *testing.T) {
	list := func(values int) []byte { return []byte("[" + strings.Repeat("0,", values-1) + "0]") }
	assert.NoError(t, intake.CheckJSON(list(20_000)))
	assert.ErrorContains(t, intake.CheckJSON(list(20_001)), "more than 20000 values")
	assert.NoError(t, intake.CheckJSON([]byte(strings.Repeat("[", 64))))
	assert.ErrorContains(t, intake.CheckJSON([]byte(strings.Repeat("[", 65))), "more than 64 levels")
}

func FuzzATextInJSONHidesNothingAndCountsForNothing(f *testing.F) {
	for _, seed := range []string{`\`, `"`, `\"`, strings.Repeat("[{", 100), "]]]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, err := json.Marshal(text)
		require.NoError(t, err)
		require.NoError(t, intake.CheckJSON([]byte("["+string(quoted)+","+strings.Repeat("[", 63))))
		require.Error(t, intake.CheckJSON([]byte("["+string(quoted)+","+strings.Repeat("[", 64))))
	})
}
