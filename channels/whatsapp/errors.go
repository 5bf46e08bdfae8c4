package whatsapp

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.mau.fi/whatsmeow"

	"switchboard/channels"
)

// rateLimitPause is our own choice: WhatsApp does not say how long to wait.
const rateLimitPause = 30 * time.Second

// failure names the step that failed, and gives the cause without the phone numbers and signed URLs that whatsmeow puts in.
func failure(step string, err error) error {
	return fmt.Errorf("%s: %s", step, scrub(err))
}

func scrub(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return longNumber.ReplaceAllString(err.Error(), withheld)
}

func permanent(err error) error { return &channels.SendError{Failure: channels.Permanent, Err: err} }

func temporary(err error) error { return &channels.SendError{Failure: channels.Temporary, Err: err} }

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func classifySend(err error) error {
	sorted := &channels.SendError{Failure: channels.Unknown, Err: failure("sending to WhatsApp", err)}
	switch code := refusalCode(err); {
	case code == http.StatusTooManyRequests:
		sorted.Failure, sorted.RetryAfter = channels.RateLimited, rateLimitPause
	case code >= http.StatusInternalServerError, code == http.StatusRequestTimeout,
		isAny(err, whatsmeow.ErrNotConnected, whatsmeow.ErrNotLoggedIn, whatsmeow.ErrIQTimedOut, whatsmeow.ErrIQDisconnected):
		sorted.Failure = channels.Temporary
	case code != 0, strings.HasPrefix(err.Error(), "no LID found"): // the number is not on WhatsApp
		sorted.Failure = channels.Permanent
	}
	return sorted
}

// refusalCode is the status, numbered as in HTTP, with which WhatsApp refused a message or a query before it. It is 0 if it did not.
func refusalCode(err error) (code int) {
	if query, ok := errors.AsType[*whatsmeow.IQError](err); ok {
		return query.Code
	}
	_, _ = fmt.Sscanf(err.Error(), whatsmeow.ErrServerReturnedError.Error()+" %d", &code) // it is given only in the text
	return code
}

func classifyDownload(err error) error {
	described := failure("downloading from WhatsApp", err)
	if isAny(err,
		whatsmeow.ErrMediaDownloadFailedWith403, whatsmeow.ErrMediaDownloadFailedWith404, whatsmeow.ErrMediaDownloadFailedWith410,
		whatsmeow.ErrNoURLPresent, whatsmeow.ErrTooShortFile, whatsmeow.ErrInvalidMediaHMAC, whatsmeow.ErrInvalidMediaSHA256,
	) {
		return permanent(described)
	}
	return temporary(described)
}
