package sessions

import "context"

// Exporter is a store that can be backed up.
type Exporter interface {
	// Export hands over all that is stored, while others go on writing, and stops at the first error.
	// Marks come before sessions, so that none stands for a message that the export lacks. Blobs follow their session.
	Export(ctx context.Context, emit func(Record) error) error
}

// Record is one piece of a store, the same whichever store it is from. One field is set. Times are Unix microseconds.
type Record struct {
	Mark     *StoredMark
	Name     *StoredName
	Document *Document
	Session  *StoredSession
	Blob     *StoredBlob
}

// StoredMark is a mark, and when it may be forgotten.
type StoredMark struct {
	Mark    Mark
	Expires int64
}

// StoredName is what Remember keeps.
type StoredName struct{ Name, Value string }

// StoredSession is all of a session but its blobs, as it was at one instant.
type StoredSession struct {
	ID             ID
	Channel        string
	Contact, State []byte // State is empty until the first save
	LastMessage    int64
	Queued         bool // it can be claimed from Due on
	Due            int64
	Leased         bool // it will be claimed as abandoned
	InboxFirst     int64
	Inbox          [][]byte
	Lines          []StoredLine
	Places         map[Label]int64
}

// StoredLine is a line, encoded.
type StoredLine struct {
	Seq       int64
	Line, Run []byte // Run may be nil
	Notes     string // each ends with a line break
}

// StoredBlob is a blob and its owner.
type StoredBlob struct {
	Session ID
	Blob
}
