package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	fast "github.com/segmentio/encoding/json"

	"switchboard/secrets"
)

const (
	callTimeout = 30 * time.Second // on top of a long poll's wait
	fileTimeout = 2 * time.Minute  // for the bytes of an upload or a download
	maxResponse = 8 << 20
)

// api makes Bot API calls through tgbotapi, and adds what that lacks: deadlines, a cap on responses,
// and errors that say what happened without the token.
type api struct {
	library tgbotapi.BotAPI
	client  http.Client
	files   string         // what a file's path follows in its URL; it holds the token
	secret  secrets.Secret // the token after the bot's ID, which is found however the colon is escaped
}

func newAPI(base string, token secrets.Secret, client *http.Client) *api {
	a := &api{
		library: tgbotapi.BotAPI{Token: url.PathEscape(string(token))},
		client:  *client,
		secret:  token[strings.IndexByte(string(token), ':')+1:],
	}
	base = strings.TrimRight(base, "/")
	a.files = base + "/file/bot" + a.library.Token + "/"
	a.library.SetAPIEndpoint(strings.ReplaceAll(base, "%", "%%") + "/bot%s/%s")
	// A redirect would drop the parameters, and pass the token on in a Referer header.
	a.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return a
}

// callError is a failed call.
type callError struct {
	text     string
	verdict  tgbotapi.Error // its Code is 0 unless the API itself answered
	unsent   bool           // no connection was made
	tooLarge bool           // the response was over maxResponse
}

func (e *callError) Error() string { return e.text }

func (e *callError) says(code int, words string) bool {
	return e.verdict.Code == code && strings.Contains(strings.ToLower(e.verdict.Message), words)
}

// badToken covers a token that was revoked, and one so malformed that it names no bot.
func (e *callError) badToken() bool {
	return e.verdict.Code == http.StatusUnauthorized || e.verdict.Code == http.StatusNotFound
}

// refused says that the API turned down this very request, and would do so again.
func (e *callError) refused() bool {
	code := e.verdict.Code
	return code >= http.StatusBadRequest && code < http.StatusInternalServerError && code != http.StatusTooManyRequests && !e.badToken()
}

func (e *callError) retryAfter() time.Duration {
	return time.Duration(e.verdict.RetryAfter) * time.Second
}

// failureOf returns the call that failed in err, or else a zero one.
func failureOf(err error) *callError {
	if failure, ok := errors.AsType[*callError](err); ok {
		return failure
	}
	return &callError{}
}

// call runs a method that answers at once, and decodes its result unless that is nil.
func (a *api) call(ctx context.Context, method string, params tgbotapi.Params, result any) error {
	return a.await(ctx, 0, method, params, result)
}

// await is call for a method that may wait so long before it answers, or that is given files.
func (a *api) await(ctx context.Context, wait time.Duration, method string, params tgbotapi.Params, result any, files ...tgbotapi.RequestFile) error {
	ctx, cancel := context.WithTimeout(ctx, wait+callTimeout)
	defer cancel()
	attempt := &exchange{ctx: ctx, client: &a.client, unread: result == nil}
	library := a.library
	library.Client = attempt

	var response *tgbotapi.APIResponse
	var err error
	if len(files) == 0 {
		response, err = library.MakeRequest(method, params)
	} else {
		response, err = library.UploadFiles(method, params, files)
	}
	if verdict, ok := errors.AsType[*tgbotapi.Error](err); ok {
		verdict.Code = response.ErrorCode // UploadFiles leaves it out
	}
	if err == nil && result != nil {
		err = unmarshal(response.Result, result)
	}
	if err != nil {
		return a.explain(method, attempt, err)
	}
	return nil
}

// unmarshal decodes JSON whose nesting the standard decoder has checked already. That one is slower, but goes on past an odd member.
func unmarshal(data []byte, target any) error {
	if fast.Unmarshal(data, target) == nil {
		return nil
	}
	return json.Unmarshal(data, target)
}

// download opens the file at a path that getFile gave.
func (a *api) download(ctx context.Context, path string) (io.ReadCloser, error) {
	client := a.client
	client.Timeout = fileTimeout
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.files+(&url.URL{Path: path}).EscapedPath(), nil)
	if err != nil {
		return nil, a.explain("download", &exchange{}, err)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, a.explain("download", &exchange{}, err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("telegram download: HTTP %d", response.StatusCode)
	}
	return response.Body, nil
}

func (a *api) explain(method string, attempt *exchange, err error) *callError {
	failure := &callError{unsent: attempt.connecting.Load()}
	_, failure.tooLarge = errors.AsType[*http.MaxBytesError](err)
	if verdict, ok := errors.AsType[*tgbotapi.Error](err); ok {
		failure.verdict = *verdict
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL holds the token
	}

	switch {
	case failure.badToken():
		err = fmt.Errorf("the bot's token was refused (%d %w): get a new one from @BotFather, set it and restart", failure.verdict.Code, err)
	case failure.verdict.Code != 0:
		err = fmt.Errorf("%d %w", failure.verdict.Code, err)
	case failure.tooLarge:
		err = fmt.Errorf("the response is over %d MiB", maxResponse>>20)
	case attempt.status != 0:
		err = fmt.Errorf("the response (HTTP %d) is not the Bot API's: a proxy has failed, or api_url is wrong", attempt.status)
	}
	failure.text = a.scrub("telegram " + method + ": " + err.Error())
	return failure
}

func (a *api) scrub(text string) string { return secrets.Scrub(errors.New(text), a.secret).Error() }

// exchange is tgbotapi's HTTP client for one call. It notes how far the call got.
type exchange struct {
	ctx        context.Context
	client     *http.Client
	unread     bool // nobody wants its result
	connecting atomic.Bool
	status     int // set once a whole response has come
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := e.client.Do(request.WithContext(httptrace.WithClientTrace(e.ctx, &httptrace.ClientTrace{
		GetConn: func(string) { e.connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { e.connecting.Store(false) },
	})))
	if err != nil {
		return nil, err
	}
	// Only a body that is read to its end frees the connection for the next call, and tgbotapi stops short of that.
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	if e.unread && bytes.HasPrefix(body, []byte(`{"ok":true,`)) {
		body = []byte(`{"ok":true}`) // the rest is a copy of what was sent, which tgbotapi would decode
	}
	e.status, response.Body = response.StatusCode, io.NopCloser(bytes.NewReader(body))
	return response, nil
}
