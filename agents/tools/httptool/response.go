package httptool

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/conversation"
)

// maxErrorPage keeps a server's stack trace from flooding a trace.
const maxErrorPage = 4 << 10

// fileTypes start the media types that are files even without an attachment disposition.
var fileTypes = []string{
	"application/pdf", "image/", "audio/", "video/", "application/zip", "application/rtf", "application/msword",
	"application/vnd.ms-", "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument.",
}

func (t *Tool) result(response *http.Response) (agents.Result, error) {
	reply := &tools.Reply{Scrubber: t.scrubber, MaxBytes: t.options.MaxBytes}
	code := response.StatusCode
	status := strings.TrimSpace(fmt.Sprint("HTTP ", code, " ", http.StatusText(code)))
	if code/100 == 2 {
		return t.success(response, reply, status), nil
	}
	if code >= 500 {
		reply.MaxBytes = min(reply.MaxBytes, maxErrorPage)
	}
	if code/100 == 3 {
		reply.Say("The redirect was not followed.")
	} else if body, err := read(response.Body, reply.MaxBytes); err == nil {
		reply.Say(string(body))
	}
	text := strings.TrimSpace(status + "\n" + reply.Text())
	// A server may fail, or point to another page, after it has done the work.
	if code >= 500 || code == http.StatusFound || code == http.StatusSeeOther {
		return t.options.Unsure(errors.New(text))
	}
	return tools.Failure(text), nil
}

func (t *Tool) success(response *http.Response, reply *tools.Reply, status string) agents.Result {
	body := bufio.NewReader(response.Body)
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if mediaType == "" || mediaType == "application/octet-stream" {
		start, _ := body.Peek(512)
		mediaType = http.DetectContentType(start)
	}
	disposition, details, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	isFile, limit := disposition == "attachment", reply.MaxBytes
	for _, prefix := range fileTypes {
		isFile = isFile || strings.HasPrefix(mediaType, prefix)
	}
	if isFile {
		limit = conversation.MaxFileSize
	}
	switch data, err := read(body, limit); {
	case err != nil:
		text := fmt.Sprintf("The server answered %s, but its response broke off.", status)
		return agents.Result{Text: text, Failed: t.options.Risk == agents.Read, Cause: t.scrubber.Error(err).Error()}
	case isFile:
		reply.Attach(cmp.Or(details["filename"], t.options.Name), mediaType, data)
	case len(data) == 0:
		return agents.Result{Text: status}
	default:
		reply.Say(string(data))
	}
	return reply.Succeeded(t.options.Risk)
}

// read takes one byte more than the limit, which shows that it was passed.
func read(body io.Reader, limit int) ([]byte, error) {
	return io.ReadAll(io.LimitReader(body, int64(limit)+1))
}
