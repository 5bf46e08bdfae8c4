package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"switchboard/agents/openai/openaitest"
)

var deskOf = regexp.MustCompile(`Your desk is (\w+)`)

// think is the model. It does what the customer's last message asks, and has no memory, so a turn that is run twice books twice.
// An answer names the messages that it is for and the request that made it, so no two are alike.
func (w *world) think(r openaitest.Request) openaitest.Reply {
	asked, ok := w.prompted(r)
	if !ok {
		return openaitest.Say("What?")
	}
	w.stall.RLock()
	defer w.stall.RUnlock()
	w.dawdle(200)
	last, end := asked[len(asked)-1], r.Messages[len(r.Messages)-1]
	broken := openaitest.Fail(http.StatusInternalServerError, "server_error", "It broke.")
	switch {
	case last.wish == doom:
		w.doomed(last)
		w.count("model calls failed")
		return broken
	case w.fails(30) && w.once("stumble "+last.mark()):
		w.count("model calls failed")
		return []openaitest.Reply{broken, openaitest.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Wait."), {Text: "Half an answer", Cut: true}, {}}[w.roll(4)]
	case r.Offers("transfer_to_" + last.desk):
		return openaitest.Transfer(last.desk)
	case last.wish == booking && end.Role != "tool":
		return openaitest.Reply{Calls: []openaitest.Call{{Name: "book", Arguments: fmt.Sprintf(`{"for":%q}`, last.mark())}}}
	}
	return openaitest.Say(fmt.Sprintf("%s answers %s to %s in request %d", deskOf.FindStringSubmatch(r.System())[1], asked[0].mark(), last.mark(), r.Number))
}

// book is the tool with a side effect. It ignores the Idempotency-Key, as most systems would.
func (w *world) book(rw http.ResponseWriter, r *http.Request) {
	mark, customer := r.FormValue("for"), strings.TrimPrefix(r.FormValue("customer"), "+")
	if !strings.HasPrefix(mark, "c"+customer+"m") {
		w.violation("%s was booked for the customer %s", mark, customer)
	}
	if !w.once("book " + mark) {
		w.violation("%s was booked twice", mark)
	}
	w.count("side effects")
	if w.dawdle(200); w.fails(30) {
		w.count("side effects unconfirmed")
		panic(http.ErrAbortHandler)
	}
	fmt.Fprint(rw, "Booked ", mark)
}
