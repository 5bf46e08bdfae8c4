package access_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/sessions"
	"switchboard/web/access"
	"switchboard/web/webtest"
)

const sessionsPath = "/api/v1/sessions"

func idOf(token string) string { return strings.Split(token, "_")[1] }

// signIn is the Cookie header that a token is exchanged for.
func signIn(t *testing.T, guard *access.Guard, token string) string {
	w := httptest.NewRecorder()
	_, err := guard.SignIn(w, httptest.NewRequest(http.MethodPost, "/", nil), token)
	require.NoError(t, err)
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.NotContains(t, cookie.Value, token)
	return cookie.Name + "=" + cookie.Value
}

// statusOf is what a guard makes of a request from an address with one header.
func statusOf(guard *access.Guard, from, header, value string) int {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.RemoteAddr = from
	r.Header.Set(header, value)
	if _, err := guard.Caller(r); err != nil {
		return access.Status(err)
	}
	return http.StatusOK
}

func TestAKeysSecretIsNeitherStoredNorListed(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	token := g.Key(access.Operator, "")
	secret := strings.Split(token, "_")[2]
	stored, err := g.Store.Read(t.Context(), sessions.Query{Kind: "key"})
	require.NoError(t, err)
	require.Len(t, stored, 1)
	assert.NotContains(t, string(stored[0].Body), secret)
	for _, path := range []string{"/api/v1/keys", "/api/v1/audit"} {
		body := g.Call(webtest.Token, "GET", path, "").Body
		assert.Contains(t, body, idOf(token))
		assert.NotContains(t, body, secret)
		assert.NotContains(t, body, "hash")
	}
	for _, wrong := range []string{token + "A", "sb_" + idOf(token) + "_", "sb_" + idOf(token)[:3] + "_" + secret, "sb__", "sb_admin_" + secret} {
		assert.Equal(t, http.StatusUnauthorized, g.Call(wrong, "GET", sessionsPath, "").Status, wrong)
	}
}

func TestRevokingEndsAKeyAndItsCookieAtOnceOnEveryGateway(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	other := access.NewGuard(webtest.Token, access.Keys{Store: g.Store})
	token := g.Key(access.Operator, "")
	cookie := signIn(t, other, token)
	statuses := func() []int {
		return []int{
			g.Call(token, "GET", sessionsPath, "").Status, g.Do("GET", sessionsPath, "", "Cookie", cookie).Status,
			statusOf(other, "", "Authorization", "Bearer "+token), statusOf(other, "", "Cookie", cookie),
		}
	}
	assert.Equal(t, []int{200, 200, 200, 200}, statuses())
	require.Equal(t, http.StatusNoContent, g.Call(webtest.Token, "DELETE", "/api/v1/keys/"+idOf(token), "").Status)
	assert.Equal(t, []int{401, 401, 401, 401}, statuses())
	assert.Contains(t, g.Call(webtest.Token, "GET", "/api/v1/keys", "").Body, `"revoked"`)
}

func TestACookieChangesThingsOnlyFromTheConsolesOwnPages(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	cookie := signIn(t, g.Service.Guard, webtest.Token)
	makeKey := func(headers ...string) int {
		return g.Do("POST", "/api/v1/keys", `{"name":"x","role":"admin"}`, append(headers, "Cookie", cookie)...).Status
	}
	assert.Equal(t, http.StatusForbidden, makeKey())
	assert.Equal(t, http.StatusForbidden, makeKey("Sec-Fetch-Site", "same-origin"))
	assert.Equal(t, http.StatusForbidden, makeKey(access.ConsoleHeader, "1", "Sec-Fetch-Site", "same-site"))
	assert.Equal(t, http.StatusForbidden, makeKey(access.ConsoleHeader, "1", "Origin", "https://other.example"))
	assert.JSONEq(t, `{"keys":[]}`, g.Do("GET", "/api/v1/keys", "", "Cookie", cookie).Body)
	assert.Equal(t, http.StatusCreated, makeKey(access.ConsoleHeader, "1", "Origin", g.URL))
}

func TestACookieCannotBeAlteredAndEndsWithItsWeekOrItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard := access.NewGuard("first", access.Keys{})
		cookie := signIn(t, guard, "first")
		assert.Equal(t, http.StatusOK, statusOf(guard, "", "Cookie", cookie))
		assert.Equal(t, http.StatusUnauthorized, statusOf(guard, "", "Cookie", strings.Replace(cookie, "admin.", "admin.9", 1)))
		assert.Equal(t, http.StatusUnauthorized, statusOf(access.NewGuard("second", access.Keys{}), "", "Cookie", cookie))
		time.Sleep(7 * 24 * time.Hour)
		assert.Equal(t, http.StatusUnauthorized, statusOf(guard, "", "Cookie", cookie))
	})
}

func TestGuessingIsSlowedByAddressAndLocksOutNobodyWhoWasIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard := access.NewGuard("right", access.Keys{})
		try := func(from, token string) int { return statusOf(guard, from, "Authorization", "Bearer "+token) }
		const office, guesser, sameSubscriber = "192.0.2.1:1", "[2001:db8::1]:1", "[2001:db8::2]:2"
		require.Equal(t, http.StatusOK, try(office, "right"))
		for i := range 20 {
			require.Equal(t, http.StatusUnauthorized, try(office, strconv.Itoa(i)))
			require.Equal(t, http.StatusUnauthorized, try(guesser, strconv.Itoa(i)))
		}
		assert.Equal(t, http.StatusTooManyRequests, try(sameSubscriber, "right"), "a right guess must look like a wrong one")
		assert.Equal(t, http.StatusTooManyRequests, try(office, "wrong"))
		assert.Equal(t, http.StatusOK, try(office, "right"))
		assert.Equal(t, http.StatusOK, try("192.0.2.2:1", "right"))
		time.Sleep(time.Minute)
		assert.Equal(t, http.StatusOK, try(guesser, "right"))
	})
}

func TestAProgramThatKeepsSendingAnOldKeyDoesNotLockOutItsNewOne(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	for range 30 {
		require.Equal(t, http.StatusUnauthorized, g.Call("sb_old_key", "GET", "/api/agents", "").Status)
	}
	assert.Equal(t, http.StatusOK, g.Call(g.Key(access.Run, ""), "GET", "/api/agents", "").Status)

	var last webtest.Response
	for i := range 30 {
		last = g.Call("guess"+strconv.Itoa(i), "GET", "/api/agents", "")
	}
	assert.Equal(t, http.StatusTooManyRequests, last.Status)
	assert.Equal(t, "60", last.Header.Get("Retry-After"))
}

func TestAGuardWithNoAdminTokenAdmitsNoAdmin(t *testing.T) {
	guard := access.NewGuard("", access.Keys{Store: webtest.Start(t, webtest.Options{}).Store})
	assert.Equal(t, http.StatusUnauthorized, statusOf(guard, "", "Authorization", "Bearer "))
}
