package faults

import (
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/sessions/redis/redistest"
)

func TestGatewaysServeOnACluster(t *testing.T) {
	t.Parallel()
	w, nodes := newWorld(t, false), redistest.StartCluster(t)
	w.gateway(urlOf(nodes[0].Addr))
	w.gateway(urlOf(nodes[1].Addr))

	visitAll(w.crowd(30))

	assert.Equal(t, 30*3, w.counted(answered))
	for _, node := range nodes {
		assert.Contains(t, node.Do("INFO", "keyspace"), "db0:keys=")
	}
}

func TestConversationsGoOnThroughASentinelFailover(t *testing.T) {
	t.Parallel()
	w, redis := newWorld(t, false), redistest.StartWatched(t)
	w.gateway(string(redis.URL))
	w.gateway(string(redis.URL))
	customers := w.crowd(10)
	visitAll(customers)
	written := offsetOf(t, redis.Primary) // a failover loses what the replica does not have yet
	eventually(t, "the replica has caught up", func() bool { return offsetOf(t, redis.Replica) >= written })

	redis.Primary.Kill()
	visitAll(customers)

	assert.Equal(t, 10*6, w.counted(answered))
	assert.Contains(t, redis.Replica.Do("INFO", "replication"), "role:master")
}

func offsetOf(t *testing.T, server *redistest.Server) int {
	offset, err := strconv.Atoi(regexp.MustCompile(`master_repl_offset:(\d+)`).FindStringSubmatch(server.Do("INFO", "replication"))[1])
	require.NoError(t, err)
	return offset
}

func (w *world) crowd(size int) (customers []*customer) {
	for range size {
		customers = append(customers, w.anyone())
	}
	return customers
}

// visitAll has each customer write three messages, all at once.
func visitAll(customers []*customer) {
	var visits sync.WaitGroup
	for _, c := range customers {
		visits.Go(func() { c.visit(3) })
	}
	visits.Wait()
}
