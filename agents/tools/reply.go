package tools

import (
	"fmt"
	"mime"
	"path"
	"strings"
	"unicode"

	"switchboard/agents"
	"switchboard/conversation"
)

const maxFileName = 100 // characters

// Reply gathers the parts of a server's answer into a result that holds no secret.
type Reply struct {
	Scrubber *Scrubber
	MaxBytes int // of text in all

	lines     []string
	files     []agents.Attachment
	textBytes int
	fileBytes int
	cut       bool
}

// Say adds a text. One past the cap is left out whole, since half a record misleads.
func (r *Reply) Say(text string) {
	if r.textBytes += len(text); r.textBytes > r.MaxBytes {
		r.leaveOut(fmt.Sprintf("The response is over the limit of %d bytes, and was left out.", r.MaxBytes))
	} else if text != "" {
		r.lines = append(r.lines, strings.ToValidUTF8(r.Scrubber.Text(text), "\uFFFD"))
	}
}

// Attach adds a file for the customer, and tells the model of it.
func (r *Reply) Attach(name, mediaType string, data []byte) {
	switch r.fileBytes += len(data); {
	case len(data) == 0:
		r.leaveOut("The file is empty, and was not attached.")
	case r.fileBytes > conversation.MaxFileSize:
		r.leaveOut(fmt.Sprintf("The file is over the limit of %d MiB, and was not attached.", conversation.MaxFileSize>>20))
	default:
		mediaType, _, _ = mime.ParseMediaType(r.Scrubber.Text(mediaType))
		if mediaType == "" {
			mediaType = "application/octet-stream"
		}
		name = fileName(r.Scrubber.Text(name), mediaType)
		r.files = append(r.files, agents.Attachment{Name: name, MIME: mediaType, Data: r.Scrubber.File(data)})
	}
}

func (r *Reply) leaveOut(why string) {
	if !r.cut {
		r.lines, r.cut = append(r.lines, why), true
	}
}

// Succeeded is the result of a call that the server carried out. A side effect is never reported as a failure
// for the size of its answer, or the agent would make it again.
func (r *Reply) Succeeded(risk agents.Risk) agents.Result {
	result := agents.Result{Text: r.Text(), Files: r.files, Failed: r.cut && risk == agents.Read}
	if r.cut && !result.Failed {
		result.Text = "The call succeeded.\n" + result.Text
	}
	return result
}

// Text is what has been said so far.
func (r *Reply) Text() string { return strings.Join(r.lines, "\n") }

// fileName makes a short, printable name with no folder, and with an extension where the type has one.
func fileName(name, mediaType string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	letters := []rune(strings.Trim(name, ". "))
	if name = string(letters[max(0, len(letters)-maxFileName):]); name == "" {
		name = "file"
	}
	if path.Ext(name) != "" {
		return name
	}
	switch mediaType {
	case "text/plain":
		return name + ".txt"
	case "image/jpeg":
		return name + ".jpg"
	}
	if extensions, _ := mime.ExtensionsByType(mediaType); len(extensions) > 0 {
		return name + extensions[0]
	}
	return name
}
