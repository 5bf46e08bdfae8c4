package redistest

import (
	"regexp"
	"strings"
	"testing"

	"switchboard/secrets"
)

// StartCluster runs a Cluster of three primaries. The URL of any of them leads to all.
func StartCluster(t testing.TB, settings ...string) (nodes []*Server) {
	t.Helper()
	const primaries, slots = 3, 16384
	for i := range primaries {
		node := Start(t, append([]string{"--cluster-enabled yes --cluster-port BUSPORT --cluster-node-timeout 2000"}, settings...)...)
		node.Do("CLUSTER", "ADDSLOTSRANGE", i*slots/primaries, (i+1)*slots/primaries-1)
		ports := regexp.MustCompile(`:(\d+)@(\d+)`).FindStringSubmatch(node.Do("CLUSTER", "NODES"))
		for _, other := range nodes {
			other.Do("CLUSTER", "MEET", "127.0.0.1", ports[1], ports[2])
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		node.await("cluster_state:ok", "CLUSTER", "INFO")
	}
	return nodes
}

// Watched is a primary, its replica, and a Sentinel that promotes the replica a second or two after the primary fails.
// A client of a Sentinel waits on a socket, so it is not for a synctest bubble.
type Watched struct {
	URL                        secrets.Secret
	Primary, Replica, Sentinel *Server
}

// StartWatched runs the three.
func StartWatched(t testing.TB, settings ...string) Watched {
	t.Helper()
	w := Watched{Primary: Start(t, append([]string{"--repl-diskless-sync-delay 0"}, settings...)...)}
	primary := strings.Replace(w.Primary.Addr, ":", " ", 1)
	w.Replica = Start(t, append([]string{"--replicaof", primary}, settings...)...)
	w.Primary.await("state=online", "INFO", "replication")
	w.Sentinel = Start(t, "--sentinel monitor main", primary, "1", "--sentinel down-after-milliseconds main 1000 --sentinel failover-timeout main 2000")
	w.Sentinel.await("slaves=1", "INFO", "sentinel")
	w.URL = secrets.Secret("redis://" + w.Sentinel.Addr + "?master_name=main")
	return w
}
