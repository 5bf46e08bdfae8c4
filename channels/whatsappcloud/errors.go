package whatsappcloud

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"switchboard/channels"
)

// statusWait is how long a send of unknown outcome is given for its status to arrive.
const statusWait = time.Minute

// The codes that get more than an explanation.
const (
	codeBadParameter    = 100
	codeWindowClosed    = 131047
	codeNeedsPhone      = 131062
	subcodeNoSuchObject = 33
)

// fault is an error as Meta writes it, in a response or in a failed status.
type fault struct {
	Code    *int   `json:"code"` // 0 is a code too
	Subcode int    `json:"error_subcode"`
	Title   string `json:"title"`
	Message string `json:"message"`
	Data    struct {
		Details string `json:"details"`
	} `json:"error_data"`
}

// meaning is what a code says of a send. A code that has none is judged by its HTTP status.
type meaning struct {
	failure channels.Failure
	wait    time.Duration
	blocks  bool // no send will work until a person acts
	words   string
}

func meaningOf(code, subcode int) meaning {
	limit := func(wait time.Duration, words string) meaning {
		return meaning{failure: channels.RateLimited, wait: wait, words: words}
	}
	block := func(words string) meaning { return meaning{failure: channels.Temporary, blocks: true, words: words} }
	final := func(words string) meaning { return meaning{failure: channels.Permanent, words: words} }

	if code == codeBadParameter && subcode == subcodeNoSuchObject {
		return block("Meta knows no such ID for this token: check phone_number_id, and that the token's user may manage the number")
	}
	if code == 3 || code == 10 || code == 131005 || 200 <= code && code <= 299 {
		return block("the token lacks a permission: make one with whatsapp_business_messaging for this number, set it and restart")
	}
	switch code {
	case 0, 190:
		return block("the token has expired or was revoked: make a permanent one for a system user, set it and restart")
	case 368, 131031:
		return block("Meta has restricted or locked the account: see why in WhatsApp Manager, and appeal there")
	case 131042:
		return block("the account cannot be billed: add or repair its payment method in WhatsApp Manager")
	case 131048:
		return block("the number is limited after reports of spam: see its quality rating in WhatsApp Manager")
	case 133010:
		return block("the number is not registered for the Cloud API: finish its set-up in WhatsApp Manager")

	case 4, 80007:
		return limit(time.Minute, "the app or the account has made too many calls")
	case 130429:
		return limit(time.Second, "the number is sending too fast")
	case 131056:
		return limit(6*time.Second, "too many messages went to this customer in a short time")
	case 2, 131016, 131057:
		return meaning{failure: channels.Temporary, words: "WhatsApp is down, or under maintenance"}
	case 1, 131000:
		return meaning{failure: channels.Unknown, wait: statusWait, words: "WhatsApp failed without saying why"}

	case codeWindowClosed:
		return final("the customer has not written for 24 hours: send a template, or wait until they write")
	case 131026:
		return final("the customer cannot be reached: the number may not be on WhatsApp, or their app is too old")
	case 131021:
		return final("the recipient is the business's own number")
	case 131030:
		return final("a test number writes only to its listed recipients: add this one in the app's API Setup")
	case 130472, 131049:
		return final("Meta withheld this marketing message: use a utility template, or try another day")
	case 131050:
		return final("the customer has opted out of marketing messages")
	case codeNeedsPhone:
		return final("this kind of message needs a phone number, and not a user ID")
	case 132000, 132005, 132012, 132018:
		return final("the parameters do not fit the template: compare them with it in WhatsApp Manager")
	case 132001, 132015, 132016:
		return final("no such template is active in that language: check its name, language and state in WhatsApp Manager")
	case 131052, 131053:
		return final("WhatsApp could not take the file: check its type and size")
	case codeBadParameter, 131008, 131009, 131051:
		return final("WhatsApp refused the request")
	}
	return meaning{}
}

// refusal is a fault in words that operators can act on.
type refusal struct {
	meaning
	code int
	text string
}

func (r *refusal) Error() string { return r.text }

// explain takes a fault that has a code.
func (g *graph) explain(f fault) *refusal {
	m := meaningOf(*f.Code, f.Subcode)
	err := fmt.Errorf("%s (error %d: %s)",
		cmp.Or(m.words, "WhatsApp reported an error"), *f.Code, cmp.Or(f.Data.Details, f.Message, f.Title, "no details"))
	return &refusal{meaning: m, code: *f.Code, text: g.scrub(err).Error()}
}

// refusalOf returns the refusal in err, or else a zero one.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{}
}

func (r *refusal) sendError(status int) *channels.SendError {
	if r.words == "" {
		return byStatus(status, channels.Permanent, r)
	}
	return &channels.SendError{Failure: r.failure, RetryAfter: r.wait, Err: r}
}

func byStatus(status int, otherwise channels.Failure, err error) *channels.SendError {
	switch {
	case status == http.StatusTooManyRequests:
		return &channels.SendError{Failure: channels.RateLimited, RetryAfter: time.Minute, Err: err}
	case status >= http.StatusInternalServerError:
		return unknown(err)
	}
	return &channels.SendError{Failure: otherwise, Err: err}
}

// failureOf sorts an error as the router does.
func failureOf(err error) channels.Failure {
	if sorted, ok := errors.AsType[*channels.SendError](err); ok {
		return sorted.Failure
	}
	return channels.Unknown
}

func unknown(err error) *channels.SendError {
	return &channels.SendError{Failure: channels.Unknown, RetryAfter: statusWait, Err: err}
}

func permanent(err error) *channels.SendError {
	return &channels.SendError{Failure: channels.Permanent, Err: err}
}
