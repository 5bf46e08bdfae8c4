package webchat

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// resource is something of which each network has a share.
type resource int

const (
	sessions resource = iota
	messages
	connects
	uploadedBytes
	downloadedBytes
	resources // how many there are
)

// shares says what one network may use. A whole period's share may be used at once.
var shares = [resources]struct {
	size   int
	period time.Duration
	spent  reason
}{
	sessions:        {30, time.Hour, tooManySessions},
	messages:        {30, time.Minute, tooManyMessages},
	connects:        {120, time.Minute, tooManyStreams},
	uploadedBytes:   {100 << 20, time.Hour, tooManyUploads},
	downloadedBytes: {60 << 20, time.Minute, tooManyDownloads},
}

// What one chat keeps in memory.
const (
	maxNetworks       = 10_000 // the one that was quiet longest is forgotten
	maxChats          = 50_000 // likewise
	maxStreams        = 10_000
	streamsPerNetwork = 50
	maxBytesInTransit = 256 << 20 // of files, in both directions
)

// bill is what one request has used of its network's shares.
type bill struct {
	Network netip.Prefix   `json:"network"`
	Used    [resources]int `json:"used"`
}

type limits struct {
	mu       sync.Mutex
	networks *simplelru.LRU[netip.Prefix, [resources]*rate.Limiter]
}

func newLimits() *limits {
	networks, _ := simplelru.NewLRU[netip.Prefix, [resources]*rate.Limiter](maxNetworks, nil) // fails only for a size under 1
	return &limits{networks: networks}
}

func (l *limits) buckets(network netip.Prefix) [resources]*rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	buckets, known := l.networks.Get(network)
	if !known {
		for i, share := range shares {
			buckets[i] = rate.NewLimiter(rate.Limit(float64(share.size)/share.period.Seconds()), share.size)
		}
		l.networks.Add(network, buckets)
	}
	return buckets
}

// spend adds an amount to a bill, if the network has that much left.
func (l *limits) spend(b *bill, what resource, amount int) *refusal {
	bucket := l.buckets(b.Network)[what]
	if !bucket.AllowN(time.Now(), amount) {
		seconds := (float64(amount) - bucket.Tokens()) / float64(bucket.Limit())
		return tooMany(shares[what].spent, time.Duration(seconds*float64(time.Second)))
	}
	b.Used[what] += amount
	return nil
}

// owe is spend for what is used already, so it may leave the network in debt.
func (l *limits) owe(b *bill, what resource, amount int) {
	l.buckets(b.Network)[what].ReserveN(time.Now(), amount)
	b.Used[what] += amount
}

// charge counts what a network used on another gateway.
func (l *limits) charge(b bill) { l.apply(b, 1) }

func (l *limits) refund(b bill) { l.apply(b, -1) }

func (l *limits) apply(b bill, sign int) {
	for what, bucket := range l.buckets(b.Network) {
		bucket.ReserveN(time.Now(), sign*b.Used[what])
	}
}
