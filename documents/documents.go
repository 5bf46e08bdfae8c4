// Package documents reads the text and the tables of a file. It trusts no file: one that is malformed,
// or that costs too much to read, is an error that names the cause.
package documents

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// MaxBytes is the size of the largest file that can be read.
const MaxBytes = 32 << 20

var (
	// ErrUnsupported is the error for a kind of file that cannot be read.
	ErrUnsupported = errors.New("only Markdown, text, HTML, PDF, DOCX, CSV, TSV and XLSX files can be read")
	// ErrTooLarge is the error for a file of more than MaxBytes.
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB: split it", MaxBytes>>20)
)

// Document is all that a file says.
type Document struct {
	Sections []Section
	Tables   []Table
}

// Section is a heading and the text up to the next one. The text before any heading has level 0.
type Section struct {
	Level         int // up to MaxLevel
	Heading, Body string
}

// MaxLevel is the level of the smallest heading.
const MaxLevel = 6

// limits bound what a file may cost.
type limits struct {
	bytes    int // of text, and of an archive once unpacked
	elements int // of XML or HTML
	cells    int
	pages    int
	time     time.Duration
}

var (
	ownFile       = limits{bytes: 256 << 20, elements: 12_000_000, cells: 4_000_000, pages: 5000, time: 5 * time.Minute}
	strangersFile = limits{bytes: MaxBytes, elements: 500_000, cells: 200_000, pages: 200, time: 15 * time.Second}
)

// content is a file as it is laid out, before any sense is made of its sheets.
type content struct {
	sections []Section
	sheets   []sheet
	unread   error // about the pages that are left out, if any
}

type format struct {
	read  func(context.Context, []byte, limits) (content, error)
	names []string // extensions and media types
}

var formats = []format{
	{readMarkdown, []string{".md", ".markdown", "text/markdown"}},
	{readPlain, []string{".txt", "text/plain"}},
	{readHTML, []string{".html", ".htm", "text/html"}},
	{readPDF, []string{".pdf", "application/pdf"}},
	{readDOCX, []string{".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"}},
	{readCSV, []string{".csv", ".tsv", "text/csv", "text/tab-separated-values"}},
	{readXLSX, []string{".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}},
}

// formatOf goes by the extension first, since platforms label many files wrongly.
func formatOf(name, mime string) (format, bool) {
	mime, _, _ = strings.Cut(mime, ";")
	for _, label := range []string{path.Ext(name), strings.TrimSpace(mime)} {
		for _, f := range formats {
			if slices.Contains(f.names, strings.ToLower(label)) {
				return f, true
			}
		}
	}
	return format{}, false
}

// Supported says whether a file of this name or media type can be read. Either may be empty.
func Supported(name, mime string) bool {
	_, ok := formatOf(name, mime)
	return ok
}

// Read returns the whole of one of the business's own files, or an error: never a part.
// Its errors, like those of Text, leave it to the caller to name the file.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	c, err := read(ctx, name, "", data, ownFile)
	if err = errors.Join(err, c.unread); err != nil {
		return Document{}, err
	}
	document := Document{Sections: c.sections}
	for _, s := range c.sheets {
		tables, notes, err := s.tables()
		if err != nil {
			return Document{}, err
		}
		document.Tables = append(document.Tables, tables...)
		if notes != "" {
			document.Sections = append(document.Sections, Section{Level: 1, Heading: s.name, Body: notes})
		}
	}
	if len(c.sheets) > 0 && len(document.Tables)+len(document.Sections) == 0 {
		return Document{}, errors.New("it has no rows, as after a failed export: save it again, or move it away")
	}
	return document, nil
}

// Text returns the first maxChars characters of a file that anyone may have sent, under tighter limits than Read's.
// If anything is left out, a note in brackets follows them and says so.
func Text(ctx context.Context, name, mime string, data []byte, maxChars int) (string, error) {
	c, err := read(ctx, name, mime, data, strangersFile)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, s := range append(c.sections, asSections(c.sheets)...) {
		if s.Heading != "" {
			all.WriteString(strings.Repeat("#", s.Level) + " " + s.Heading + "\n\n")
		}
		if body := strings.TrimSpace(s.Body); body != "" {
			all.WriteString(body + "\n\n")
		}
	}
	text := strings.TrimSpace(all.String())
	if text == "" {
		return "", errors.New("it holds no text")
	}
	text = shorten(text, maxChars)
	if c.unread != nil {
		text += "\n[Left out, because " + c.unread.Error() + ".]"
	}
	return text, nil
}

func shorten(text string, maxChars int) string {
	for at := range text {
		if maxChars--; maxChars < 0 {
			return text[:at] + "\n[The rest of the file is left out.]"
		}
	}
	return text
}

func read(ctx context.Context, name, mime string, data []byte, limit limits) (c content, err error) {
	f, ok := formatOf(name, mime)
	if !ok {
		return content{}, ErrUnsupported
	}
	if len(data) > MaxBytes {
		return content{}, ErrTooLarge
	}
	if slices.Contains(f.names, ".pdf") {
		_, _ = pdfEngine() // before the clock starts, since it is not this file's cost; readPDF reports a failure
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit.time, fmt.Errorf("it takes more than %s to read", limit.time))
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			c, err = content{}, fmt.Errorf("it is damaged: %v", cause)
		}
	}()
	c, err = f.read(ctx, data, limit)
	if ctx.Err() != nil {
		return content{}, context.Cause(ctx)
	}
	return c, err
}

func tooMany(limit int, things string) error {
	return fmt.Errorf("it has more than %d %s: split it", limit, things)
}
