package browsertest

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const desktopWidth, desktopHeight = 1200, 800

// Screens checks that the page fits a phone and a desktop without scrolling sideways, and leaves the tab at desktop size.
// If $SCREENSHOTS names a folder, it saves NAME-phone-light.png, NAME-desktop-dark.png and so on there.
func (tab *Tab) Screens(name string) {
	tab.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 390, 844}, {"desktop", desktopWidth, desktopHeight}} {
		tab.Do(chromedp.EmulateViewport(screen.width, screen.height))
		tab.Has(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			for _, scheme := range []string{"dark", "light"} {
				tab.screenshot(filepath.Join(folder, name+"-"+screen.name+"-"+scheme+".png"), scheme)
			}
		}
	}
}

func (tab *Tab) screenshot(path, scheme string) {
	tab.t.Helper()
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return err
	}))
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
	require.NoError(tab.t, err)
	require.NoError(tab.t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(tab.t, os.WriteFile(path, picture, 0o600))
}
