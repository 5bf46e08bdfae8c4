package configs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
)

const cloudKeys = "type: whatsapp_cloud, phone_number_id: 100, token: t, app_secret: s, verify_token: v"

func TestACloudNumberNeedsOnlyItsIDAndCredentials(t *testing.T) {
	assert.Equal(t, &configs.WhatsAppCloud{
		PhoneNumberID: "100", Token: "t", AppSecret: "s", VerifyToken: "v", APIURL: "https://graph.facebook.com", APIVersion: "v25.0",
	}, load(t, channel(cloudKeys), nil).Channels["c"].WhatsAppCloud)
}

func TestAMistakeInACloudNumberIsOneProblem(t *testing.T) {
	for want, text := range map[string]string{
		"has no app_secret":               channel(strings.Replace(cloudKeys, "app_secret: s, ", "", 1)),
		"has no phone_number_id":          channel(strings.Replace(cloudKeys, "100", "''", 1)),
		"it is not the phone number":      channel(strings.Replace(cloudKeys, "100", "'+15550100'", 1)),
		"write one such as v25.0":         channel(cloudKeys + ", api_version: 25"),
		"is not a template's name":        channel(cloudKeys + ", template: Follow Up, template_language: en"),
		"is not a template's language":    channel(cloudKeys + ", template: follow_up, template_language: en-US"),
		"no template_language":            channel(cloudKeys + ", template: follow_up"),
		`the same phone_number_id as "c"`: "channels: {c: {team: a, " + cloudKeys + "}, d: {team: a, " + cloudKeys + "}}" + oneAgent,
	} {
		got := problems(t, text, nil)
		require.Len(t, got, 1, want)
		assert.Contains(t, got[0], want)
	}
}
