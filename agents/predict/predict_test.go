package predict_test

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWhatWasLearntSurvivesAStopAndMostOfItACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &shelf{}
		p, stop := start(t, store)
		play(p, english, 1, 500, everyone...)
		<-time.After(6 * time.Minute)
		synctest.Wait()
		afterCrash := &shelf{body: store.body, version: store.version}
		<-time.After(time.Hour)
		synctest.Wait()
		assert.Equal(t, int64(1), store.version, "an idle team is not saved again")
		play(p, english, 2, 1, everyone...)
		stop()
		assert.Equal(t, int64(2), store.version)

		for _, kept := range []*shelf{store, afterCrash} {
			p, stop = start(t, kept)
			assert.Greater(t, play(p, english, 3, 49, everyone...).recall(), 0.9)
			stop()
		}
	})
}

func TestGatewaysPoolWhatTheyLearn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &shelf{}
		first, stopFirst := start(t, store)
		second, stopSecond := start(t, store)
		defer stopFirst()
		defer stopSecond()
		play(first, english, 1, 500, "sales", "workshop")
		play(second, english, 2, 500, "sales", "admin")

		<-time.After(11 * time.Minute)

		assert.Equal(t, "admin", target(first, "sales", "about my invoice"))
		assert.Equal(t, "workshop", target(second, "sales", "about my brakes"))
	})
}

func TestAGatewayThatCouldNotLoadDoesNotOverwriteTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &shelf{}
		p, stop := start(t, store)
		play(p, english, 1, 500, everyone...)
		stop()

		store.down = true
		p, stop = start(t, store)
		play(p, english, 2, 5, everyone...)
		store.down = false
		stop()

		p, stop = start(t, store)
		defer stop()
		assert.Greater(t, play(p, english, 3, 49, everyone...).recall(), 0.9)
	})
}

func TestADamagedCopyIsReplaced(t *testing.T) {
	for _, body := range [][]byte{{}, {1, 2, 3}, []byte("another format"), append([]byte{1}, bytes.Repeat([]byte{0xff}, 1<<20)...)} {
		synctest.Test(t, func(t *testing.T) {
			store := &shelf{body: body, version: 7}
			p, stop := start(t, store)
			assert.Greater(t, play(p, english, 1, 1000, everyone...).recall(), 0.8)
			stop()
			assert.Equal(t, int64(8), store.version)
		})
	}
}

func TestWhatIsKeptHasOneSizeAndHoldsNeitherTextNorNumbers(t *testing.T) {
	kept := func(text string, turns int) (body []byte) {
		synctest.Test(t, func(t *testing.T) {
			store := &shelf{}
			p, stop := start(t, store)
			new(score).decide(p, "sales", text, "admin")
			play(p, english, 1, turns, everyone...)
			stop()
			body = store.body
		})
		return body
	}
	body := kept("Henrietta owes 4111111111111111 on order AB12", 0)

	assert.False(t, bytes.Contains(bytes.ToLower(body), []byte("henri")))
	assert.True(t, bytes.Equal(body, kept("order x9 on 5500 owes Henrik", 0)), "numbers, endings and the words' order leave no trace")
	assert.False(t, bytes.Equal(body, kept("hello", 0)))
	assert.Equal(t, len(body), len(kept("hello", 5000)))
	assert.Less(t, len(body), 600<<10)
}
