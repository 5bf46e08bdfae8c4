package web

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyATrustedProxyNamesTheVisitor(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.1/8"), netip.MustParsePrefix("fd00::/8")}
	for name, c := range map[string]struct {
		trusted         []netip.Prefix
		peer            string
		forwarded       []string
		proto           string
		visitor, scheme string
	}{
		"none is trusted":         {nil, "10.0.0.1:9", []string{"192.0.2.1"}, "https", "10.0.0.1:9", ""},
		"a stranger":              {proxies, "192.0.2.9:9", []string{"192.0.2.1"}, "https", "192.0.2.9:9", ""},
		"a peer with no address":  {proxies, "@", []string{"192.0.2.1"}, "https", "@", ""},
		"one proxy":               {proxies, "10.0.0.1:9", []string{"192.0.2.1"}, "HTTPS", "192.0.2.1:0", "https"},
		"plain HTTP":              {proxies, "10.0.0.1:9", []string{"192.0.2.1:555"}, "http", "192.0.2.1:0", ""},
		"a chain":                 {proxies, "10.0.0.1:9", []string{"192.0.2.1, 10.9.9.9", "fd00::2"}, "https, http", "192.0.2.1:0", "https"},
		"the visitor's own claim": {proxies, "10.0.0.1:9", []string{"198.51.100.7", "10.1.1.1, 192.0.2.1"}, "", "192.0.2.1:0", ""},
		"IPv6":                    {proxies, "[fd00::1]:9", []string{"2001:db8::1"}, "", "[2001:db8::1]:0", ""},
		"a mapped peer":           {proxies, "[::ffff:10.0.0.1]:9", []string{"192.0.2.1"}, "", "192.0.2.1:0", ""},
		"no header":               {proxies, "10.0.0.1:9", nil, "", "10.0.0.1:9", ""},
		"no address in it":        {proxies, "10.0.0.1:9", []string{"192.0.2.1, unknown"}, "", "10.0.0.1:9", ""},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.RemoteAddr = c.peer
		request.Header = http.Header{"X-Forwarded-For": c.forwarded, "X-Forwarded-Proto": {c.proto}}
		var seen *http.Request
		behindProxies(c.trusted, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r })).ServeHTTP(nil, request)
		assert.Equal(t, c.visitor, seen.RemoteAddr, name)
		assert.Equal(t, c.scheme, seen.URL.Scheme, name)
	}
}
