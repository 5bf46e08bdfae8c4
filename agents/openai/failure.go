package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/agents"
)

var (
	// spent are the codes of a 429 that waiting does not cure.
	spent = []string{
		"insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded",
		"project_spend_limit_exceeded", "organization_usage_limit_exceeded",
	}
	// overflows are the ways in which servers say that a prompt is too long. They share no code.
	overflows = []string{
		"context_length_exceeded", "maximum context length", "exceeds the context window", "prompt is too long",
		"exceeds the maximum number of tokens", "reduce the length of the messages", "exceeds the available context size",
	}
)

// temporary is a failure that another attempt may not meet. Plain errors are final.
func temporary(format string, args ...any) error {
	return &agents.ModelError{Temporary: true, Err: fmt.Errorf(format, args...)}
}

func finishFailure(reason string) error {
	switch reason {
	case "length", "model_length", "max_output_tokens":
		return fmt.Errorf("the answer was cut off at a token limit (finish reason %s): see max_output_tokens", reason)
	case "content_filter":
		return errors.New("the provider's filter stopped the answer (finish reason content_filter)")
	case "error", "insufficient_system_resource":
		return temporary("the provider broke off the answer (finish reason %s)", reason)
	}
	return nil
}

// streamFailure is why a stream gave no next event.
func streamFailure(err error) error {
	if errors.Is(err, io.EOF) {
		return temporary("the stream ended before the answer was finished")
	}
	return transportFailure("reading the stream", err)
}

func transportFailure(step string, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold credentials
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errReplySize
	}
	if errors.Is(err, bufio.ErrTooLong) {
		return errLineSize
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s: %w", step, err)
	}
	return temporary("%s: %w", step, err)
}

// providerFailure is an error that the server reported, under any status.
func providerFailure(status int, header http.Header, body []byte) error {
	fault := parseFault(body)
	failure := &agents.ModelError{RetryAfter: fault.retryAfter(header)}
	what := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	if code := string(cmp.Or(fault.Code, fault.Type)); code != "" && code != strconv.Itoa(status) {
		what += " (" + code + ")"
	}
	if status == http.StatusOK {
		what, status = "an error under "+what, fault.impliedStatus()
	}
	switch {
	case status/100 == 3:
		what += ": redirects are not followed, so set base_url to the final address"
	case status == http.StatusRequestEntityTooLarge, fault.isOverflow() && status != http.StatusTooManyRequests:
		failure.Overflow = true
	case slices.Contains(spent, string(fault.Code)) || slices.Contains(spent, string(fault.Type)):
	case status == http.StatusPaymentRequired:
		failure.Temporary = failure.RetryAfter > 0
	default:
		failure.Temporary = status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
			fault.Code == "tool_use_failed" // Groq's word for a call that the model wrote badly
	}
	if fault.Message != "" {
		what += ": " + string(fault.Message)
	}
	failure.Err = errors.New(what)
	return failure
}

// fault is a server's account of an error.
type fault struct {
	Message, Type, Code loose
	Details             [8]struct{ RetryDelay string }
	Error               loose // the wrapper, where there is one
}

// parseFault reads OpenAI's wrapped error, Gemini's array of them, Mistral's bare one, and anything else as plain text.
func parseFault(body []byte) fault {
	body = bytes.TrimSpace(body)
	var list [1]json.RawMessage
	if json.Unmarshal(body, &list) == nil && list[0] != nil {
		body = list[0]
	}
	var f fault
	_ = json.Unmarshal(body, &f) // whatever fits is filled in
	wrapped := f.Error
	_ = json.Unmarshal([]byte(wrapped), &f)
	f.Message = cmp.Or(f.Message, wrapped, loose(body))
	return f
}

// impliedStatus is the status that an error under HTTP 200 should have had.
func (f fault) impliedStatus() int {
	if status, err := strconv.Atoi(string(f.Code)); err == nil && status >= 400 && status < 600 {
		return status
	}
	if f.Type == "invalid_request_error" || strings.HasPrefix(string(f.Code), "invalid_") {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func (f fault) isOverflow() bool {
	text := strings.ToLower(string(f.Code + " " + f.Message))
	return slices.ContainsFunc(overflows, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// retryAfter is the wait that the server asked for, or 0.
func (f fault) retryAfter(header http.Header) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		now, err := http.ParseTime(header.Get("Date")) // the server's own clock, which may differ from ours
		if err != nil {
			now = time.Now()
		}
		return max(0, date.Sub(now))
	}
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	for _, detail := range f.Details {
		waits = append(waits, detail.RetryDelay)
	}
	for _, text := range waits {
		if wait, err := time.ParseDuration(text); err == nil && wait > 0 {
			return wait
		}
	}
	return 0
}
