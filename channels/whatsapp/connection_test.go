package whatsapp_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	waBinary "go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/whatsapp"
)

// pass moves the fake clock on.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// conflict is the server ending a connection.
func (f *fixture) conflict(code, kind string) {
	socket := f.latest()
	socket.internals().HandleStreamError(socket.ctx, &waBinary.Node{
		Tag: "stream:error", Attrs: waBinary.Attrs{"code": code}, Content: []waBinary.Node{{Tag: "conflict", Attrs: waBinary.Attrs{"type": kind}}},
	})
	synctest.Wait()
}

func TestNewAndCheckLeaveNoFiles(t *testing.T) {
	f := newFixture(t)
	_, err := f.newNumber().Check(t.Context())
	assert.EqualError(t, err, "no phone is linked: run `switchboard pair phone`")
	files, err := os.ReadDir(f.options.DataDir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAnUnlinkedNumberWaitsAndStartsOncePaired(t *testing.T) {
	unlinked(t, func(f *fixture) {
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "switchboard pair phone")
		requireFailure(f, channels.Temporary, f.send(toAna, "a.1"))
		_, err := f.number.Check(f.Context())
		assert.ErrorContains(f, err, "no phone is linked")
		pass(time.Hour)
		assert.Nil(f, f.latest(), "nothing connects")

		var shown []string
		phone, err := f.number.Pair(f.Context(), "", func(code channels.PairCode) {
			if shown = append(shown, code.QR); len(shown) == 2 {
				f.scan(shop)
			}
		})
		require.NoError(f, err)
		assert.Equal(f, "+34600000001", phone)
		assert.Equal(f, []string{"qr-1", "qr-2"}, shown)
		assert.NoError(f, f.send(toAna, "a.1"))
		f.hearOne(f.from(ana, text("hello")))

		_, err = f.number.Pair(f.Context(), "", nil)
		assert.ErrorIs(f, err, channels.ErrBadRequest)
		assert.ErrorContains(f, err, "linked to +34600000001")
	})
}

func TestPairingThatFailsCanBeTriedAgain(t *testing.T) {
	unlinked(t, func(f *fixture) {
		_, err := f.number.Pair(f.Context(), "600", nil)
		assert.ErrorIs(f, err, channels.ErrBadRequest)

		var shown []channels.PairCode
		_, err = f.number.Pair(f.Context(), "+34 600 000 001", func(code channels.PairCode) {
			shown = append(shown, code)
			_, err := f.number.Pair(f.Context(), "", nil)
			assert.ErrorContains(f, err, "being paired already")
		})
		assert.ErrorContains(f, err, "no phone was linked in time")
		assert.Equal(f, []channels.PairCode{{Code: "CODE-0001"}}, shown)

		ctx, cancel := context.WithCancel(f.Context())
		_, err = f.number.Pair(ctx, "", func(channels.PairCode) { cancel() })
		assert.ErrorIs(f, err, context.Canceled)

		_, err = f.number.Pair(f.Context(), "", func(channels.PairCode) { f.latest().dispatch(&events.PairPasskeyRequest{}) })
		assert.ErrorContains(f, err, "passkey")

		_, err = f.number.Pair(f.Context(), "+34600000001", func(channels.PairCode) { f.scan(shop) })
		require.NoError(f, err)
		f.gateway.AwaitUp(f)
	})
}

func TestTheDeviceIsPrivateAndLockedAgainstASecondUser(t *testing.T) {
	linked(t, func(f *fixture) {
		files, err := filepath.Glob(filepath.Join(f.options.DataDir, "whatsapp", "phone.db*"))
		require.NoError(f, err)
		require.NotEmpty(f, files)
		for _, file := range append(files, filepath.Dir(files[0])) {
			info, err := os.Stat(file)
			require.NoError(f, err)
			assert.Equal(f, fs.FileMode(0), info.Mode()&0o077, file)
		}

		rival, gateway := f.newNumber(), channeltest.NewGateway()
		phone, err := rival.Check(f.Context())
		require.NoError(f, err)
		assert.Equal(f, "+34600000001", phone)
		gateway.Receive(f, rival)
		_, err = rival.Pair(f.Context(), "", nil)
		assert.ErrorContains(f, err, "another process is using it")
		assert.ErrorContains(f, gateway.AwaitDown(f), "another process is using it")
		assert.Equal(f, 1, f.loginCount())

		f.stop()
		gateway.AwaitUp(f)
	})
}

func TestAfterALogoutRepliesWaitAndAnotherNumberStartsClean(t *testing.T) {
	linked(t, func(f *fixture) {
		f.conflict("401", "device_removed")
		problem := f.gateway.AwaitDown(f)
		assert.EqualError(f, problem, "logged out, from the phone or by WhatsApp: run `switchboard pair phone`")
		err := f.send(toAna, "a.1")
		requireFailure(f, channels.Temporary, err)
		assert.ErrorIs(f, err, problem)

		f.link(shop)
		assert.NoError(f, f.send(toAna, "a.1"))

		f.latest().dispatch(&events.LoggedOut{Reason: events.ConnectFailureUnknownLogout})
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "locked or banned")
		f.link(ben)
		requireFailure(f, channels.Permanent, f.send(toAna, "a.2"))
		assert.Equal(f, "+34600000003", f.hearOne(f.from(ana, text("hello"))).From.Account)
	})
}

