// Package secrets keeps credentials out of logs, traces and errors.
package secrets

import (
	"encoding/json"
	"errors"
	"strings"
)

const mask = "[secret]"

// Secret is a credential. It prints as a mask; convert it to a string to use it.
type Secret string

func (Secret) String() string { return mask }

// GoString covers the %#v verb.
func (Secret) GoString() string { return mask }

// MarshalJSON covers structured logs.
func (Secret) MarshalJSON() ([]byte, error) { return json.Marshal(mask) }

// Scrub returns an error that reads like err without the secrets. It wraps nothing, since a cause would still hold them.
func Scrub(err error, secrets ...Secret) error {
	text := err.Error()
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, string(secret), mask)
		}
	}
	return errors.New(text)
}
