// Package admin decides who is an operator: whoever has the admin token, or a pass that was signed with it.
package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"switchboard/secrets"
)

// Token is the admin token. It is kept as a hash, so that comparing gives away neither its text nor its length.
type Token struct {
	hash [sha256.Size]byte
	set  bool
}

// NewToken returns a token that admits nobody if the secret is empty.
func NewToken(secret secrets.Secret) Token {
	return Token{hash: sha256.Sum256([]byte(secret)), set: secret != ""}
}

// Is reports, in constant time, whether a text is the token.
func (t Token) Is(text string) bool {
	hash := sha256.Sum256([]byte(text))
	return t.set && hmac.Equal(hash[:], t.hash[:])
}

// Pass stands in for the token until a time, at any gateway that has the same token.
func (t Token) Pass(until time.Time) string {
	expiry := strconv.FormatInt(until.Unix(), 10)
	mac := hmac.New(sha256.New, t.hash[:])
	mac.Write([]byte("pass until " + expiry))
	return expiry + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Honours reports whether a pass is genuine and has not expired.
func (t Token) Honours(pass string) bool {
	expiry, _, _ := strings.Cut(pass, ".")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	until := time.Unix(seconds, 0)
	return t.set && err == nil && time.Now().Before(until) && hmac.Equal([]byte(pass), []byte(t.Pass(until)))
}
