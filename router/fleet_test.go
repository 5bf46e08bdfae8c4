package router_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"switchboard/channels"
	"switchboard/router"
	"switchboard/texts"
)

func TestAnExclusiveChannelHasOneOwnerWhoSendsForAllAndFailsOver(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.owned = true
		owner, standby := w.start(), w.start()
		owner.inbox.Report(errors.New("logged out"))
		w.say("ana", "one")
		w.write("ana", router.Outbound{Text: "from afar"})
		w.pass(20 * time.Second)
		w.Equal([]bool{true, false}, []bool{owner.receiving.Load(), standby.receiving.Load()})
		w.heard("ana", "re one", "from afar")
		w.Equal("logged out", standby.Channels(w.ctx())[0].Problem)

		owner.kill()
		w.say("ana", "two")
		for range 15 * 4 {
			w.pass(time.Second / 4)
			w.False(owner.receiving.Load() && standby.receiving.Load())
		}
		w.heard("ana", "re one", "from afar", "re two")
		w.Len(w.platform.attempts, 3)
	})
}

func TestAnOwnerThatStopsHandsOverAtOnce(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.owned = true
		owner, standby := w.start(), w.start()
		owner.stop()
		w.pass(time.Second)
		w.True(standby.receiving.Load())
	})
}

func TestABusyChannelCannotStarveAnother(t *testing.T) {
	onBothStores(t, echoAfter(10*time.Second), func(w *world) {
		w.second, w.options.Workers = &platform{}, 12
		w.start()
		for i := range 50 {
			w.say(strconv.Itoa(i), "hi")
		}
		w.must(w.gateway.second.Accept(w.ctx(), w.message("ana", channels.Text, "hi"), w.message("ben", channels.Text, "hi")))
		w.LessOrEqual(w.Working(), 12)
		w.pass(10 * time.Second)
		w.Equal([]string{"re hi"}, w.second.delivered("ana"))
		w.pass(11 * time.Second)
		w.Equal([]string{"re hi"}, w.second.delivered("ben"))
	})
}

func TestOperatorsSeeAndSteerARunOnAnotherGateway(t *testing.T) {
	onBothStores(t, echoAfter(5*time.Second), func(w *world) {
		w.notices.on.Store(true)
		console := w.start()
		w.start()
		w.say("ana", "one")
		w.say("ben", "two")
		console.Running(w.ctx(), "", "")
		w.pass(0)
		w.Len(console.Running(w.ctx(), "", ""), 2)
		w.Equal(id("ana"), console.Running(w.ctx(), id("ana"), "")[0].Session)

		w.must(console.Tell(w.ctx(), id("ana"), "", "be brief"))
		w.must(console.Stop(w.ctx(), id("ben"), ""))
		w.heard("ben", text(texts.Stopped))
		w.ErrorAs(w.Stop(w.ctx(), id("ana"), "admin"), new(router.Conflict))
		w.pass(10 * time.Second)
		w.Contains(w.platform.delivered("ana")[0], "An operator writes: be brief")
		w.Empty(console.Running(w.ctx(), "", ""))
		w.ErrorAs(console.Stop(w.ctx(), id("ana"), ""), new(router.Conflict))
	})
}

func TestABusyProjectDoesNotHideAnothersRuns(t *testing.T) {
	onBothStores(t, echoAfter(5*time.Second), func(w *world) {
		w.team.Service.Project, w.route.Project = "quiet", "busy"
		w.start()
		for i := range 120 {
			w.say(strconv.Itoa(i), "hi")
		}
		for i := range 10 {
			w.ask(router.Question{Session: strconv.Itoa(i), Text: "hi"})
		}
		w.pass(time.Second)

		w.Len(w.Running(w.ctx(), "", ""), 50)
		w.Len(w.Running(w.ctx(), "", "quiet"), 10)
		w.pass(10 * time.Second)
	})
}
