package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/web/webtest"
)

func TestABadEditNamesItsFieldAndChangesNothing(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	m.item("POST", "/api/v1/teams", `{"id":"outer","members":["shop"]}`)
	before := m.item("GET", shopPath, "")
	for patch, field := range map[string]string{
		`{"members":["sales","repiars"]}`:             `"body.members[1]"`,
		`{"members":["sales","outer"]}`:               `"body.members[1]"`,
		`{"edges":[{"from":"sales","to":"nowhere"}]}`: `"body.edges[0].to"`,
		`{"limits":{"max_tasks":51}}`:                 `"body.limits.max_tasks"`,
		`{"strategy":"vote"}`:                         `"body.strategy"`,
		`{"title":"Shop"}`:                            `"body.title"`,
		`{"id":"other"}`:                              `"body.id"`,
		`{"revision":"latest"}`:                       `"body.revision"`,
		`["sales"]`:                                   `"body"`,
		`null`:                                        `"body"`,
	} {
		m.refused("PATCH", shopPath, patch, http.StatusUnprocessableEntity, field)
	}
	m.refused("PATCH", shopPath, `{"name":`, http.StatusBadRequest, `"body"`)
	m.refused("PATCH", shopPath, `{"name":"`+strings.Repeat("a", 1<<20)+`"}`, http.StatusRequestEntityTooLarge, "body")
	m.refused("PATCH", shopPath, `{"name":"`+strings.Repeat("a", 300<<10)+`"}`, http.StatusUnprocessableEntity, `"location":"body"`)
	m.refused("POST", shopPath+"/members", `{"agentId":"nobody"}`, http.StatusUnprocessableEntity, "nobody")
	m.refused("PUT", shopPath+"/members", `{"members":["sales"]}`, http.StatusUnprocessableEntity, "body.members")
	m.refused("PUT", shopPath+"/switch", `{"switch":"off"}`, http.StatusUnprocessableEntity, "body.switch")
	m.refused("DELETE", shopPath+"/members/nobody", "", http.StatusNotFound, "no member")
	m.refused("POST", shopPath+"/revisions/9/restore", "", http.StatusNotFound, "no revision")

	m.refused("POST", "/api/v1/teams", `{"members":["sales"]}`, http.StatusUnprocessableEntity, "body.id")
	m.refused("POST", "/api/v1/teams", `{"id":"a/b","members":["sales"]}`, http.StatusUnprocessableEntity, "body.id")
	m.refused("POST", "/api/v1/teams", `{"id":"sales","members":["admin"]}`, http.StatusConflict, "taken")
	m.refused("POST", "/api/v1/agents", `{"id":"hire"}`, http.StatusUnprocessableEntity, "body.model")

	assert.Equal(t, before, m.item("GET", shopPath, ""))
	assert.Equal(t, "admin", m.say("1", "my invoice").Agent)
}

func TestAnEditOfAnOlderRevisionConflicts(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	read := m.Call(m.token, "GET", shopPath, "").Header.Get("ETag")
	status := func(method, path, body, ifMatch string) int {
		return m.Do(method, shopPath+path, body, "Authorization", "Bearer "+m.token, "Content-Type", "application/merge-patch+json", "If-Match", ifMatch).Status
	}
	assert.Equal(t, http.StatusOK, status("PATCH", "", `{"name":"First"}`, read))
	assert.Equal(t, http.StatusConflict, status("PATCH", "", `{"name":"Second"}`, read))
	assert.Equal(t, http.StatusConflict, status("POST", "/revisions/1/restore", "", read))
	assert.Equal(t, http.StatusConflict, status("DELETE", "/members/admin", "", read))
	assert.Equal(t, http.StatusConflict, status("DELETE", "", "", read))
	assert.Equal(t, http.StatusUnprocessableEntity, status("PATCH", "", `{"name":"Second"}`, "yesterday"))
	m.refused("PATCH", shopPath, `{"revision":1,"name":"Second"}`, http.StatusConflict, "revision 2")
	assert.Equal(t, "First", m.item("GET", shopPath, "").Name)
	assert.Equal(t, "Second", m.item("PATCH", shopPath, `{"id":"shop","revision":2,"name":"Second"}`).Name)
}
