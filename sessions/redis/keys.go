package redis

import (
	"fmt"
	"strconv"
	"strings"

	"switchboard/sessions"
)

// The keys are part of the stored format. Each shard has its own hash tag, so a Cluster can place it anywhere
// and a script can change all that belongs to a session at once.
//
//	switchboard:{NN}:session:ID     hash: its fields, and inbox:N, line:N, run:N, notes:N, blob:NAME and list:LABEL
//	switchboard:{NN}:ready:CHANNEL  sorted set of sessions by due time, or by the end of their lease
//	switchboard:{NN}:list:LABEL     sorted set of sessions by last message; all of them under the empty label
//	switchboard:{NN}:mark:MARK      a message that was accepted; expires
//	switchboard:setting:NAME        what Remember keeps
//	switchboard:restoring           there while an import is unfinished
//	switchboard:hold:NAME           hash: a named lease's holder and end; expires
//	switchboard:{documents}:names:KIND   sorted set of names
//	switchboard:{documents}:bodies:KIND  hash: body:NAME and version:NAME
//
// Times are Unix microseconds.
const prefix = "switchboard:"

// shard is the start of a shard's keys.
type shard string

var shards = func() (all [16]shard) {
	for i := range all {
		all[i] = shard(fmt.Sprintf("%s{%02d}:", prefix, i))
	}
	return all
}()

// shardOf goes by the last character, which a session and its marks have in common.
func shardOf[Hash sessions.ID | sessions.Mark](hash Hash) shard {
	return shards[max(0, strings.IndexAny(sessions.Alphabet, string(hash[max(0, len(hash)-1):])))%len(shards)]
}

func sessionKey(id sessions.ID) string { return string(shardOf(id)) + "session:" + string(id) }

func (s shard) ready(channel string) string { return string(s) + "ready:" + channel }

func (s shard) list(label sessions.Label) string { return string(s) + listField(label) }

func (s shard) mark(m sessions.Mark) string { return string(s) + "mark:" + string(m) }

func lineField(seq int64) string { return "line:" + strconv.FormatInt(seq, 10) }

func runField(seq int64) string { return "run:" + strconv.FormatInt(seq, 10) }

func notesField(seq int64) string { return "notes:" + strconv.FormatInt(seq, 10) }

func blobField(name string) string { return "blob:" + name }

func listField(label sessions.Label) string { return "list:" + string(label) }

// Documents share one hash tag, since one write may change any of them.
const (
	namesPrefix  = prefix + "{documents}:names:"
	bodiesPrefix = prefix + "{documents}:bodies:"
)

const restoringKey = prefix + "restoring"

func holdKey(name string) string { return prefix + "hold:" + name }

func settingKey(name string) string { return prefix + "setting:" + name }

func inboxField(seq int64) string { return "inbox:" + strconv.FormatInt(seq, 10) }
