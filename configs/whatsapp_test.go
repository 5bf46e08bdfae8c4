package configs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
)

const inPostgres = "type: whatsapp, database: 'postgres://shop:hunter2@db.example/phone'"

func TestALinkedNumberNeedsNoSettingsAndMayHaveADatabase(t *testing.T) {
	c := load(t, "channels: {a: {team: a, type: whatsapp}, b: {team: a, type: whatsapp}, c: {team: a, "+inPostgres+"}}"+oneAgent, nil)
	assert.Equal(t, &configs.WhatsApp{MaxAge: 24 * time.Hour, Groups: "off"}, c.Channels["b"].WhatsApp)
	assert.EqualValues(t, "postgres://shop:hunter2@db.example/phone", c.Channels["c"].WhatsApp.Database)
}

func TestAMistakeInADevicesDatabaseIsOneProblemWithoutThePassword(t *testing.T) {
	for want, text := range map[string]string{
		"a PostgreSQL URL":         channel("type: whatsapp, database: 'mysql://shop:hunter2@db.example/phone'"),
		"percent-encode":           channel("type: whatsapp, database: 'postgres://shop:hunter2%@db.example/phone'"),
		`the same database as "c"`: "channels: {c: {team: a, " + inPostgres + "}, d: {team: a, " + inPostgres + "}}" + oneAgent,
	} {
		got := problems(t, text, nil)
		require.Len(t, got, 1, want)
		assert.Contains(t, got[0], want)
		assert.NotContains(t, got[0], "hunter2")
	}
}
