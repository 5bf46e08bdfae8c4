package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/secrets"
)

const (
	callTime       = 30 * time.Second
	maxProblemSize = 64 << 10
)

// Client calls a gateway's API. A refusal is an *Error.
type Client struct {
	BaseURL string // such as http://127.0.0.1:8080
	Token   secrets.Secret
}

// Error is a request that was refused.
type Error struct {
	Status int
	Detail string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (HTTP %d)", e.Detail, e.Status) }

// List reads sessions after a page's Next, or the latest if that is empty. A limit of 0 is the gateway's default.
func (c Client) List(ctx context.Context, after string, limit int) (SessionList, error) {
	return get[SessionList](ctx, c, sessionsPath+pageQuery("after", after, limit))
}

// Read reads lines before a page's Earlier, or the latest if that is 0. A limit of 0 is the gateway's default.
func (c Client) Read(ctx context.Context, id string, before int64, limit int) (Transcript, error) {
	return get[Transcript](ctx, c, pathOf(id)+pageQuery("before", strconv.FormatInt(before, 10), limit))
}

// Forget has the agents start afresh. The transcript stays.
func (c Client) Forget(ctx context.Context, id string) error {
	_, err := c.call(ctx, http.MethodPost, pathOf(id)+"/forget")
	return err
}

// Delete erases everything about a session.
func (c Client) Delete(ctx context.Context, id string) error {
	_, err := c.call(ctx, http.MethodDelete, pathOf(id))
	return err
}

func pathOf(id string) string { return sessionsPath + "/" + url.PathEscape(id) }

func pageQuery(name, place string, limit int) string {
	query := url.Values{name: {place}}
	if limit != 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	return "?" + query.Encode()
}

func get[T any](ctx context.Context, c Client, path string) (result T, _ error) {
	body, err := c.call(ctx, http.MethodGet, path)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(body, &result); err != nil {
		return result, fmt.Errorf("%s did not answer like a gateway: %w", c.BaseURL, err)
	}
	return result, nil
}

func (c Client) call(ctx context.Context, method, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.BaseURL, "/")+path, nil)
	if err != nil {
		return nil, fmt.Errorf("reading the gateway's address: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+string(c.Token))
	// A redirect could turn a DELETE into a GET that succeeds.
	client := http.Client{Timeout: callTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling the gateway: %w", err)
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, errorOf(response)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("reading the gateway's answer: %w", err)
	}
	return body, nil
}

func errorOf(response *http.Response) *Error {
	var problem huma.ErrorModel
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProblemSize)).Decode(&problem) // a proxy's error page has only its status
	details := []string{cmp.Or(problem.Detail, http.StatusText(response.StatusCode))}
	for _, field := range problem.Errors {
		if field != nil {
			details = append(details, field.Error())
		}
	}
	return &Error{Status: response.StatusCode, Detail: strings.Join(details, ": ")}
}
