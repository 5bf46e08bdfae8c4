//go:build unix

package whatsapp_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/secrets"
)

func TestADeviceInPostgreSQL(t *testing.T) {
	server := startPostgres(t)
	run := func(name string, test func(f *fixture, database string)) {
		database := server.newDatabase(t)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.options.Database = server.url(database)
			test(f, database)
		})
	}

	run("passes between gateways, and leaves no file", func(f *fixture, _ string) {
		_, err := f.newNumber().Check(f.Context())
		assert.EqualError(f, err, "no phone is linked: run `switchboard pair phone`")
		f.start()
		f.link(shop)
		phone, err := f.newNumber().Check(f.Context())
		require.NoError(f, err)
		assert.Equal(f, "+34600000001", phone)

		passBackAndForth(f)
		files, err := os.ReadDir(f.options.DataDir)
		require.NoError(f, err)
		assert.Empty(f, files)
	})

	run("serves groups and what a real send needs, and is deleted by a logout", func(f *fixture, _ string) {
		f.options.Groups = "all"
		f.start()
		f.link(shop)
		assert.Equal(f, "hi", f.hearOne(f.inGroup(ana, text("hi"))).Text)

		device, address := f.latest().client.Store, ana.lid.SignalAddress().String()
		prekeys, err := device.PreKeys.GetOrGenPreKeys(f.Context(), 3)
		require.NoError(f, err)
		assert.NoError(f, device.PreKeys.MarkPreKeysAsUploaded(f.Context(), prekeys[2].KeyID))
		sessions, err := device.Sessions.GetManySessions(f.Context(), []string{address, "unknown:0"})
		require.NoError(f, err)
		assert.NotEmpty(f, sessions[address])
		assert.NoError(f, device.Sessions.PutManySessions(f.Context(), map[string][]byte{address: sessions[address]}))
		_, err = device.LIDs.GetManyLIDsForPNs(f.Context(), []types.JID{ana.phone, ben.phone})
		assert.NoError(f, err)
		assert.NoError(f, device.EventBuffer.AddOutgoingEvent(f.Context(), ana.lid, "M", "wa", []byte("hello")))

		f.latest().dispatch(&events.LoggedOut{Reason: events.ConnectFailureLoggedOut})
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "logged out")
		_, err = f.number.Check(f.Context())
		assert.ErrorContains(f, err, "no phone is linked")
	})

	run("is locked, until its owner falls silent", func(f *fixture, database string) {
		rival, rivalGateway := f.newNumber(), channeltest.NewGateway()
		cable := server.newCable(f)
		f.options.Database = cable.url(database)
		f.number, f.gateway = f.newNumber(), channeltest.NewGateway()
		f.number.UseSilenceLimit(3 * time.Second)
		f.gateway.Receive(f, f.number)
		f.link(shop)
		rivalGateway.Receive(f, rival)
		assert.ErrorContains(f, rivalGateway.AwaitDown(f), "another process is using it")

		cable.cut.Store(true)
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "PostgreSQL was lost")
		requireFailure(f, channels.Temporary, f.send(toAna, "a.1"))
		rivalGateway.AwaitUp(f)
		assert.NoError(f, rival.Send(f.Context(), toAna, channels.Outgoing{}))
	})

	run("comes back after the server drops its connections", func(f *fixture, database string) {
		f.start()
		f.link(shop)
		server.exec(f, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+database+"'")
		require.Error(f, f.gateway.AwaitDown(f))
		f.gateway.AwaitUp(f)
		f.hearOne(f.from(ana, text("hello")))
	})

	run("explains a wrong URL without its password", func(f *fixture, database string) {
		for want, url := range map[string]secrets.Secret{
			"password authentication failed": secrets.Secret(strings.Replace(string(server.url(database)), "@", "-not@", 1)),
			`"missing" does not exist`:       server.url("missing"),
			"URL is not valid":               server.url(database) + "&connect_timeout=soon",
		} {
			f.options.Database = url
			f.start()
			_, checked := f.number.Check(f.Context())
			for _, err := range []error{checked, f.gateway.AwaitDown(f)} {
				require.ErrorContains(f, err, want)
				assert.NotContains(f, err.Error()+f.log.String(), databasePassword)
			}
			f.stop()
		}
	})
}
