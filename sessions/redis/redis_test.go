package redis_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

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

func open(t *testing.T, server *redistest.Server) *redis.Store {
	store, err := redis.Open(t.Context(), server.URL, quiet)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func connect(t *testing.T, server *redistest.Server) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: strings.Split(string(server.URL)[8:], "?")[0]})
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		server := redistest.Start(t)
		return func(t *testing.T) sessions.Store { return open(t, server) }
	})
}

func TestTheStoreGoesOnAfterRedisRestarts(t *testing.T) {
	server := redistest.Start(t)
	store := open(t, server)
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
	store, first := open(t, server), storetest.Arrival("a", "one")
	_, err := store.Accept(t.Context(), []sessions.Arrival{first})
	require.NoError(t, err)
	require.NoError(t, connect(t, server).ConfigSet(t.Context(), "maxmemory", "1").Err())

	_, err = store.Accept(t.Context(), []sessions.Arrival{storetest.Arrival("b", "one")})
	require.ErrorContains(t, err, "OOM")
	claimed, err := open(t, server).Claim(t.Context(), []string{first.Contact.Channel}, 10)
	require.NoError(t, err)
	require.Len(t, claimed, 1)
	_, err = store.Save(t.Context(), sessions.Change{Lease: claimed[0].Lease(), Number: 1, Consume: 1})
	require.NoError(t, err)
	assert.NoError(t, store.Erase(t.Context(), first.Session))
}

func TestASessionsKeysShareOneHashTagWhateverItsChannelIsCalled(t *testing.T) {
	server := redistest.Start(t)
	arrival := storetest.Arrival("{chat}", "one")
	arrival.Contact.Channel, arrival.Claim = "{channel}", true
	_, err := open(t, server).Accept(t.Context(), []sessions.Arrival{arrival})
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
		"set it to noeviction":    redistest.Start(t, "--maxmemory-policy", "volatile-lru").URL,
		"run a newer Switchboard": newer.URL,
		"WRONGPASS":               secrets.Secret(strings.Replace(string(guarded.URL), "//", "//:hunter2@", 1)),
		"is not a URL":            "redis://:hunter2%zz@127.0.0.1:1",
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
