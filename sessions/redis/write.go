package redis

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// micros is a time as scripts take it: "" for the zero time.
func micros(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return strconv.FormatInt(t.UnixMicro(), 10)
}

func leaseEnd() string { return micros(time.Now().Add(sessions.LeaseTime)) }

// Accept implements sessions.Store.
func (s *Store) Accept(ctx context.Context, arrivals []sessions.Arrival) ([]sessions.Receipt, error) {
	calls := make([]*call, len(arrivals))
	for i, arrival := range arrivals {
		calls[i] = acceptCall(arrival)
	}
	receipts := make([]sessions.Receipt, len(arrivals))
	if err := s.run(ctx, calls...); err != nil {
		return receipts, err
	}
	var failed error
	for i, c := range calls {
		r, err := replyOf(c)
		failed = cmp.Or(failed, err)
		if receipts[i].InboxEnd = r.number(); len(r) == 0 {
			continue
		}
		// The message is stored, so a session that cannot be decoded is for Claim to report.
		if work, err := r.work(arrivals[i].Session); err == nil {
			receipts[i].Work = &work
		}
	}
	if failed != nil {
		return receipts, fmt.Errorf("accepting messages: %w", failed)
	}
	return receipts, nil
}

func acceptCall(a sessions.Arrival) *call {
	shard, until := shardOf(a.Session), ""
	if a.Claim {
		until = leaseEnd()
	}
	c := &call{
		script: acceptScript,
		keys:   []string{sessionKey(a.Session), shard.ready(a.Contact.Channel), shard.list("")},
		args:   []any{string(a.Session), record.Contact(a.Contact), micros(time.Now()), until, a.Aside},
	}
	for _, item := range a.Items {
		c.keys = append(c.keys, shard.mark(item.Mark))
		c.args = append(c.args, max(1, item.KeepMark.Milliseconds()), item.Body)
	}
	c.addBlobs(a.Blobs)
	return c
}

func (c *call) addBlobs(blobs []sessions.Blob) {
	for _, blob := range blobs {
		c.args = append(c.args, blobField(blob.Name), blob.Data)
	}
}

func (c *call) addLists(id sessions.ID, labels ...sessions.Label) {
	for _, label := range labels {
		c.keys = append(c.keys, shardOf(id).list(label))
	}
}

// Save implements sessions.Store.
func (s *Store) Save(ctx context.Context, change sessions.Change) (sessions.Saved, error) {
	until := ""
	if !change.FreshLease {
		until = leaseEnd()
	}
	c := leaseCall(saveScript, change.Lease, change.Number, until, change.InboxEnd, change.OnlyIfQuiet,
		change.Release, micros(change.Due), change.Consume, len(change.Leave), "state", record.State(change.State))
	c.addLists(change.Lease.Session, change.Leave...)
	c.addLists(change.Lease.Session, change.Join...)
	c.addBlobs(change.Blobs)
	for _, line := range record.Lines(change.Lines) {
		c.args = appendLine(c.args, line)
	}
	r, err := s.ask(ctx, c, sessions.ErrLeaseLost)
	if err != nil {
		return sessions.Saved{}, fmt.Errorf("saving a session: %w", err)
	}
	return sessions.Saved{Applied: r.flag(), Released: r.flag(), Inbox: r.inbox()}, nil
}

func appendLine(fields []any, line record.Line) []any {
	if fields = append(fields, lineField(line.Seq), line.Line); line.Run != nil {
		fields = append(fields, runField(line.Seq), line.Run)
	}
	return fields
}

// Annotate implements sessions.Store.
func (s *Store) Annotate(ctx context.Context, notes []sessions.Note) error {
	calls := make([]*call, len(notes))
	for i, n := range notes {
		calls[i] = &call{script: annotateScript, keys: []string{sessionKey(n.Session)}, args: []any{lineField(n.Line), notesField(n.Line), n.Text + "\n"}}
	}
	err := s.run(ctx, calls...)
	for i := 0; i < len(calls) && err == nil; i++ {
		err = calls[i].reply.Err()
	}
	if err != nil {
		return fmt.Errorf("annotating lines: %w", err)
	}
	return nil
}

// Erase implements sessions.Store. It seizes the session first, so that it joins no list meanwhile.
func (s *Store) Erase(ctx context.Context, id sessions.ID) error {
	for erased := false; !erased; {
		work, err := s.Seize(ctx, id)
		if err != nil {
			return err
		}
		if erased, err = s.erase(ctx, work.Lease()); err != nil {
			return fmt.Errorf("erasing a session: %w", err)
		}
	}
	return nil
}

func (s *Store) erase(ctx context.Context, lease sessions.Lease) (erased bool, _ error) {
	fields, err := s.client.HKeys(ctx, sessionKey(lease.Session)).Result()
	if err != nil {
		return false, err
	}
	c := leaseCall(eraseScript, lease)
	c.addLists(lease.Session, "")
	for _, field := range fields {
		if label, ok := strings.CutPrefix(field, listField("")); ok {
			c.addLists(lease.Session, sessions.Label(label))
		}
	}
	return s.confirm(ctx, c)
}
