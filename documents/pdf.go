package documents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxPDFsAtOnce  = 4
	maxPDFMemory   = 256 << 20
	wasmPageBytes  = 64 << 10
	maxPagesListed = 10
)

// pdfEngine is PDFium, compiled when the first PDF comes. Each file gets a WebAssembly sandbox of its own,
// with no access to the disk, a cap on its memory, and a way to stop it: a native Go parser has none of these.
var pdfEngine = sync.OnceValues(func() (pdfium.Pool, error) {
	defer debug.FreeOSMemory() // compiling leaves some 250 MB of garbage
	return webassembly.Init(webassembly.Config{
		MaxTotal: maxPDFsAtOnce, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxPDFMemory / wasmPageBytes).
			WithCloseOnContextDone(true),
	})
})

func readPDF(ctx context.Context, data []byte, limit limits) (content, error) {
	engine, err := pdfEngine()
	if err != nil {
		return content{}, fmt.Errorf("starting the PDF reader: %w", err)
	}
	sandbox, err := engine.GetInstanceWithContext(ctx)
	if err != nil {
		return content{}, fmt.Errorf("starting the PDF reader: %w", err)
	}
	destroy := sync.OnceValue(sandbox.Kill)
	stop := context.AfterFunc(ctx, func() { _ = destroy() })
	defer func() { stop(); _ = destroy() }()

	opened, err := sandbox.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return content{}, errors.New("it is encrypted: save it without a password")
	} else if err != nil {
		return content{}, errors.New("it is damaged, or not a PDF")
	}
	count, err := sandbox.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return content{}, errors.New("it is damaged: its pages cannot be counted")
	}
	if count.PageCount > limit.pages {
		return content{}, tooMany(limit.pages, "pages")
	}
	var (
		c      content
		unread []string
		size   int
	)
	for i := range count.PageCount {
		number := strconv.Itoa(i + 1)
		text, whole, err := readPage(sandbox, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}})
		switch size += len(text); {
		case err != nil: // its text is a stack trace of the sandbox
			return content{}, fmt.Errorf("page %s is damaged, or needs more than %d MiB to read", number, maxPDFMemory>>20)
		case size > limit.bytes:
			return content{}, tooMany(limit.bytes>>20, "MiB of text")
		case !whole:
			unread = append(unread, number)
		case text != "":
			c.sections = append(c.sections, Section{Level: 1, Heading: "Page " + number, Body: text})
		}
	}
	return withUnread(c, unread)
}

// readPage says that a page is whole if it has legible text, or nothing at all.
func readPage(sandbox pdfium.Pdfium, page requests.Page) (text string, whole bool, err error) {
	found, err := sandbox.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return "", false, err
	}
	if text = strings.TrimSpace(strings.ReplaceAll(found.Text, "\r\n", "\n")); text != "" {
		// PDFium marks a hyphen that breaks a word with U+0002.
		return strings.ReplaceAll(text, "\x02", ""), legible(text), nil
	}
	objects, err := sandbox.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	return "", err == nil && objects.Count == 0, err
}

// legible is false for what comes of a font that does not say which characters it draws,
// and for Arabic that comes out backwards, which shows in words that start with a letter that only ends them.
func legible(text string) bool {
	if strings.Count(text, " ة") > strings.Count(text, "ة ") {
		return false
	}
	var all, unknown int
	for _, r := range text {
		if all++; r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Co) && !unicode.IsSpace(r) {
			unknown++
		}
	}
	return unknown*5 < all
}

func withUnread(c content, pages []string) (content, error) {
	switch {
	case len(pages) == 0:
		return c, nil
	case len(c.sections) == 0:
		return content{}, errors.New("it has no legible text, as in a scan: run it through text recognition (OCR)")
	case len(pages) > maxPagesListed:
		pages = append(pages[:maxPagesListed], "and more")
	}
	c.unread = fmt.Errorf("there is no legible text on page %s, as in a scan or a picture: "+
		"run the file through text recognition (OCR), or remove such pages", strings.Join(pages, ", "))
	return c, nil
}
