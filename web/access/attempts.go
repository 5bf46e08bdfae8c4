package access

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"switchboard/channels"
	"switchboard/web/intake"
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
	failures intake.Buckets[netip.Prefix]
	proven   *lru.Cache[attempt, struct{}]
	refuted  *lru.Cache[attempt, struct{}]
}

type attempt struct {
	from  netip.Prefix
	token [sha256.Size]byte
}

func newAttempts() *attempts {
	const remembered = 10_000
	proven, _ := lru.New[attempt, struct{}](remembered) // these fail only for a size below 1
	refuted, _ := lru.New[attempt, struct{}](remembered)
	return &attempts{intake.NewBuckets[netip.Prefix](rate.Every(failureEvery), failureBurst), proven, refuted}
}

func attemptOf(r *http.Request, token [sha256.Size]byte) attempt {
	return attempt{channels.NetworkOf(r), token}
}

func (as *attempts) allow(a attempt) bool {
	return !as.failures.Spent(a.from) || as.proven.Contains(a)
}

func (as *attempts) note(a attempt, right bool) {
	if right {
		as.proven.Add(a, struct{}{})
		return
	}
	as.proven.Remove(a)
	if repeated, _ := as.refuted.ContainsOrAdd(a, struct{}{}); !repeated {
		as.failures.Of(a.from).Allow()
	}
}
