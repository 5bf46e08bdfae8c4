package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/channels"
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
	return fetch[SessionList](ctx, c, http.MethodGet, sessionsPath+pageQuery("after", after, limit))
}

// Read reads lines before a page's Earlier, or the latest if that is 0. A limit of 0 is the gateway's default.
func (c Client) Read(ctx context.Context, id string, before int64, limit int) (Transcript, error) {
	return fetch[Transcript](ctx, c, http.MethodGet, pathOf(id)+pageQuery("before", strconv.FormatInt(before, 10), limit))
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

// Reload has the gateway read its file again.
func (c Client) Reload(ctx context.Context) (Reloaded, error) {
	return fetch[Reloaded](ctx, c, http.MethodPost, reloadPath)
}

// Pair links a channel to a phone, as channels.Pairer does.
func (c Client) Pair(ctx context.Context, channel, phone string, show func(channels.PairCode)) (linked string, _ error) {
	body, _ := json.Marshal(pairRequest{phone}) // one text
	response, err := c.open(ctx, http.MethodPost, "/api/v1/channels/"+url.PathEscape(channel)+"/pair", body)
	if err != nil {
		return "", err
	}
	defer response.Close() //nolint:errcheck // it is only read
	for lines := bufio.NewScanner(response); lines.Scan(); {
		var event Pairing
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); !ok || json.Unmarshal(data, &event) != nil {
			continue
		}
		switch {
		case event.Error != "":
			return "", errors.New(event.Error)
		case event.Linked != "":
			return event.Linked, nil
		}
		show(event.PairCode)
	}
	return "", errors.New("the connection to the gateway ended before a phone was linked")
}

func fetch[T any](ctx context.Context, c Client, method, path string) (result T, _ error) {
	body, err := c.call(ctx, method, path)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(body, &result); err != nil {
		return result, fmt.Errorf("%s did not answer like a gateway: %w", c.BaseURL, err)
	}
	return result, nil
}

func (c Client) call(ctx context.Context, method, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	response, err := c.open(ctx, method, path, nil)
	if err != nil {
		return nil, err
	}
	defer response.Close() //nolint:errcheck // it is only read
	body, err := io.ReadAll(response)
	if err != nil {
		return nil, fmt.Errorf("reading the gateway's answer: %w", err)
	}
	return body, nil
}

// open makes a request, with a JSON body unless that is nil, and returns the body of a success.
func (c Client) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.BaseURL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("reading the gateway's address: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+string(c.Token))
	request.Header.Set("Content-Type", "application/json")
	// A redirect could turn a DELETE into a GET that succeeds.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling the gateway: %w", err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close() //nolint:errcheck // it is only read
		return nil, errorOf(response)
	}
	return response.Body, nil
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