func TestAReplacedDeviceDoesNotFightBack(t *testing.T) {
	linked(t, func(f *fixture) {
		f.latest().dispatch(&events.Disconnected{}) // the end can be noticed before its reason
		synctest.Wait()
		f.conflict("", "replaced")
		pass(24 * time.Hour)
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "stop that one, then restart the gateway")
		requireFailure(f, channels.Temporary, f.send(toAna, "a.1"))
		assert.Equal(f, 1, f.loginCount())
	})
}

func TestOwnershipPassesToAnotherGatewayAndBack(t *testing.T) {
	linked(t, passBackAndForth)
}

// passBackAndForth has two gateways take turns with one device. Each must go on from the keys that the other left.
func passBackAndForth(f *fixture) {
	receives, sends := f.number.OwnerOnly()
	assert.True(f, receives && sends)
	gateways := []*whatsapp.Number{f.number, f.newNumber()}
	for turn := range 3 {
		idle := gateways[(turn+1)%2]
		hello := f.hearOne(f.from(ana, text("hello")))
		require.NoError(f, f.send(toAna, "a.1"))
		requireFailure(f, channels.Temporary, idle.Send(f.Context(), toAna, channels.Outgoing{}))
		contact, err := idle.Resolve(f.Context(), "+34 600 000 002")
		require.NoError(f, err)
		assert.Equal(f, hello.From.Address, contact.Address, "any gateway can take a message to send first")

		unstored := f.from(ana, text("again"))
		f.gateway.Fail(errDiskFull)
		assert.False(f, f.deliver(unstored))
		f.stop()
		f.number, f.gateway = idle, channeltest.NewGateway()
		f.stop = f.gateway.Receive(f, f.number)
		f.gateway.AwaitUp(f)
		assert.Equal(f, []error{nil}, f.gateway.Reports(), "the device was free at once")
		assert.Equal(f, "again", f.hearOne(unstored).Text)
		assert.Empty(f, f.hear(with(f.fromOwner(ana, text("hello")), "id", f.sent[0].id)), "the other's echo")
	}
}

func TestAGatewayThatIsNotTheOwnerCannotPair(t *testing.T) {
	unlinked(t, func(f *fixture) {
		_, err := f.newNumber().Pair(f.Context(), "", nil)
		assert.ErrorContains(f, err, "pair through the one that does")
	})
}

func TestARefusedLoginIsReportedAndWaitedOut(t *testing.T) {
	for reason, c := range map[string]struct {
		says string
		wait time.Duration
	}{
		"402": {"banned for a while", 2 * time.Hour},
		"405": {"update Switchboard", 15 * time.Minute},
		"409": {"refused by WhatsApp", 15 * time.Minute},
	} {
		linked(t, func(f *fixture) {
			refusal := &waBinary.Node{Tag: "failure", Attrs: waBinary.Attrs{"reason": reason, "code": "101", "expire": "7200"}}
			f.latest().internals().HandleConnectFailure(f.Context(), refusal)
			pass(c.wait - time.Second)
			assert.ErrorContains(f, f.gateway.AwaitDown(f), c.says)
			assert.Equal(f, 1, f.loginCount())
			pass(time.Second)
			assert.NoError(f, f.send(toAna, "a.1"))
		})
	}
}

func TestALostConnectionIsMadeAgainWithPausesThatStayShort(t *testing.T) {
	linked(t, func(f *fixture) {
		f.with(func() { f.dialErr = errors.New("no route to host") })
		f.latest().dispatch(&events.KeepAliveTimeout{ErrorCount: 3})
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "stopped answering")
		pass(time.Hour)
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "no route to host")
		assert.InDelta(f, 70, f.loginCount(), 30, "about one attempt a minute")

		f.with(func() { f.dialErr, f.mute = nil, true })
		pass(4 * time.Minute)
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "did not answer the login")

		f.with(func() { f.mute = false })
		pass(4 * time.Minute)
		assert.NoError(f, f.send(toAna, "a.1"))
	})
}
