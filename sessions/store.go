package sessions

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"switchboard/conversation"
)

// LeaseTime is how long a session stays with a holder who neither saves nor renews.
const LeaseTime = 6 * time.Second

// Format is the version of the stored data.
const Format = 1

// CheckFormat refuses data that this release cannot open.
func CheckFormat(stored int) error {
	if stored > Format {
		return fmt.Errorf("the data is in format %d, and this release reads up to %d: run a newer Switchboard", stored, Format)
	}
	return nil
}

var (
	// ErrNotFound means that there is no such session.
	ErrNotFound = errors.New("no such session")
	// ErrLeaseLost means that the session was released, erased or taken by someone else.
	ErrLeaseLost = errors.New("the lease on the session was lost")
	// ErrConflict means that a document was not at the version that a write built on.
	ErrConflict = errors.New("it was changed by someone else meanwhile")
	// ErrNotEmpty means that an import would have mixed two installs.
	ErrNotEmpty = errors.New("the store already holds data: restore into a new data_dir or an empty Redis")
)

// Store keeps sessions. It holds primitives, and the router the policy. A write is durable once it has returned,
// and safe to repeat if it failed; one that has begun is not abandoned when its context ends.
// Package storetest is the full definition.
type Store interface {
	// Accept appends to inboxes, creating sessions as needed, and drops items whose mark it has seen.
	// A session that gains an item and is not leased becomes due. Each arrival is atomic, and has a receipt
	// even beside an error.
	Accept(ctx context.Context, arrivals []Arrival) ([]Receipt, error)
	// Claim leases up to limit sessions of the channels that are due or whose lease ran out, the longest due first.
	// It may return work beside an error.
	Claim(ctx context.Context, channels []string, limit int) ([]Work, error)
	// Seize leases a session whoever holds it.
	Seize(ctx context.Context, id ID) (Work, error)
	// Renew extends leases by LeaseTime, and says of each whether it is still held.
	// A lease that ran out is held until someone else takes the session.
	Renew(ctx context.Context, leases []Lease) (held []bool, err error)
	// Save applies a change atomically, and renews or releases its lease.
	Save(ctx context.Context, change Change) (Saved, error)
	// Annotate adds notes to lines, with no lease. A repeated note, or one for a line that does not exist, is dropped.
	Annotate(ctx context.Context, notes []Note) error

	// Get reads a session.
	Get(ctx context.Context, id ID) (Session, error)
	// Lines reads part of a transcript.
	Lines(ctx context.Context, id ID, span Span) ([]conversation.Line, error)
	// Blob reads bytes that an arrival or a change brought. The error is ErrNotFound if there are none.
	Blob(ctx context.Context, id ID, name string) ([]byte, error)
	// List reads up to limit sessions after a cursor, latest Place first, without their inboxes' items.
	List(ctx context.Context, label Label, after Cursor, limit int) ([]Session, error)
	// Erase removes all of a session but its marks, and takes it off every list.
	Erase(ctx context.Context, id ID) error

	// Remember sets a name's value unless it has one, and returns the value that it has.
	Remember(ctx context.Context, name, value string) (string, error)
	// Recall reads a name's value, or "".
	Recall(ctx context.Context, name string) (string, error)
	// Write stores documents, all or none. The error is ErrConflict if one's Version does not follow the stored one.
	Write(ctx context.Context, documents ...Document) error
	// Read finds documents of one kind, in the order of their names' bytes.
	Read(ctx context.Context, query Query) ([]Document, error)

	// Hold takes or extends a named lease for a time, unless another holder has it. A time of 0 gives it up.
	Hold(ctx context.Context, name, holder string, d time.Duration) (held bool, err error)
	// Announce sends a notice to the other gateways that share the store. It may be lost.
	Announce(ctx context.Context, notice []byte) error
	// Listen hands over the other gateways' notices, one at a time, until ctx ends. It rides out failures.
	Listen(ctx context.Context, heard func(notice []byte))

	Exporter
	// Import fills an empty store with what one exported, all or nothing: an error among the records undoes it.
	// The error is ErrNotEmpty if the store holds anything.
	Import(ctx context.Context, records iter.Seq2[Record, error]) error

	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
	Close() error
}

// Arrival is one or more messages for one session.
type Arrival struct {
	Session ID
	Contact conversation.Contact
	Items   []Item
	Blobs   []Blob // kept if any item is
	// Aside says that it is not from the customer, so the session keeps the contact that it has.
	Aside bool
	Claim bool // lease the session in the same write, if it gains an item and is free
}

// Item is a message on its way into an inbox.
type Item struct {
	Mark     Mark
	KeepMark time.Duration
	Body     []byte
}

// Blob is bytes that belong to a session, such as a photo.
type Blob struct {
	Name string
	Data []byte
}

// Note is something learnt of a line after it was written.
type Note struct {
	Session ID
	Line    int64
	Text    string // one line of text
}

// Receipt is what became of an Arrival.
type Receipt struct {
	InboxEnd int64 // 0 if nothing was added
	Work     *Work // set if the session was claimed
}

// Lease is the right to write a session. Each new lease on a session has a higher fence than any before it.
type Lease struct {
	Session ID
	Channel string
	Fence   int64
}

// Work is a session that was just leased.
type Work struct {
	Session
	Fence     int64
	Abandoned bool // its last holder never released it
}

// Lease is the lease under which the work was handed out.
func (w Work) Lease() Lease { return Lease{Session: w.ID, Channel: w.Contact.Channel, Fence: w.Fence} }

// Change is one write by the holder of a lease.
type Change struct {
	Lease Lease
	// Number counts the holder's changes from 1, so that one that is repeated or overtaken is not applied again.
	Number int64

	State   State
	Consume int                 // how many items leave the front of the inbox
	Lines   []conversation.Line // each is written at its Seq; a stored run stays unless the line brings one
	Blobs   []Blob
	// The session leaves some lists, and then joins others, or moves up in them, at the place of its last message.
	Leave, Join []Label

	// InboxEnd is the inbox's end as the holder knows it. If more has arrived since, the session is not released.
	InboxEnd    int64
	OnlyIfQuiet bool // if more has arrived, apply nothing either

	// FreshLease says that the lease need not be renewed, if that saves any work.
	FreshLease bool

	Release bool
	Due     time.Time // when the released session is to be claimed; zero for not until a message arrives
}

// Saved is what became of a Change.
type Saved struct {
	Applied  bool
	Released bool
	Inbox    Inbox // what is left in it; unset once the session is released
}

// Span selects the lines from From up to, but not including, To.
type Span struct {
	From, To int64
	Details  bool // read their runs and notes too
}

// Cursor is a place in the list of sessions: that of the last one read. The zero value is the start.
type Cursor struct {
	Place time.Time
	ID    ID // may be empty, for the sessions before a time
}

// Label names a list of sessions. The zero value is the list of all.
type Label string

// Document is a value that belongs to no session, such as a team or an API key.
type Document struct {
	Kind, Name string
	// Version, unless it is 0, must be one more than the stored document's, or 1 if there is none.
	// 0 writes the next version, whatever is there. A write that is stored already, with this version and body, succeeds again.
	Version int64
	Body    []byte // nil deletes it
}

// Query selects documents.
type Query struct {
	Kind    string
	Prefix  string // of their names
	After   string // the name of the last one read
	Reverse bool   // the last name first
	Limit   int    // 0 for all
}
