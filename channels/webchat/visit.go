package webchat

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"switchboard/channels"
	"switchboard/conversation"
)

// The length of a visitor's secret. The page makes one of 64 hex digits.
const minSecret, maxSecret = 32, 128

// visit is one request by a visitor.
type visit struct {
	conversation.Address
	bill bill // what the other gateways have yet to hear of
}

// note is news of the visitor's chat for the other gateways. It takes the bill along, which saves a note of its own.
func (v *visit) note(what happening) note {
	n := note{What: what, Chat: v.Chat}
	if v.owes() {
		n.Bill, v.bill.Used = v.bill, [resources]int{}
	}
	return n
}

func (v *visit) owes() bool { return v.bill.Used != [resources]int{} }

// forVisitor lets in a request that bears a visitor's secret, and tells next which conversation is theirs.
// A secret in a header, unlike a cookie, also works in another site's frame, and no other site can have it sent.
func (c *Chat) forVisitor(next func(http.ResponseWriter, *http.Request, *visit) *refusal) http.Handler {
	return withHeaders(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !ok || len(secret) < minSecret || len(secret) > maxSecret {
			(&refusal{status: http.StatusUnauthorized, why: noSecret}).write(w, c.wordsFor(r))
			return
		}
		hash := sha256.Sum256([]byte(secret))
		v := &visit{Address: conversation.Address{Chat: hex.EncodeToString(hash[:16])}, bill: bill{Network: channels.NetworkOf(r)}}
		refused := next(w, r, v)
		if refused == notNow {
			c.limits.refund(v.bill) // or a page that retries through an outage would use up its visitor's share
		} else if v.owes() {
			c.twins.tell(note{Bill: v.bill})
		}
		if refused != nil {
			refused.write(w, c.wordsFor(r))
		}
	}))
}
