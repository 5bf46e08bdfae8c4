package redis_test

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/storetest"
)

var quiet = slog.New(slog.DiscardHandler)

func open(t testing.TB, address secrets.Secret) *redis.Store {
	store, err := redis.Open(t.Context(), address, quiet)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func connect(t testing.TB, server *redistest.Server) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr})
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

// accept hands a message over, and claims its session if it can.
func accept(t *testing.T, store sessions.Store, chat, message string) sessions.Receipt {
	arrival := storetest.Arrival(chat, message)
	arrival.Claim = true
	receipts, err := store.Accept(t.Context(), []sessions.Arrival{arrival})
	require.NoError(t, err)
	return receipts[0]
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		server := redistest.Start(t)
		return func(t *testing.T) sessions.Store { return open(t, server.URL) }
	})
}

func TestTheStoreGoesOnAfterRedisRestarts(t *testing.T) {
	server := redistest.Start(t)
	store := open(t, server.URL)
	_, err := store.Accept(t.Context(), []sessions.Arrival{storetest.Arrival("a", "one")})
	require.NoError(t, err)
	server.Kill()
	_, err = store.Accept(t.Context(), []sessions.Arrival{storetest.Arrival("a", "two")})
	require.Error(t, err)
	server.Restart()

	receipts, err := store.Accept(t.Context(), []sessions.Arrival{storetest.Arrival("a", "one", "two")})
	require.NoError(t, err)
	assert.EqualValues(t, 2, receipts[0].InboxEnd)
}

func TestAFullServerRefusesMessagesButFinishesItsWork(t *testing.T) {
	server := redistest.Start(t)
	store, first := open(t, server.URL), storetest.Arrival("a", "one")
	_, err := store.Accept(t.Context(), []sessions.Arrival{first})
	require.NoError(t, err)
	require.NoError(t, store.Write(t.Context(), sessions.Document{Kind: "case", Name: "a", Body: []byte("a")}))
	server.Set("maxmemory", "1")

	_, err = store.Accept(t.Context(), []sessions.Arrival{storetest.Arrival("b", "one")})
	require.ErrorContains(t, err, "OOM")
	claimed, err := open(t, server.URL).Claim(t.Context(), []string{first.Contact.Channel}, 10)
	require.NoError(t, err)
	require.Len(t, claimed, 1)
	_, err = store.Save(t.Context(), sessions.Change{Lease: claimed[0].Lease(), Number: 1, Consume: 1})
	require.NoError(t, err)
	assert.NoError(t, store.Erase(t.Context(), first.Session))
	require.ErrorContains(t, store.Write(t.Context(), sessions.Document{Kind: "case", Name: "a"}, sessions.Document{Kind: "case", Name: "b", Body: []byte("b")}), "OOM")
	assert.Contains(t, storetest.Describe(t, store), "document case a")
	assert.NoError(t, store.Write(t.Context(), sessions.Document{Kind: "case", Name: "a"}))

	server.Set("maxmemory", "0")
	assert.EqualValues(t, 1, accept(t, store, "b", "one").InboxEnd, "the refused message left no mark")
}

func TestASessionsKeysShareOneHashTagWhateverItsChannelIsCalled(t *testing.T) {
	server := redistest.Start(t)
	arrival := storetest.Arrival("{chat}", "one")
	arrival.Contact.Channel, arrival.Claim = "{channel}", true
	_, err := open(t, server.URL).Accept(t.Context(), []sessions.Arrival{arrival})
	require.NoError(t, err)

	keys := connect(t, server).Keys(t.Context(), "*{*").Val()
	require.Len(t, keys, 4)
	shard, _, _ := strings.Cut(keys[0], "}")
	for _, key := range keys {
		assert.Regexp(t, `^switchboard:\{\d\d\}:`, key)
		assert.True(t, strings.HasPrefix(key, shard), key)
	}
}

func TestAnUnfitServerIsRefusedWithTheCause(t *testing.T) {
	newer := redistest.Start(t)
	require.NoError(t, connect(t, newer).Set(t.Context(), "switchboard:setting:format", 2, 0).Err())
	guarded := redistest.Start(t, "--requirepass", "right")
	for cause, address := range map[string]secrets.Secret{
		"set it to noeviction":      redistest.Start(t, "--maxmemory-policy", "volatile-lru").URL,
		"run a newer Switchboard":   newer.URL,
		"WRONGPASS":                 secrets.Secret(strings.Replace(string(guarded.URL), "//", "//:hunter2@", 1)),
		"is not a URL":              "redis://:hunter2%zz@127.0.0.1:1",
		"unknown parameter":         newer.URL + "&hunter2=1",
		"must be host:port":         newer.URL + "&addr=hunter2",
		"must start with rediss://": newer.URL + "&ca_file=ca.pem",
		"it is a replica":           redistest.Start(t, "--replicaof", strings.Replace(newer.Addr, ":", " ", 1)).URL,
	} {
		_, err := redis.Open(t.Context(), address, quiet)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAServerWithoutAnAppendOnlyFileDrawsAWarning(t *testing.T) {
	var log bytes.Buffer
	store, err := redis.Open(t.Context(), redistest.Start(t, "--appendonly", "no").URL, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	require.NoError(t, store.Close())

	assert.Contains(t, log.String(), "appendonly yes")
}

func TestAServerThatIsLoadingIsRefusedAndNotMisjudged(t *testing.T) {
	server := redistest.Start(t, "--enable-debug-command yes --key-load-delay 5000 --loading-process-events-interval-bytes 1024")
	server.Do("DEBUG", "POPULATE", 20_000)
	reloading, err := net.Dial("tcp", server.Addr)
	require.NoError(t, err)
	defer func() { _ = reloading.Close() }()
	_, err = reloading.Write([]byte("DEBUG RELOAD\r\n"))
	require.NoError(t, err)
	require.Eventually(t, func() bool { return connect(t, server).InfoMap(t.Context()).Item("Persistence", "loading") == "1" }, time.Minute, 10*time.Millisecond)

	_, err = redis.Open(t.Context(), server.URL, quiet)

	require.ErrorContains(t, err, "still loading its data")
}

func TestErasureLeavesNoKeyOrValue(t *testing.T) {
	server := redistest.Start(t, "--rdbcompression", "no")
	client := connect(t, server)
	store := open(t, server.URL)
	storetest.Erasure(t, store, func() (all []byte) {
		for _, key := range client.Keys(t.Context(), "*").Val() {
			value, err := client.Dump(t.Context(), key).Result()
			require.NoError(t, err)
			all = append(all, key+value...)
		}
		return all
	}, func() sessions.Store { return store })
}

func TestAFullDiskLosesNothingAcknowledged(t *testing.T) {
	for _, policy := range []string{"always", "everysec"} {
		t.Run(policy, func(t *testing.T) {
			server := redistest.Start(t, "--appendfsync", policy)
			store := open(t, server.URL)
			server.LimitFiles(50_000)
			storetest.FullDisk(t, store, func() sessions.Store {
				if policy == "always" { // it exits, rather than acknowledge what it cannot write
					server.Restart()
				}
				server.LimitFiles(-1)
				eventually(t, func() error { return store.Ping(t.Context()) })
				server.Restart()
				return store
			})
		})
	}
}

func TestHoldKeepsToItsDeadlineWhileRedisHangs(t *testing.T) {
	server := redistest.Start(t)
	store := open(t, server.URL)
	server.Freeze()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := store.Hold(ctx, "poller", "a", time.Minute)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	server.Resume()
	held, err := store.Hold(t.Context(), "poller", "a", time.Minute)
	require.NoError(t, err)
	assert.True(t, held)
}
