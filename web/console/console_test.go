package console_test

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/web/access"
	"switchboard/web/console"
	"switchboard/web/console/consoletest"
	"switchboard/web/webtest"
)

const form = "application/x-www-form-urlencoded"

// open asks for a page, and leaves its body to be read as it comes.
func (s shop) open(token, path, accept string) (status int, body *bufio.Reader, hangUp func()) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.URL+path, nil)
	require.NoError(s.t, err)
	if request.Header.Set("Accept", accept); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request) //nolint:bodyclose // hangUp closes it
	require.NoError(s.t, err)
	return response.StatusCode, bufio.NewReader(response.Body), func() { assert.NoError(s.t, response.Body.Close()) }
}

func TestEveryPageAndStreamNeedsItsRole(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	session := s.chat("1", "Ana Example", "hello")
	existing := strings.NewReplacer("sessions/{id}", "sessions/"+session.ID, "runs/{id}", "runs/"+session.Lines[1].RunID)
	tokens := map[access.Role]string{"": ""}
	for _, role := range access.Roles() {
		tokens[role] = s.Key(role, "")
	}
	for pattern, least := range console.Roles() {
		assert.True(t, access.Caller{Role: least}.May(access.Operator), pattern)
		known := existing.Replace(pattern)
		path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(known, "shop")
		for role, token := range tokens {
			wanted := []int{http.StatusOK}
			switch {
			case role == "":
				wanted = []int{http.StatusUnauthorized}
			case !access.Caller{Role: role}.May(least):
				wanted = []int{http.StatusForbidden}
			case path != known:
				wanted = append(wanted, http.StatusNotFound)
			}
			for _, accept := range []string{"text/html", "text/event-stream"} {
				status, body, hangUp := s.open(token, path, accept)
				if assert.Contains(t, wanted, status, "%s as %q, %s", path, role, accept) && status != http.StatusOK {
					page, err := io.ReadAll(body)
					require.NoError(t, err)
					assert.NotContains(t, string(page), "Ana Example")
				}
				hangUp()
			}
		}
	}
}

func TestAStreamSendsOnlyChangesAndEndsWithItsKey(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	token := s.Key(access.Operator, "")
	_, body, hangUp := s.open(token, "/console", "text/event-stream")
	defer hangUp()
	first, err := body.ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, first, "No one has written yet")

	require.Equal(t, http.StatusNoContent, s.Call(webtest.Token, "DELETE", "/api/v1/keys/"+strings.Split(token, "_")[1], "").Status)
	s.chat("1", "Ana Example", "hello")
	rest, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Equal(t, "\nevent: end\ndata: 401\n\n", string(rest))
}

func TestAnotherProjectSeesNothingOfASession(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	session, token := s.chat("1", "Ana Example", "hello"), s.Key(access.Admin, "other")
	for path, status := range map[string]int{
		"/console": 200, "/console?search=ana": 200, "/console/runs": 200,
		pageOf(session): 404, "/console/runs?session=" + session.ID: 404, "/console/runs/" + session.Lines[1].RunID: 404,
	} {
		page := consoletest.Get(s.Gateway, token, path)
		assert.Equal(t, status, page.Status, path)
		assert.NotRegexp(t, "Ana Example|Workshop", page.Body, path)
	}
}

func TestFailuresArePagesWithTheirStatus(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	check := func(path string, status int, words string) {
		page := consoletest.Get(s.Gateway, webtest.Token, path)
		assert.Equal(t, status, page.Status, path)
		assert.Contains(t, page.Body, words, path)
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self'; style-src 'self';", path)
	}
	check("/console/elsewhere", http.StatusNotFound, "There is nothing here")
	check("/console/sessions/gone", http.StatusNotFound, "There is nothing here")
	check("/console?after=nonsense", http.StatusUnprocessableEntity, "This link doesn’t work")
	check("/console?search="+strings.Repeat("a", 5000), http.StatusRequestURITooLong, "This link doesn’t work")
	s.Store.Down.Store(true)
	check("/console", http.StatusServiceUnavailable, webtest.ErrDown.Error())
}

func TestSigningInIsGuarded(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	right := "token=" + url.QueryEscape(webtest.Token)
	forged := s.Do("POST", "/console", right, "Content-Type", form, "Sec-Fetch-Site", "cross-site")
	assert.Equal(t, http.StatusForbidden, forged.Status)
	assert.Empty(t, forged.Header.Get("Set-Cookie"))

	signedIn := s.Do("POST", "/console/runs?after=x", right, "Content-Type", form)
	assert.Equal(t, "/console/runs?after=x", signedIn.Header.Get("Location"))
	assert.Regexp(t, "HttpOnly; SameSite=Lax", signedIn.Header.Get("Set-Cookie"))

	var last webtest.Response
	for i := range 30 {
		last = s.Do("POST", "/console", "token=wrong"+strconv.Itoa(i), "Content-Type", form)
	}
	assert.Equal(t, http.StatusTooManyRequests, last.Status)
	assert.Contains(t, last.Body, "Too many wrong tries")
}

func TestWhoeverNeedsAPersonIsFirstHoweverLongAgoTheyWrote(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	s.chat("1", "Early Example", "get me the manager")
	for i := range 52 {
		s.chat(strconv.Itoa(1000+i), "Later "+strconv.Itoa(i), "hello")
	}
	read := func(path string) (names []string, older string) {
		body := consoletest.Get(s.Gateway, webtest.Token, path).Body
		for _, found := range regexp.MustCompile(`class="cover".*<bdi>(.*)</bdi>`).FindAllStringSubmatch(body, -1) {
			names = append(names, found[1])
		}
		return names, strings.Trim(regexp.MustCompile(`"/console\?after=.*"`).FindString(body), `"`)
	}
	names, older := read("/console")
	require.Len(t, names, 51)
	assert.Equal(t, []string{"Early Example", "Later 51"}, names[:2])
	names, _ = read(older)
	assert.Equal(t, []string{"Later 1", "Later 0", "Early Example"}, names)
}

func TestALongTranscriptComesInPages(t *testing.T) {
	t.Parallel()
	s := openShop(t, webtest.Options{})
	var texts []string
	for i := range 26 {
		texts = append(texts, "question "+strconv.Itoa(i)+".")
	}
	path := pageOf(s.chat("1", "Ana Example", texts...))
	latest := consoletest.Get(s.Gateway, webtest.Token, path).Body
	assert.NotContains(t, latest, "question 0.")
	assert.Contains(t, latest, `href="?before=2"`)
	assert.Contains(t, consoletest.Get(s.Gateway, webtest.Token, path+"?before=2").Body, "question 0.")
}
