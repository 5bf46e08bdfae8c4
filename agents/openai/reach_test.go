package openai_test

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

func TestReachingAProviderThatListsItsModelsCostsNoTokens(t *testing.T) {
	server := openaitest.New(t, openaitest.InOrder())

	assert.NoError(t, newModel(t, server.URL, openai.Options{Model: "an alias"}).Reach(t.Context()))
	assert.Empty(t, server.Requests())
}

func TestWithoutAListASmallCompletionDecidesWhetherAProviderIsReached(t *testing.T) {
	for _, noList := range []openaitest.Reply{{Status: 404, Body: "Not found"}, {Body: "<html>"}, openaitest.Fail(403, "", "Missing scopes")} {
		server := openaitest.New(t, openaitest.InOrder(openaitest.Say("OK"), openaitest.Fail(404, "", "No such model")))
		server.Queue(noList, noList)
		model := newModel(t, server.URL, openai.Options{})

		assert.NoError(t, model.Reach(t.Context()))
		assert.ErrorContains(t, model.Reach(t.Context()), "No such model")
	}
}

func TestAWrongKeyOrADeadServerIsNotReached(t *testing.T) {
	server, dead := openaitest.New(t, openaitest.InOrder()), httptest.NewServer(nil)
	dead.Close()

	assert.ErrorContains(t, newModel(t, server.URL, openai.Options{APIKey: "sk-proj-0123456789wxyz"}).Reach(t.Context()), "provided: [secret].")
	assert.ErrorContains(t, newModel(t, dead.URL, openai.Options{}).Reach(t.Context()), "sending the request")
}
