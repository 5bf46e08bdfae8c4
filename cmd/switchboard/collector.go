package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by this much between collections, or by a fifth if that is more. Go's default of doubling
// collects a small heap many times a second, and gives a large one more room than it needs.
const (
	heapHeadroom = 48 << 20
	leastPercent = 20
)

// paceCollector sets the collector's pace after each collection, unless GOGC does.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(sizes)
	var held uint64
	for _, size := range sizes {
		held += size.Value.Uint64()
	}
	const leastHeap = 4 << 20 // which the runtime multiplies too
	debug.SetGCPercent(int(max(100*heapHeadroom/max(held, leastHeap), leastPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
