package console_test

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/web/browsertest"
	"switchboard/web/webtest"
)

func postToken(g *webtest.Gateway, token string, headers ...string) webtest.Response {
	return g.Do("POST", "/console", url.Values{"token": {token}}.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func signIn(t *testing.T, g *webtest.Gateway, headers ...string) *http.Cookie {
	cookie, err := http.ParseSetCookie(postToken(g, webtest.Token, headers...).Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return cookie
}

func page(g *webtest.Gateway, cookie *http.Cookie, query string) string {
	return g.Do("GET", "/console"+query, "", "Cookie", cookie.Name+"="+cookie.Value).Body
}

func TestStrangersSeeOnlyHowToSignIn(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	g.Platform.Say("7", "A Private Name", "hello")
	name := signIn(t, g).Name
	for _, cookie := range []string{"", name + "=99999999999.made-up", name + "=" + webtest.Token} {
		form := g.Do("GET", "/console", "", "Cookie", cookie)
		assert.Contains(t, form.Body, "switchboard token")
		assert.NotContains(t, form.Body, "Private")
		assert.NotContains(t, form.Body, "1.2.3")
		assert.Contains(t, form.Header.Get("Content-Security-Policy"), "default-src 'none'")
		assert.Equal(t, http.StatusUnauthorized, g.Do("GET", "/console/live/sessions", "", "Cookie", cookie).Status)
	}
	for _, token := range []string{"", "wrong", webtest.Token + strings.Repeat(" ", 10_000)} {
		refused := postToken(g, token)
		assert.Equal(t, http.StatusUnauthorized, refused.Status)
		assert.Empty(t, refused.Header.Get("Set-Cookie"))
	}
}

func TestTheCookieIsGuardedAndOpensOnlyTheConsole(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	cookie := signIn(t, g)
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, 7*24*60*60, cookie.MaxAge)
	assert.False(t, cookie.Secure)
	assert.True(t, signIn(t, g, "X-Forwarded-Proto", "https").Secure)
	assert.Equal(t, http.StatusUnauthorized,
		g.Do("GET", "/api/v1/sessions", "", "Cookie", cookie.Name+"="+cookie.Value, "Authorization", "Bearer "+cookie.Value).Status)

	g.Restart()
	assert.Contains(t, page(g, cookie, ""), "No one has written yet")
}

func TestPostsFromOtherSitesAreRefused(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}} {
		assert.Equal(t, http.StatusForbidden, postToken(g, webtest.Token, from...).Status)
		assert.Equal(t, http.StatusForbidden, g.Do("POST", "/console/sign-out", "", from...).Status)
	}
}

func TestThePageSaysWhatIsWrong(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	cookie := signIn(t, g)
	g.Platform.Say(webtest.Blocked, "", "hello")
	g.Await(webtest.Answered)
	assert.Contains(t, page(g, cookie, ""), "the customer blocked the bot")
	assert.NotContains(t, page(g, cookie, ""), "is down")
	assert.Contains(t, page(g, cookie, "?after=nonsense"), "Nothing on this page")

	g.Platform.Report(errors.New("the token was revoked"))
	g.Store.Down.Store(true)
	for _, words := range []string{"“phone” is down", "the token was revoked", "can’t be read right now", webtest.ErrDown.Error()} {
		assert.Contains(t, page(g, cookie, ""), words)
	}
}

func TestOlderSessionsAreOnTheNextPage(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	for chat := range 51 {
		g.Platform.Say(strconv.Itoa(chat), "Customer "+strconv.Itoa(chat), "hello")
	}
	cookie := signIn(t, g)
	first := page(g, cookie, "")
	assert.Equal(t, 50, strings.Count(first, "<bdi>Customer "))
	older := regexp.MustCompile(`href="/console(\?after=[^"]+)"`).FindStringSubmatch(first)
	require.NotNil(t, older)

	second := page(g, cookie, older[1])
	assert.Equal(t, 1, strings.Count(second, "<bdi>Customer "))
	assert.Contains(t, second, "<bdi>Customer 0<")
	assert.Contains(t, second, `data-source="/console/live/sessions`+older[1])
	assert.NotContains(t, second, "Older")
}

func TestAnOperatorSignsInByLinkWatchesAHandoffAndSignsOut(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Notice: "Not a <language> model."})
	tab := browsertest.Open(t, g.URL+"/console#token="+url.PathEscape(webtest.Token))
	tab.Shows(".notice, .empty h2, #pulse", "Not a <language> model.", "Live", "No one has written yet")
	tab.Has("location.href", g.URL+"/console")

	const name = "<b>Bold</b> & Co"
	g.Platform.Say("7", name, "hello")
	tab.Shows("tbody :is(th, td)", name, "phone", "SALES", "Answered", "just now")
	g.Platform.Say("7", name, "my invoice")
	tab.Shows(".handling", "ADMIN")

	tab.Do(chromedp.EmulateViewport(320, 640))
	tab.Has("document.documentElement.scrollWidth <= innerWidth", "true")

	tab.Click(".bar button")
	tab.Has("document.activeElement.id", "token")
	tab.Enter("wrong")
	tab.Shows("#refused", "That is not this gateway’s token.")
	tab.Has("document.activeElement.id", "token")
	tab.Enter(webtest.Token)
	tab.Shows(".handling", "ADMIN")
}
