package console_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/audit"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestAKeyIsMadeShownOnceAndRevoked(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Config: webtest.Shop + "  north: {members: [sales], project: north}\n"})
	for i := range 50 {
		require.NoError(t, audit.Record(t.Context(), g.Store, audit.Entry{Actor: "Marta", Action: "session.takeover", Subject: strconv.Itoa(i)}))
	}
	tab := consoletest.Open(t, g, webtest.Token, "/console/keys")
	tab.Click("#new")
	tab.Fill("[name=name]", "Lu <b>Chen</b>")
	tab.Fill("[name=project]", "north")
	tab.Screens("key-new")
	tab.Click("#key .primary")
	tab.Click("#made[open] [data-copy]")
	tab.Screens("key-made")
	tab.Has(`(window.copied = getSelection().toString().trim()).length > 20`, "true")
	const status = `(call => (call.open("GET", "/api/v1/sessions", false), call.setRequestHeader("Authorization", "Bearer " + copied), call.send(), call.status))(new XMLHttpRequest)`
	tab.Has(status, "200")
	tab.Click("#made [data-close]")
	tab.Has(`document.body.innerHTML.includes(copied)`, "false")
	tab.Shows("#active tbody :is(th, td:nth-child(-n+3))", "Lu <b>Chen</b>", "Operator", "north")
	tab.Screens("keys")

	tab.Click("#active .danger")
	consoletest.Confirm(tab)
	tab.Shows("#revoked summary", "1 revoked key")
	tab.Has(status, "401")

	tab.Go(g.URL + "/console/audit")
	tab.Shows("tbody tr:nth-child(-n+3) th", "Key: revoke", "Key: create", "Session: takeover")
	tab.Click("[rel=next]")
	tab.Shows("tbody tr:nth-child(-n+2) .subject", "1", "0")
	tab.Screens("audit")
	assert.NotContains(t, consoletest.Get(g, g.Key(access.Admin, "north"), "/console/audit").Body, "Marta")
}

func TestAPriceIsChangedByReplacingItsFile(t *testing.T) {
	root := webtest.Folder(t, map[string]string{
		"catalog/prices & sizes.csv": "model,price\nHeron,900\nOtter,1200\n", "catalog/scan.docx": "not a document",
		"desk/prices & sizes.csv": "model,price\nHeron,950\nOtter,1200\nWren,400\n", "desk/offers.xlsx": "not a workbook", "desk/hours.md": "# Hours\nWe open at nine.",
	})
	g := webtest.Start(t, webtest.Options{Config: webtest.Shop + "knowledge:\n  catalog: {paths: [" + root + "/catalog]}\n"})
	tab := consoletest.Open(t, g, webtest.Token, "/console/knowledge")
	pick := func(button, name string) {
		tab.Has(`!document.querySelector("[aria-busy]")`, "true")
		tab.Click(button)
		tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#picker"), []string{filepath.Join(root, "desk", name)}))
	}
	finds := func(price string) {
		tab.Fill("[name=q]", "how much is the Heron?")
		tab.Click(".search button")
		tab.Has(`document.querySelector(".finds").innerText.includes("`+price+`")`, "true")
	}
	finds("900")
	pick(`[data-name^=prices] .replace`, "prices & sizes.csv")
	tab.Has(`document.querySelector("[data-name^=prices] .hint").innerText.slice(0, 6)`, "3 rows")
	finds("950")

	pick(".upload", "hours.md")
	tab.Shows(".name", "hours.md", "prices & sizes.csv", "scan.docx")
	pick(".upload", "hours.md")
	tab.Shows("#confirm h2", "Replace hours.md?")
	consoletest.Confirm(tab)
	pick(".upload", "offers.xlsx")
	tab.Shows(".refusals strong", "offers.xlsx was not saved")
	finds("950")
	tab.Screens("knowledge")

	tab.Click(`[data-name="scan.docx"]:has(.problem) .danger`)
	consoletest.Confirm(tab)
	tab.Shows(".name", "hours.md", "prices & sizes.csv")
	left, err := os.ReadDir(filepath.Join(root, "catalog"))
	require.NoError(t, err)
	assert.Len(t, left, 2)
	assert.NotContains(t, consoletest.Get(g, g.Key(access.Admin, "north"), "/console/knowledge").Body, "Replace")
}

func TestReadingTheFileAgainSaysWhatCameOfIt(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	var mended atomic.Bool
	g.Service.Reload = func(context.Context) (api.Reloaded, error) {
		if !mended.Swap(true) {
			return api.Reloaded{}, errors.New("line 3: unknown key")
		}
		return api.Reloaded{NeedRestart: []string{"channels"}}, nil
	}
	tab := consoletest.Open(t, g, webtest.Token, "/console/reload")
	tab.Click("#reload button")
	tab.Shows("#reload .problem", "Nothing has changed: line 3: unknown key")
	tab.Click("#reload button")
	tab.Shows("#outcome, #reload .problem", "The file was read again. These have changed too, and take a restart: channels.")
	tab.Screens("configuration")
}
