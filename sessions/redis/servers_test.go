package redis_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/storetest"
)

func eventually(t *testing.T, try func() error) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.NoError(c, try()) }, 30*time.Second, 20*time.Millisecond)
}

// emptying prepares each test of the suite on the same servers.
func emptying(address secrets.Secret, servers ...*redistest.Server) func(*testing.T) storetest.Opener {
	return func(*testing.T) storetest.Opener {
		for _, server := range servers {
			server.Do("FLUSHALL")
			server.Do("SCRIPT", "FLUSH")
		}
		return func(t *testing.T) sessions.Store { return open(t, address) }
	}
}

// listen returns a check that a new notice from a gateway reaches each of two listeners in another.
func listen(t *testing.T, from, to sessions.Store) (check func()) {
	var heard [2]sync.Map
	var listening sync.WaitGroup
	t.Cleanup(listening.Wait)
	for i := range heard {
		listening.Go(func() { to.Listen(t.Context(), func(notice []byte) { heard[i].Store(string(notice), true) }) })
	}
	return func() {
		notice := "\x00" + time.Now().String()
		require.Eventually(t, func() bool {
			_ = from.Announce(t.Context(), []byte(notice)) // it may be lost
			_, first := heard[0].Load(notice)
			_, second := heard[1].Load(notice)
			return first && second
		}, 30*time.Second, 20*time.Millisecond)
	}
}

func TestNoticesReachOtherGatewaysAgainAfterARestart(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	waiting, polling := open(t, secrets.Secret("redis://"+server.Addr)), open(t, server.URL)
	there, back := listen(t, waiting, polling), listen(t, polling, waiting)
	for range 2 {
		there()
		back()
		server.Restart()
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	nodes := redistest.StartCluster(t)
	empty := emptying(nodes[0].URL, nodes...)
	storetest.Run(t, empty)

	store := empty(t)(t)
	listen(t, store, open(t, secrets.Secret("redis://"+nodes[1].Addr+"?addr="+nodes[2].Addr)))()
	storetest.Fill(t, store)
	for chat := range 100 {
		accept(t, store, strconv.Itoa(chat), "one")
	}
	for _, node := range nodes {
		assert.NotEmpty(t, connect(t, node).Keys(t.Context(), "*:session:*").Val(), "each primary has a share")
	}
	want := storetest.Describe(t, store)

	var records []sessions.Record
	require.NoError(t, store.Export(t.Context(), func(r sessions.Record) error {
		records = append(records, r)
		return nil
	}))
	store = empty(t)(t)
	require.NoError(t, store.Import(t.Context(), func(yield func(sessions.Record, error) bool) {
		for i := 0; i < len(records) && yield(records[i], nil); {
			i++
		}
	}))
	nodes[1].Restart()
	for _, node := range nodes {
		eventually(t, func() error { return connect(t, node).Eval(t.Context(), "return 1", []string{ownKey(t, node)}).Err() })
	}
	assert.Equal(t, want, storetest.Describe(t, store))
	assert.Zero(t, accept(t, store, "7", "one"))

	nodes[2].Set("maxmemory-policy", "allkeys-lru")
	_, err := redis.Open(t.Context(), nodes[0].URL, quiet)
	assert.ErrorContains(t, err, nodes[2].Addr+": its maxmemory-policy is allkeys-lru")
}

func ownKey(t *testing.T, node *redistest.Server) string {
	return connect(t, node).RandomKey(t.Context()).Val()
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	group := redistest.StartWatched(t)
	empty := emptying(group.URL, group.Primary)
	storetest.RunTimeless(t, empty)
	_, err := redis.Open(t.Context(), group.Sentinel.URL, quiet)
	require.ErrorContains(t, err, "add ?master_name=")

	store := empty(t)(t)
	notices := listen(t, open(t, group.URL), store)
	notices()
	behind := *accept(t, store, "a", "kept").Work
	primary := connect(t, group.Primary)
	require.NoError(t, primary.Set(t.Context(), "replicated", 1, 0).Err())
	require.EqualValues(t, 1, primary.Wait(t.Context(), 1, 0).Val())

	// The replica is cut off, so it misses a message and a lease.
	group.Replica.Set("masterauth", "wrong")
	group.Primary.Do("CLIENT", "KILL", "TYPE", "replica")
	end := accept(t, store, "a", "lost").InboxEnd
	lost := *accept(t, store, "b", "lost").Work
	group.Primary.Kill()
	eventually(t, func() error { return store.Ping(t.Context()) })

	successor := *accept(t, store, "b", "new").Work
	assert.Equal(t, [][]byte{[]byte("new")}, successor.Inbox.Items)
	assert.Greater(t, successor.Fence, lost.Fence)
	for _, change := range []sessions.Change{{Lease: lost.Lease(), InboxEnd: 1}, {Lease: behind.Lease(), InboxEnd: end}} {
		change.Number, change.Consume = 1, int(change.InboxEnd)
		_, err = store.Save(t.Context(), change)
		require.ErrorIs(t, err, sessions.ErrLeaseLost)
	}
	kept, err := store.Seize(t.Context(), behind.ID)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("kept")}, kept.Inbox.Items)
	notices()
}

// certificate writes one for 127.0.0.1 that is its own authority.
func certificate(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), NotBefore: time.Now().Add(-time.Hour), Subject: pkix.Name{CommonName: "test"}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return write("CERTIFICATE", cert), write("PRIVATE KEY", key)
}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	secure := "--port 0 --tls-port PORT --tls-cert-file " + cert + " --tls-key-file " + key + " --tls-ca-cert-file " + cert
	server := redistest.Start(t, secure, "--user default off --user gateway on >p@ss ~switchboard:* &switchboard:* +@all -@admin")
	sentinel := redistest.Start(t, secure, "--tls-replication yes --requirepass other --sentinel monitor main", strings.Replace(server.Addr, ":", " ", 1),
		"1 --sentinel auth-user main gateway --sentinel auth-pass main p@ss")
	files := url.Values{"ca_file": {cert}, "cert_file": {cert}, "key_file": {key}}.Encode()
	direct := open(t, secrets.Secret("rediss://gateway:p%40ss@"+server.Addr+"/2?"+files))
	watched := open(t, secrets.Secret("rediss://gateway:p%40ss@"+sentinel.Addr+"/2?master_name=main&sentinel_password=other&"+files))

	storetest.Fill(t, direct)
	assert.Contains(t, storetest.Describe(t, watched), "mi factura")
	listen(t, direct, watched)()
	_, err := redis.Open(t.Context(), secrets.Secret("rediss://gateway:p%40ss@"+server.Addr), quiet)
	assert.ErrorContains(t, err, "unknown authority")
}
