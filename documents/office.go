package documents

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

const (
	maxParts = 5000
	maxDepth = 200
	// compoundFile starts both an encrypted Office file and one in the formats of before 2007.
	compoundFile = "\xd0\xcf\x11\xe0"
)

// archive is a DOCX or XLSX file: a zip of XML parts.
type archive struct {
	parts    []*zip.File
	limit    limits
	elements int // seen so far
}

func openArchive(data []byte, limit limits) (*archive, error) {
	if bytes.HasPrefix(data, []byte(compoundFile)) {
		return nil, errors.New("it has a password or is in an old Office format: save it again as DOCX or XLSX, without a password")
	}
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or not an Office file: %w", err)
	}
	if len(zipped.File) > maxParts {
		return nil, tooMany(maxParts, "parts")
	}
	// The stated sizes can be trusted: package zip reads no more than they say.
	room := uint64(limit.bytes)
	for _, part := range zipped.File {
		if part.UncompressedSize64 > room {
			return nil, fmt.Errorf("it unpacks to more than %d MiB: split it", limit.bytes>>20)
		}
		room -= part.UncompressedSize64
	}
	return &archive{parts: zipped.File, limit: limit}, nil
}

// walk shows each token of a part to visit, until that fails.
func (a *archive) walk(ctx context.Context, part *zip.File, visit func(xml.Token) error) error {
	source, err := part.Open()
	if err != nil {
		return fmt.Errorf("it is damaged: %s: %w", part.Name, err)
	}
	defer func() { _ = source.Close() }()
	decoder := xml.NewDecoder(source)
	for depth := 0; ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is damaged: %s: %w", part.Name, err)
		}
		switch token.(type) {
		case xml.StartElement:
			depth++
			a.elements++
		case xml.EndElement:
			depth--
		}
		if depth > maxDepth {
			return fmt.Errorf("it is damaged: %s is nested more than %d deep", part.Name, maxDepth)
		}
		if a.elements > a.limit.elements {
			return tooMany(a.limit.elements, "XML elements")
		}
		if err := visit(token); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
