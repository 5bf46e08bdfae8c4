package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/web/webtest"
)

func TestAGatewayWhoseStoreIsDownIsAliveButNotReadyAndSaysNoMore(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	assert.Equal(t, http.StatusOK, g.Do("GET", "/readyz", "").Status)

	g.Store.Down.Store(true)
	ready := g.Do("GET", "/readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, ready.Status)
	assert.Equal(t, "not ready\n", ready.Body)
	assert.Equal(t, http.StatusOK, g.Do("GET", "/healthz", "").Status)
}

func TestOnlyTheRootLeadsToTheConsole(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	assert.Equal(t, "/console", g.Do("GET", "/", "").Header.Get("Location"))
	assert.Equal(t, http.StatusNotFound, g.Do("GET", "/elsewhere", "").Status)
}
