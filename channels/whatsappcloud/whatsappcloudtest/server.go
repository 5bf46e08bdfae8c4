// Package whatsappcloudtest is a strict fake of Meta's side of the WhatsApp Cloud API, for one number:
// the Graph API, and the sender of webhooks.
//
//	meta := whatsappcloudtest.Start(t)
//	// Point the gateway at meta.URL, with this package's constants.
//	meta.Subscribe(t, gatewayURL+"/webhooks/wa")
//	ana := whatsappcloudtest.Customer{UserID: "US.41", Phone: "15550101"}
//	meta.Say(t, ana, "hello")
//	reply := meta.Next(t, ana)
package whatsappcloudtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// The number and the app that the server knows.
const (
	PhoneNumberID = "106540000000100"
	Phone         = "+1 555-010-0000"
	Version       = "v25.0"
	Token         = "EAAFakeFakeFakeFakeFake"
	AppSecret     = "fake-app-secret"
	VerifyToken   = "fake-verify-token"
)

// Object is a JSON object.
type Object = map[string]any

// Server is the fake. After Subscribe, its methods may be called concurrently.
type Server struct {
	URL     string       // the Graph API's address
	Handler http.Handler // what is served there

	webhook string
	client  *http.Client
	ids     atomic.Int64

	mu       sync.Mutex
	refusals []Refusal
	files    map[string]File
	chats    map[string]chan Sent // by user ID, or phone number
	typed    []string
}

// File is a file that Meta keeps.
type File struct {
	MIME string
	Data []byte
	URL  string // if set, where Meta says that it is
}

// Start makes a server that listens on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{files: map[string]File{}, chats: map[string]chan Sent{}}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]func(*http.Request) ([]byte, Refusal){
		"GET /" + Version + "/" + PhoneNumberID:                describeNumber,
		"POST /" + Version + "/" + PhoneNumberID + "/messages": s.takeMessage,
		"POST /" + Version + "/" + PhoneNumberID + "/media":    s.takeFile,
		"GET /" + Version + "/{id}":                            s.describeFile,
		"GET /attachments/{id}":                                s.giveFile,
		"/":                                                    func(*http.Request) ([]byte, Refusal) { return nil, noSuchObject },
	} {
		mux.Handle(pattern, s.guard(handler))
	}
	listener := httptest.NewServer(mux)
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	s.URL, s.Handler, s.client = listener.URL, mux, &http.Client{Transport: transport}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		listener.Close()
	})
	return s
}

// Refusal is a failed call.
type Refusal struct {
	Status        int // default: 400
	Code, Subcode int
	Details       string
	// Page, if set, is the whole body in place of the API's JSON, as from a proxy.
	Page string
	// Drop closes the connection without an answer.
	Drop bool
}

var noSuchObject = Refusal{Code: 100, Subcode: 33, Details: "Unsupported request: no object has this ID"}

func invalid(details string) Refusal { return Refusal{Code: 100, Details: details} }

// Refuse makes the next calls fail, one for each refusal. A zero Refusal lets its call through.
// Typing calls are never refused, and do not count.
func (s *Server) Refuse(refusals ...Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = append(s.refusals, refusals...)
}

func (s *Server) nextRefusal() (next Refusal, refused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.refusals) > 0 {
		next, s.refusals = s.refusals[0], s.refusals[1:]
	}
	return next, next != Refusal{}
}

// guard checks the token, and writes a handler's answer.
func (s *Server) guard(handler func(*http.Request) ([]byte, Refusal)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		given := r.Header.Get("Authorization")
		refusal := Refusal{Status: http.StatusUnauthorized, Code: 190, Details: "Malformed access token " + given}
		if given == "Bearer "+Token {
			body, refusal = handler(r)
		}
		if refusal.Drop {
			panic(http.ErrAbortHandler)
		}
		if refusal != (Refusal{}) {
			w.WriteHeader(cmp.Or(refusal.Status, http.StatusBadRequest))
			body = []byte(cmp.Or(refusal.Page, string(encode(Object{"error": refusal.fault()}))))
		}
		_, _ = w.Write(body)
	}
}

func (r Refusal) fault() Object {
	return Object{"code": r.Code, "error_subcode": r.Subcode, "message": "Refused", "error_data": Object{"details": r.Details}}
}

func describeNumber(*http.Request) ([]byte, Refusal) {
	return encode(Object{"id": PhoneNumberID, "display_phone_number": Phone}), Refusal{}
}

// Keep stores a file as if a customer had uploaded it, and returns its media ID.
func (s *Server) Keep(file File) string {
	id := strconv.FormatInt(s.ids.Add(1), 10)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id] = file
	return id
}

func (s *Server) file(id string) (File, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, found := s.files[id]
	return file, found
}

func (s *Server) takeFile(r *http.Request) ([]byte, Refusal) {
	part, header, err := r.FormFile("file")
	if refusal, refused := s.nextRefusal(); refused {
		return nil, refusal
	}
	if err != nil {
		return nil, invalid(err.Error())
	}
	defer func() { _ = part.Close() }()
	file := File{MIME: header.Header.Get("Content-Type")}
	if file.Data, err = io.ReadAll(part); err != nil || r.FormValue("messaging_product") != "whatsapp" || r.FormValue("type") != file.MIME {
		return nil, invalid("an upload has messaging_product, type, and a file of that type")
	}
	return encode(Object{"id": s.Keep(file)}), Refusal{}
}

func (s *Server) describeFile(r *http.Request) ([]byte, Refusal) {
	if refusal, refused := s.nextRefusal(); refused {
		return nil, refusal
	}
	id := r.PathValue("id")
	file, found := s.file(id)
	if !found {
		return nil, noSuchObject
	}
	address := cmp.Or(file.URL, s.URL+"/attachments/"+id)
	return encode(Object{"id": id, "url": address, "mime_type": file.MIME, "file_size": fmt.Sprint(len(file.Data))}), Refusal{}
}

func (s *Server) giveFile(r *http.Request) ([]byte, Refusal) {
	if refusal, refused := s.nextRefusal(); refused {
		return nil, refusal
	}
	file, found := s.file(r.PathValue("id"))
	if !found {
		return nil, Refusal{Status: http.StatusNotFound, Page: "Not Found"}
	}
	return file.Data, Refusal{}
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
