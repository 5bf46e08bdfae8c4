package access

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// An address may try this many wrong tokens at once, and then one more each failureEvery.
const (
	failureBurst = 20
	failureEvery = 6 * time.Second
)

// attempts slows the guessing of tokens. One that has worked from an address goes on working there,
// so that a guesser behind the same proxy locks nobody out. Nor does a program that keeps sending a revoked key,
// since the same wrong token again is no new guess.
type attempts struct {
	failures *lru.Cache[netip.Prefix, *rate.Limiter]
	proven   *lru.Cache[attempt, struct{}]
	refuted  *lru.Cache[attempt, struct{}]
}

type attempt struct {
	from  netip.Prefix
	token [sha256.Size]byte
}

func newAttempts() *attempts {
	const remembered = 10_000
	failures, _ := lru.New[netip.Prefix, *rate.Limiter](remembered) // these fail only for a size below 1
	proven, _ := lru.New[attempt, struct{}](remembered)
	refuted, _ := lru.New[attempt, struct{}](remembered)
	return &attempts{failures, proven, refuted}
}

func attemptOf(r *http.Request, token [sha256.Size]byte) attempt {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // peers with no IP address count as one
	address := peer.Addr().Unmap()
	from, _ := address.Prefix(min(address.BitLen(), 64)) // one IPv6 subscriber has a whole /64
	return attempt{from, token}
}

func (as *attempts) allow(a attempt) bool {
	limiter, failed := as.failures.Peek(a.from)
	return !failed || as.proven.Contains(a) || limiter.Tokens() >= 1
}

func (as *attempts) note(a attempt, right bool) {
	if right {
		as.proven.Add(a, struct{}{})
		return
	}
	as.proven.Remove(a)
	if repeated, _ := as.refuted.ContainsOrAdd(a, struct{}{}); repeated {
		return
	}
	as.failures.ContainsOrAdd(a.from, rate.NewLimiter(rate.Every(failureEvery), failureBurst))
	if limiter, ok := as.failures.Get(a.from); ok {
		limiter.Allow()
	}
}
