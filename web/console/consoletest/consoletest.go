// Package consoletest opens the console of a test's gateway.
package consoletest

import (
	"net/url"
	"testing"

	"switchboard/web/browsertest"
	"switchboard/web/webtest"
)

// Open loads a page, such as /console/keys, in a Chromium that is signed in with a token.
func Open(t *testing.T, g *webtest.Gateway, token, path string) *browsertest.Tab {
	t.Helper()
	tab := browsertest.Open(t, g.URL+path+"#token="+url.PathEscape(token))
	tab.Has(`document.readyState, !!document.getElementById("sign-out")`, "complete", "true")
	return tab
}

// Get reads a page without a browser.
func Get(g *webtest.Gateway, token, path string) webtest.Response {
	return g.Do("GET", path, "", "Authorization", "Bearer "+token)
}

// Confirm agrees to the question that an action asks.
func Confirm(tab *browsertest.Tab) { tab.Click("#confirm[open] [value=yes]") }
