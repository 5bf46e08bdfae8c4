package secrets_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/secrets"
)

func TestASecretIsMaskedHoweverItIsPrinted(t *testing.T) {
	provider := struct{ Key secrets.Secret }{"sk-hidden"}
	var out bytes.Buffer
	slog.New(slog.NewJSONHandler(&out, nil)).Info("json", "key", provider.Key, "provider", provider)
	slog.New(slog.NewTextHandler(&out, nil)).Info("text", "key", provider.Key, "provider", provider)
	fmt.Fprintf(&out, "%v %+v %#v %q", provider, provider, provider, provider.Key)

	assert.NotContains(t, out.String(), "sk-hidden")
}

func TestScrubLeavesNoCauseToUnwrap(t *testing.T) {
	err := secrets.Scrub(fmt.Errorf("calling: %w", errors.New("bad key sk-1, not sk-1")), "", "sk-1")

	assert.NoError(t, errors.Unwrap(err))
	assert.EqualError(t, err, "calling: bad key [secret], not [secret]")
}
