package console_test

import (
	"testing"

	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

func TestHandlingChangesLive(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	tab := consoletest.Open(t, g, webtest.Token, "/console")
	g.Platform.Say("1", "Ana", "hello")
	tab.Shows("tbody .tag", "SALES")
	tab.Screens("sessions")
}
