package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/web/webtest"
)

func TestTheOpenAPIDocumentIsServed(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	require.Equal(t, 200, g.Call(webtest.Token, "GET", "/api/openapi.json", "").Status)
}
