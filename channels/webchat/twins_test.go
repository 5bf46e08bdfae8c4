package webchat_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// apart runs a test with the stream, the posts and the turn each on a gateway of its own.
func apart(t *testing.T, test func(t *testing.T, v *view, posts, turn *site)) {
	synctest.Test(t, func(t *testing.T) {
		sites := newSites(t, 3)
		v := sites[0].watch(1)
		synctest.Wait()
		test(t, v, sites[1], sites[2])
	})
}

func TestTypingDraftsAndTheReplyReachAStreamOnAnotherGateway(t *testing.T) {
	apart(t, func(t *testing.T, v *view, posts, turn *site) {
		began, asked := time.Now(), posts.hear(1, "hello")
		show := turn.chat.Preview(t.Context(), asked.From.Address)
		require.NotNil(t, show)
		require.NoError(t, turn.chat.Typing(t.Context(), to(asked)))
		v.until(func() bool { return v.typing })

		turn.notes.Store(0)
		for i := range 100 {
			show(fmt.Sprintf("We have **%d**", i))
			time.Sleep(10 * time.Millisecond)
		}
		v.until(func() bool { return v.draft == "We have <strong>99</strong>" })
		assert.InDelta(t, 5, turn.notes.Load(), 1, "a second of drafts")

		show("a draft that the reply overtakes")
		turn.reply(asked, "We have two")
		assert.Equal(t, "We have two", v.nextReply().HTML)
		assert.Less(t, time.Since(began), 2*time.Second, "no recheck was needed")
		require.True(t, v.next())
		assert.NotContains(t, v.raw, "overtakes")
		assert.False(t, v.typing)
	})
}

func TestProgressIsRelayedOnlyWhileSomeoneWatches(t *testing.T) {
	apart(t, func(t *testing.T, v *view, posts, turn *site) {
		asked := posts.hear(1, "hello")
		for began := time.Now(); time.Since(began) < 5*time.Minute; {
			require.True(t, v.next())
			require.NotNil(t, turn.chat.Preview(t.Context(), asked.From.Address))
		}
		show := turn.chat.Preview(t.Context(), asked.From.Address)
		reloaded := posts.watch(1)
		v.close()
		synctest.Wait()
		assert.NotNil(t, turn.chat.Preview(t.Context(), asked.From.Address))

		reloaded.close()
		time.Sleep(time.Second)
		turn.notes.Store(0)
		assert.Nil(t, turn.chat.Preview(t.Context(), asked.From.Address))
		show("unseen")
		require.NoError(t, turn.chat.Typing(t.Context(), to(asked)))
		time.Sleep(time.Second)
		assert.Zero(t, turn.notes.Load())
	})
}

func TestAStreamCatchesUpByItselfWhenNotesAreLost(t *testing.T) {
	apart(t, func(t *testing.T, v *view, posts, turn *site) {
		began, asked := time.Now(), posts.hear(1, "hello")
		synctest.Wait()
		turn.lossy.Store(true)
		turn.reply(asked, "one")
		assert.Equal(t, "one", v.nextReply().HTML)
		assert.Equal(t, 4*time.Second, time.Since(began))

		turn.reply(posts.hear(1, "hello"), "two")
		assert.Equal(t, "two", v.nextReply().HTML)
		assert.Equal(t, (4+15)*time.Second, time.Since(began))

		time.Sleep(time.Minute)
		assert.Nil(t, turn.chat.Preview(t.Context(), asked.From.Address), "a stream that falls silent is forgotten")
	})
}
