package main

import (
	"fmt"
	"testing"

	"switchboard/web/browsertest"
)

func TestANewcomerChatsWithTheDemoAndGetsTheInvoice(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	demo := s.start("demo", "--listen", "127.0.0.1:0")
	tab := browsertest.Open(t, demo.await(`Chat +(\S+)`))
	reads := func(text string) {
		tab.Has(fmt.Sprintf(`[String(document.body.innerText.includes(%q))]`, text), "true")
	}

	reads("Ask us about bikes")
	tab.Click("textarea")
	tab.Enter("I need a bike for the city")
	reads("Town 3")
	tab.Enter("Can you send me this month's invoice?")
	reads("sample-invoice")
	s.Regexp(`site +\S+ +Admin +bot`, demo.sessions())
}
