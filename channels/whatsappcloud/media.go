package whatsappcloud

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"

	"switchboard/channels"
)

const maxPhoto = 5_000_000

// Fetch opens an attachment. It asks for the address each time, since one lasts only five minutes.
func (n *Number) Fetch(ctx context.Context, attachment channels.Attachment) (io.ReadCloser, error) {
	var file struct {
		URL string `json:"url"`
	}
	if err := n.graph.get(ctx, url.PathEscape(string(attachment.Ref))+"?phone_number_id="+n.id, &file); err != nil {
		if refusalOf(err).code == codeBadParameter {
			return nil, permanent(fmt.Errorf("WhatsApp does not have the %s: it keeps files for 7 days", attachment.Medium))
		}
		return nil, err
	}
	if address, err := url.Parse(file.URL); err != nil || !n.graph.trusts(address) {
		return nil, permanent(fmt.Errorf("the %s is on a host that is neither Meta's nor api_url's, so it is not fetched", attachment.Medium))
	}
	return n.graph.open(ctx, &n.graph.transfers, call{url: file.URL})
}

// trusts says whether an address may be shown the token.
func (g *graph) trusts(address *url.URL) bool {
	if strings.HasPrefix(g.base, address.Scheme+"://"+address.Host+"/") {
		return true
	}
	return address.Scheme == "https" && (strings.HasSuffix(address.Host, ".fbsbx.com") || strings.HasSuffix(address.Host, ".whatsapp.net"))
}

// upload is a file that Meta has been given.
type upload struct {
	ID       string `json:"id"`
	Filename string `json:"filename,omitempty"`
}

// upload hands a part's file to Meta, and returns the content that shows it: a photo if it can be one, or else a document.
func (n *Number) upload(ctx context.Context, part channels.Outgoing) (content, error) {
	kind, _, _ := mime.ParseMediaType(part.File.MIME)
	switch {
	case strings.HasPrefix(kind, "text/"): // the only kind of text that WhatsApp takes
		kind = "text/plain"
	case kind == "":
		kind = "application/octet-stream"
	}

	var file upload
	if err := n.graph.exchange(ctx, &n.graph.transfers, uploadCall(n.graph.base+n.id+"/media", kind, part.Data), &file); err != nil {
		if failureOf(err) == channels.Unknown { // whatever became of the upload, the customer has nothing yet
			err = &channels.SendError{Failure: channels.Temporary, Err: err}
		}
		return content{}, fmt.Errorf("uploading the file: %w", err)
	}
	if (kind == "image/jpeg" || kind == "image/png") && len(part.Data) <= maxPhoto {
		return content{Type: "image", Image: &file}, nil
	}
	file.Filename = part.File.Name
	return content{Type: "document", Document: &file}, nil
}

func uploadCall(address, kind string, data []byte) call {
	var body bytes.Buffer // writing to it cannot fail
	body.Grow(len(data) + 1024)
	form := multipart.NewWriter(&body)
	_ = form.WriteField("messaging_product", "whatsapp")
	_ = form.WriteField("type", kind)
	file, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", "file")},
		"Content-Type":        {kind},
	})
	_, _ = file.Write(data)
	_ = form.Close()
	return call{address, form.FormDataContentType(), body.Bytes()}
}
