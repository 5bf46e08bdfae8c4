package whatsappcloud

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"switchboard/channels"
	"switchboard/secrets"
)

const maxBody = 3 << 20 // the most that Meta posts

// Directory finds a gateway's numbers for each other's webhooks, since a Meta app posts to one address
// for all of its numbers. The zero value is ready to use. It is filled by Mount, and only read after that.
type Directory struct {
	numbers map[listing]mounted
}

// listing has the app's secret in it, so that no app speaks for another's number.
type listing struct {
	appSecret secrets.Secret
	id        string
}

type mounted struct {
	number  *Number
	gateway channels.Gateway
}

// Mount adds the webhook.
func (n *Number) Mount(mux *http.ServeMux, gateway channels.Gateway) {
	if n.directory.numbers == nil {
		n.directory.numbers = map[listing]mounted{}
	}
	n.directory.numbers[listing{n.appSecret, n.id}] = mounted{n, gateway}
	path := "/webhooks/" + url.PathEscape(n.name)
	mux.HandleFunc("GET "+path, n.verify)
	mux.HandleFunc("POST "+path, n.hear)
}

// verify answers the challenge that Meta sends when the webhook is registered.
func (n *Number) verify(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("hub.mode") != "subscribe" || !hmac.Equal([]byte(query.Get("hub.verify_token")), []byte(n.verifyToken)) {
		http.Error(w, "this is not a subscription with the channel's verify_token", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, query.Get("hub.challenge"))
}

// hear answers 200 only once everything in the post is stored. Meta repeats any other post for a week.
func (n *Number) hear(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the body is over 3 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || !n.signed(body, r.Header.Get("X-Hub-Signature-256")) {
		http.Error(w, "the body is not signed with the channel's app_secret", http.StatusUnauthorized)
		return
	}

	var post notification
	err = json.Unmarshal(body, &post) // a member of the wrong type is skipped, and all others are filled in
	if post.Object != "whatsapp_business_account" {
		http.Error(w, "the body is not a WhatsApp notification in JSON", http.StatusBadRequest)
		return
	}
	if err != nil {
		n.log.Warn("part of a notification does not decode", "error", err)
	}

	var failed error
	for to, b := range n.sort(post) {
		failed = errors.Join(failed, b.store(r.Context(), to.gateway))
	}
	if failed != nil {
		n.log.Error("storing a notification, which Meta will repeat", "error", failed)
		http.Error(w, "the notification could not be stored", http.StatusServiceUnavailable)
	}
}

func (n *Number) signed(body []byte, header string) bool {
	digits, found := strings.CutPrefix(header, "sha256=")
	signature, err := hex.DecodeString(digits)
	mac := hmac.New(sha256.New, []byte(n.appSecret))
	mac.Write(body)
	return found && err == nil && hmac.Equal(signature, mac.Sum(nil))
}

// batch is what one post holds for one number.
type batch struct {
	messages []channels.Message
	receipts []channels.Receipt
}

func (n *Number) sort(post notification) map[mounted]batch {
	batches := map[mounted]batch{}
	for _, entry := range post.Entries {
		for _, change := range entry.Changes {
			if change.Field != "messages" && change.Field != "smb_message_echoes" {
				continue
			}
			id := change.Value.Metadata.PhoneNumberID
			if to, listed := n.directory.numbers[listing{n.appSecret, id}]; listed {
				batches[to] = to.number.read(batches[to], &change.Value)
			} else {
				n.log.Warn("dropped a notification for a number that no channel with this app_secret has", "phone_number_id", id)
			}
		}
	}
	return batches
}

func (b batch) store(ctx context.Context, gateway channels.Gateway) error {
	var accepting, confirming error
	if len(b.messages) > 0 {
		accepting = gateway.Accept(ctx, b.messages...)
	}
	if len(b.receipts) > 0 {
		confirming = gateway.Confirm(ctx, b.receipts...)
	}
	return errors.Join(accepting, confirming)
}
