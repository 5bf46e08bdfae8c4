package telegramtest_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/channels/telegram/telegramtest"
)

func call(api *telegramtest.Server, method string, form url.Values) string {
	recorder := httptest.NewRecorder()
	api.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/bot"+telegramtest.Token+"/"+method+"?"+form.Encode(), nil))
	return recorder.Body.String()
}

func TestMessagesThatBreakTheRulesAreRefused(t *testing.T) {
	api := telegramtest.New()
	api.Say(1, "hello")
	for _, c := range []struct{ key, value, want string }{
		{"chat_id", "2", "chat not found"},
		{"text", " \u200b", "text is empty"},
		{"text", "\xff", "UTF-8"},
		{"text", strings.Repeat("😀", 2049), "too long"},
		{"parse_mode", "HTML", "no parse_mode"},
		{"entities", `[{"type":"bold","offset":0,"length":1}]`, "whole characters"},
		{"entities", `[{"type":"bold","offset":2,"length":2}]`, "whole characters"},
		{"entities", `[{"type":"heading","offset":0,"length":2}]`, "unsupported type"},
		{"entities", `[{"type":"text_link","offset":0,"length":2,"url":"tel:1"}]`, "is invalid"},
		{"entities", "[" + strings.Repeat("{},", 100) + "{}]", "more than 100"},
	} {
		form := url.Values{"chat_id": {"1"}, "text": {"😀a"}}
		form.Set(c.key, c.value)
		assert.Contains(t, call(api, "sendMessage", form), c.want)
	}
	assert.Empty(t, api.Sent(1))
}

func TestOnlyAnOffsetNearTheQueueConfirmsAndAllowedUpdatesPersist(t *testing.T) {
	api := telegramtest.New()
	api.Say(1, "one")
	api.Say(1, "two")
	assert.Contains(t, call(api, "getUpdates", url.Values{"offset": {"900000"}, "allowed_updates": {`["poll"]`}}), `"one"`)
	assert.NotContains(t, call(api, "getUpdates", url.Values{"offset": {"500001"}}), `"one"`)

	api.Say(1, "not asked for")
	assert.Equal(t, 1, api.Pending())
}
