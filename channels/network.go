package channels

import (
	"net/http"
	"net/netip"
)

// NetworkOf is what limits count a request's sender by: an IPv4 address, or the /64 that one IPv6 subscriber gets.
func NetworkOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // peers that have no IP address count as one
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}
