package intake

import (
	"fmt"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// remembered is how many buckets are kept. The one that was quiet longest is forgotten.
const remembered = 10_000

// Buckets are a token bucket for each key, which starts full.
type Buckets[K comparable] struct {
	byKey  *lru.Cache[K, *rate.Limiter]
	refill rate.Limit
	size   int
}

// NewBuckets returns buckets of a size.
func NewBuckets[K comparable](refill rate.Limit, size int) Buckets[K] {
	byKey, _ := lru.New[K, *rate.Limiter](remembered) // fails only for a size below 1
	return Buckets[K]{byKey, refill, size}
}

// Of returns a key's bucket.
func (b Buckets[K]) Of(key K) *rate.Limiter {
	bucket, known := b.byKey.Get(key)
	if !known {
		bucket = rate.NewLimiter(b.refill, b.size)
		if first, raced, _ := b.byKey.PeekOrAdd(key, bucket); raced {
			return first
		}
	}
	return bucket
}

// Spent reports whether a key's bucket is empty, without making one.
func (b Buckets[K]) Spent(key K) bool {
	bucket, known := b.byKey.Peek(key)
	return known && bucket.Tokens() < 1
}

// PerSecond returns a function that counts a key's request, and refuses those past a rate. With 0 it refuses none.
func PerSecond(most int) func(key string) *Refusal {
	buckets := NewBuckets[string](rate.Limit(most), most)
	tooFast := &Refusal{http.StatusTooManyRequests, fmt.Sprintf("this key has made more than %d requests a second: slow down", most), "1"}
	return func(key string) *Refusal {
		if most == 0 || buckets.Of(key).Allow() {
			return nil
		}
		return tooFast
	}
}
