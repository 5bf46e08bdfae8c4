package telegramtest

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// File is a file that the bot uploaded.
type File struct {
	Photo bool // it is shown as a picture, and not as a document
	Name  string
	Data  []byte
}

// Upload keeps a customer's file, and returns the JSON members that name it in a message:
//
//	api.Post(42, `"voice":{`+api.Upload(recording)+`}`)
func (s *Server) Upload(data []byte) string {
	defer s.change()()
	s.files = append(s.files, data)
	return fmt.Sprintf(`"file_id":"%d","file_unique_id":"u%[1]d","file_size":%d`, len(s.files), len(data))
}

func (s *Server) file(id string) (data []byte, ok bool) {
	n, _ := strconv.Atoi(id) // 0 is no file's ID
	if n < 1 || n > len(s.files) {
		return nil, false
	}
	return s.files[n-1], true
}

func (s *Server) getFile(form url.Values) (string, Refusal) {
	switch data, ok := s.file(form.Get("file_id")); {
	case !ok:
		return "", BadRequest("invalid file_id")
	case len(data) > 20<<20:
		return "", BadRequest("file is too big")
	}
	return fmt.Sprintf(`{"file_path":"documents/file #%s"}`, form.Get("file_id")), Refusal{}
}

// download gives a file's bytes as a page, since they are not the API's JSON.
func (s *Server) download(path string) Refusal {
	if data, ok := s.file(strings.TrimPrefix(path, "documents/file #")); ok {
		return Refusal{Code: http.StatusOK, Page: string(data)}
	}
	return Refusal{Code: 404, Description: "Not Found"}
}

func parseUpload(r *http.Request) error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return nil
	}
	return r.ParseMultipartForm(64 << 20)
}

func (c *chat) sendFile(r *http.Request, field string, limit int) (string, Refusal) {
	upload, header, err := r.FormFile(field)
	if err != nil {
		return "", BadRequest("there is no " + field + " in the request")
	}
	data, _ := io.ReadAll(upload) // it is in memory
	switch {
	case len(data) == 0:
		return "", BadRequest("file must be non-empty")
	case len(data) > limit:
		return "", BadRequest("file is too big")
	}
	return c.deliver(r.Form, Sent{File: File{Photo: field == "photo", Name: header.Filename, Data: data}})
}
