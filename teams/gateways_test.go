package teams_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/teams"
)

// shared marks a file as one of several gateways'. The tests hand them their store.
const shared = "redis: redis://localhost\n"

func version(instructions string) string { return strings.Replace(shop, "first", instructions, 1) }

func TestAnEditOutlivesRestartsUntilTheFilesVersionChanges(t *testing.T) {
	store := newStore(t)
	g := open(t, store, shop)
	g.patch(sales, `{"instructions":"edited"}`)
	g.must(g.SetSwitch(t.Context(), admin, sales, agents.Closed))
	assert.Equal(t, "edited", open(t, store, "# a comment"+strings.Replace(shop, "mending", "fixing", 1)).instructions())

	g = open(t, store, version("second"))
	assert.Equal(t, "second", g.instructions())
	assert.True(t, g.get(sales).SupersededEdit)
	assert.Equal(t, agents.Closed, g.get(sales).Switch)
	assert.EqualValues(t, 1, g.get(theShop).Revision)

	g = open(t, store, shop)
	assert.Equal(t, "first", g.instructions())
	assert.False(t, g.get(sales).SupersededEdit)
}

func TestWhatLeavesTheFileGoesUnlessItIsEditedOrUsed(t *testing.T) {
	store := newStore(t)
	extra := "agents:\n  gone: {model: offline}\n  edited: {model: offline}\n  used: {model: offline}\n  deleted: {model: offline}"
	full := strings.Replace(shop, "agents:", extra, 1)
	g := open(t, store, full)
	g.patch(agent("edited"), `{"name":"Mine"}`)
	g.create(team("mine"), `{"members":["used"]}`)
	require.NoError(t, g.Delete(t.Context(), admin, agent("deleted"), 0))
	assert.Nil(t, open(t, store, full).Team("deleted"))
	assert.NotNil(t, open(t, store, full+"  second: {type: web, team: deleted}").Team("deleted"), "a channel needs it")

	g = open(t, store, shop)
	assert.Nil(t, g.Team("gone"))
	assert.NotNil(t, g.Team("edited"))
	assert.NotNil(t, g.Team("mine"))
}

func TestAStoredTeamThatLostItsToolStopsNoOther(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.create(agent("booker"), `{"model":"offline","tools":["book"]}`)
	g.create(team("desk"), `{"members":["booker"]}`)
	require.NoError(t, g.Reload(t.Context(), load(t, strings.Replace(shop, "{book:", "{other:", 1)), parts{}))

	assert.Nil(t, g.Team("desk"))
	assert.Contains(t, g.get(agent("booker")).Problems[0].Cause, `unknown tool "book"`)
	assert.Contains(t, g.get(team("desk")).Problems[0].Cause, `"booker" cannot run`)
	g.patch(sales, `{"instructions":"still editable"}`)
	g.must(g.SetSwitch(t.Context(), admin, team("desk"), agents.Closed))
	g.patch(agent("booker"), `{"tools":null}`)
	assert.NotNil(t, g.Team("desk"))
}

// hooked calls a function before each write, which fails the write if it returns an error.
type hooked struct {
	teams.Store
	before func() error
}

func (h *hooked) Write(ctx context.Context, documents ...sessions.Document) error {
	if before := h.before; before != nil {
		h.before = nil
		if err := before(); err != nil {
			return err
		}
	}
	return h.Store.Write(ctx, documents...)
}

func TestAFailedReloadOrWriteLeavesWhatRuns(t *testing.T) {
	store := &hooked{Store: newStore(t)}
	g := open(t, store, shop)
	require.ErrorContains(t, g.Reload(t.Context(), load(t, strings.Replace(version("second"), "offline", "p/unbuildable", 1)), parts{}), "agent sales: no such model")
	store.before = func() error { return errors.New("disk full") }
	_, err := g.Patch(t.Context(), admin, sales, 0, []byte(`{"instructions":"lost"}`))
	require.ErrorContains(t, err, "disk full")
	assert.Equal(t, "first", g.instructions())
	assert.EqualValues(t, 1, g.get(sales).Revision)
}

func TestEditsOnTwoGatewaysAreCheckedTogether(t *testing.T) {
	onRedis, err := redis.Open(t.Context(), redistest.Start(t).URL, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, onRedis.Close()) })
	for _, common := range []teams.Store{newStore(t), onRedis} {
		store := &hooked{Store: common}
		one, other := open(t, store, shop), open(t, common, shop)
		for _, id := range []string{"a", "b", "c"} {
			one.create(team(id), `{"members":["sales"]}`)
		}
		meanwhile := func(patch string) func() error {
			return func() error {
				other.patch(team("b"), patch)
				return nil
			}
		}

		store.before = meanwhile(`{"members":["a"]}`)
		_, err := one.Patch(t.Context(), admin, team("a"), 0, []byte(`{"members":["b"]}`))
		assert.Contains(t, problemOf(t, err).Cause, "cycle")

		store.before = meanwhile(`{"members":["c"]}`)
		require.ErrorAs(t, one.Delete(t.Context(), admin, team("c"), 0), new(*teams.InUseError))

		store.before = meanwhile(`{"name":"B"}`)
		one.patch(team("a"), `{"name":"A"}`)
		assert.Equal(t, []string{"A", "B"}, []string{other.get(team("a")).Name, one.Team("b").Name})
	}
}

func later(d time.Duration) {
	time.Sleep(d) // on the bubble's clock
	synctest.Wait()
}

func TestARollingDeployDoesNotFlipAndARollbackIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t)
		old := open(t, store, shared+shop)
		defer old.run()()
		stopNew := open(t, store, shared+version("second")).run()
		restarted := open(t, store, shared+shop)
		defer restarted.run()()
		later(2 * time.Minute)
		assert.Equal(t, []string{"second", "second"}, []string{old.instructions(), restarted.instructions()})
		assert.EqualValues(t, 2, old.get(sales).Revision)

		stopNew()
		later(5 * time.Second)
		assert.Equal(t, []string{"first", "first"}, []string{old.instructions(), restarted.instructions()})
	})
}

// wired hands each notice straight to its listener.
type wired struct {
	teams.Store
	notices chan []byte
}

func (w wired) Announce(_ context.Context, notice []byte) error {
	w.notices <- notice
	return nil
}

func (w wired) Listen(ctx context.Context, heard func([]byte)) {
	for {
		select {
		case notice := <-w.notices:
			heard(notice)
		case <-ctx.Done():
			return
		}
	}
}

func TestANoticeBringsAnEditWithNoWaitForThePoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := wired{newStore(t), make(chan []byte, 10)}
		editor, follower := open(t, store, shop), open(t, store, shop)
		defer follower.run()()
		editor.patch(sales, `{"instructions":"second"}`)
		synctest.Wait()
		assert.Equal(t, "second", follower.instructions())
	})
}

func TestAnOldGatewayKeepsServingWhatItsFileCannotBuild(t *testing.T) {
	store := newStore(t)
	old := open(t, store, shared+shop)
	newer := open(t, store, shared+strings.Replace(version("second, tools: [other]"), "{book:", "{other:", 1))
	assert.NotEmpty(t, old.get(theShop).Problems)
	assert.Equal(t, "first", old.instructions())

	newer.must(newer.SetSwitch(t.Context(), admin, theShop, agents.Stopped))
	assert.Equal(t, agents.Stopped, old.get(theShop).SwitchInEffect)
	assert.Equal(t, agents.Stopped, old.Team("sales").Service.Switch)
}
