// Package browsertest drives pages in a real, headless Chromium, which it finds in the usual places.
package browsertest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is how long a page is given to come right, on a busy machine.
const patience = time.Minute

// Tab is a tab of a browser with an empty profile. A step that fails ends the test.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser, which runs until the test ends, and loads a page. Only as root does chromedp turn its sandbox off.
func Open(t *testing.T, url string, options ...chromedp.ExecAllocatorOption) *Tab {
	ctx, cancel := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(append(options,
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("accept-lang", "en"), chromedp.WSURLReadTimeout(patience),
	)...))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx), "starting Chromium, which scripts/test installs")
	tab := &Tab{t: t, ctx: ctx}
	tab.Do(chromedp.Navigate(url))
	return tab
}

// Do runs steps.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	require.NoError(tab.t, chromedp.Do(ctx, steps...))
}

// Click clicks the middle of an element with the mouse, once the page has loaded, it has stopped moving and nothing covers it.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	var point []float64
	require.EventuallyWithT(tab.t, func(t *assert.CollectT) {
		var err error
		before := point
		point, err = chromedp.Run(ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(`(element => {
			element.scrollIntoView({block: "center", inline: "nearest", behavior: "instant"});
			const box = element.getBoundingClientRect(), point = [box.x + box.width / 2, box.y + box.height / 2];
			return document.readyState === "complete" && element.contains(document.elementFromPoint(...point)) ? point : [];
		})(document.querySelector(%q))`, selector)))
		require.NoError(t, err, selector)
		require.Len(t, point, 2, "%s is hidden or covered", selector)
		require.Equal(t, before, point, "%s is moving", selector)
	}, patience-time.Second, 20*time.Millisecond)
	tab.Do(chromedp.MouseClickXY(point[0], point[1]))
}

// Enter types into whatever has the focus, and presses Enter.
func (tab *Tab) Enter(text string) {
	tab.t.Helper()
	tab.Do(chromedp.KeyEvent(text), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		// KeyEvent would send the line break apart from its key, where a page cannot prevent it.
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
			Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13,
		})
		return err
	}))
}

// Shows waits until the visible elements that match a selector have just these texts.
func (tab *Tab) Shows(selector string, texts ...string) {
	tab.t.Helper()
	tab.Has(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText.trim())`, selector), texts...)
}

// Has waits, across page loads, until a JavaScript expression gives just these values.
func (tab *Tab) Has(expression string, values ...string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	require.EventuallyWithT(tab.t, func(t *assert.CollectT) {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[[]string]("["+expression+"].flat().map(String)"))
		require.NoError(t, err)
		require.Equal(t, append([]string{}, values...), got, expression)
	}, patience-time.Second, 20*time.Millisecond)
}

// Go loads another page.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(url))
}

// Fill gives a field a value, as typing or choosing would, once the field is visible.
func (tab *Tab) Fill(selector, value string) {
	tab.t.Helper()
	tab.Has(fmt.Sprintf(`(field => {
		if (!field?.checkVisibility()) return false;
		field.focus();
		field.value = %q;
		return ["input", "change"].every(name => field.dispatchEvent(new Event(name, {bubbles: true})));
	})(document.querySelector(%q))`, value, selector), "true")
}
