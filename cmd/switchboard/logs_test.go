package main

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// disk fails its second write.
type disk struct {
	mu     sync.Mutex
	writes []string
}

func (d *disk) Write(text []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.writes = append(d.writes, string(text)); len(d.writes) == 2 {
		return 0, errors.New("no space left")
	}
	return len(text), nil
}

func TestABusyLogIsWrittenInGroupsAndOutlastsAFailedWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d disk
		log := &gatherer{to: &d}
		for _, group := range []string{"abc", "de"} {
			for _, line := range group {
				fmt.Fprintf(log, "%c\n", line)
			}
			time.Sleep(gatherTime)
			synctest.Wait()
		}
		assert.Equal(t, []string{"a\n", "b\nc\n", "d\n", "e\n"}, d.writes)
	})
}
