package webchat

import (
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// What one network may do. A whole period's share may be used at once.
const (
	sessionsPerHour   = 30
	messagesPerMinute = 30
	connectsPerMinute = 120
	streamsPerNetwork = 50
)

// What one chat keeps in memory.
const (
	maxNetworks = 10_000 // the one that was quiet longest is forgotten
	maxStreams  = 10_000
)

// networkOf is what limits count by: an IPv4 address, or the /64 that one IPv6 subscriber gets.
func networkOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // peers that have no IP address count as one
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

// allowance is what a network has left.
type allowance struct{ sessions, messages, connects *rate.Limiter }

type limits struct {
	mu       sync.Mutex
	networks *simplelru.LRU[netip.Prefix, allowance]
}

func newLimits() *limits {
	networks, _ := simplelru.NewLRU[netip.Prefix, allowance](maxNetworks, nil) // fails only for a size under 1
	return &limits{networks: networks}
}

func (l *limits) of(network netip.Prefix) allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, known := l.networks.Get(network)
	if !known {
		a = allowance{
			sessions: bucket(sessionsPerHour, time.Hour),
			messages: bucket(messagesPerMinute, time.Minute),
			connects: bucket(connectsPerMinute, time.Minute),
		}
		l.networks.Add(network, a)
	}
	return a
}

func bucket(size int, refill time.Duration) *rate.Limiter {
	return rate.NewLimiter(rate.Every(refill/time.Duration(size)), size)
}

// spend does something that costs one from a bucket. It costs nothing if the store is down,
// so that a page which retries through an outage does not use up its visitor's share.
func spend(from *rate.Limiter, ifEmpty reason, do func() *refusal) *refusal {
	if !from.Allow() {
		seconds := (1 - from.Tokens()) / float64(from.Limit())
		return tooMany(ifEmpty, time.Duration(seconds*float64(time.Second)))
	}
	refused := do()
	if refused == storeDown {
		from.AllowN(time.Now(), -1)
	}
	return refused
}
