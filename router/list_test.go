package router_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
)

// list is the chats of the sessions that match a filter, read in pages of two.
func (w *world) list(filter router.Filter) (chats []string) {
	for after := (sessions.Cursor{}); ; {
		page, next, err := w.Sessions(w.ctx(), filter, after, 2)
		w.NoError(err)
		for _, s := range page {
			chats = append(chats, s.Contact.Chat)
		}
		if after = next; next.ID == "" {
			return chats
		}
	}
}

func TestSessionsAreFoundByFilterAndSearch(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.route.Project = "bikes"
		w.start()
		for i, c := range []conversation.Contact{{Name: "José García", Phone: "+34600111222"}, {Name: "Josefa Li", Username: "pepa"}, {Name: "李明"}, {}} {
			m := w.message("chat"+strconv.Itoa(i), channels.Text, []string{"invoice", "hi"}[i%2])
			c.Address = m.From.Address
			m.From = c
			w.accept(m)
			w.pass(time.Second)
		}
		w.takeOver("chat1")
		w.must(w.Reassign(w.ctx(), id("chat2"), "workshop", "Eva"))

		for filter, want := range map[router.Filter]string{
			{Channel: "chat"}: "3 2 1 0", {Project: "bikes"}: "3 2 1 0", {Team: "shop"}: "3 2 1 0", {Channel: "fax"}: "", {Project: "cars"}: "",
			{Handling: "admin"}: "0", {Handling: "sales"}: "3 1", {Handling: "workshop"}: "2", {State: router.Human}: "1", {State: router.Bot}: "3 2 0",
			{Search: "JOSE"}: "1 0", {Search: "garcia jos"}: "0", {Search: "@pepa"}: "1", {Search: "李"}: "2", {Search: "600 111 222"}: "0",
			{Search: "0034600111222"}: "0", {Search: "jose", State: router.Bot}: "0", {Search: "jose", Project: "cars"}: "", {Search: "nobody"}: "",
		} {
			w.Equal(want, strings.ReplaceAll(strings.Join(w.list(filter), " "), "chat", ""), "%+v", filter)
		}
	})
}

func TestTalliesAddUpAcrossGatewaysAndOldOnesAreDropped(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		w.say("ana", "invoice")
		w.stop()
		w.pass(100 * 24 * time.Hour)
		w.start()
		w.say("ben", "invoice")
		w.options.Retention = 10 * time.Minute // so that it sweeps each minute
		w.start()
		w.say("cat", "invoice")
		w.say("cat", "thanks")
		w.pass(time.Second)
		all, err := w.Tallies(w.ctx(), time.Time{})
		w.NoError(err)
		w.Len(all, 2)
		w.pass(time.Minute)

		all, err = w.Tallies(w.ctx(), time.Time{})
		w.NoError(err)
		w.Len(all, 1)
		w.EqualValues(3, all[0].Turns)
		w.Equal([]router.Traffic{{From: "sales", To: "admin", Count: 2}}, all[0].Edges)
		w.Positive(all[0].Usage.Input)
	})
}
