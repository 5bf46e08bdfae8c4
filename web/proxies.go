package web

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/realclientip/realclientip-go"
)

// behindProxies shows next the visitor for whom a trusted proxy asks: their address in RemoteAddr, and "https" in
// URL.Scheme if that is how they came. Anybody can write the headers, so those of other peers count for nothing.
func behindProxies(trusted []netip.Prefix, next http.Handler) http.Handler {
	if len(trusted) == 0 {
		return next
	}
	ranges := make([]net.IPNet, len(trusted))
	for i, prefix := range trusted {
		ranges[i] = net.IPNet{IP: prefix.Masked().Addr().AsSlice(), Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen())}
	}
	// Each proxy appends its peer, so the visitor is the last address that is no proxy's. They wrote any before it.
	chain, _ := realclientip.NewRightmostTrustedRangeStrategy("X-Forwarded-For", ranges) // fails only for another header

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer, _ := netip.ParseAddrPort(r.RemoteAddr) // a peer with no IP address is in no range
		if slices.ContainsFunc(trusted, func(p netip.Prefix) bool { return p.Contains(peer.Addr().Unmap().WithZone("")) }) {
			r = r.Clone(r.Context())
			if visitor := chain.ClientIP(r.Header, r.RemoteAddr); visitor != "" {
				r.RemoteAddr = net.JoinHostPort(visitor, "0")
			}
			if first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ","); strings.EqualFold(strings.TrimSpace(first), "https") {
				r.URL.Scheme = "https"
			}
		}
		next.ServeHTTP(w, r)
	})
}
