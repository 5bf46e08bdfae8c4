package access

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/secrets"
)

const (
	cookieName = "switchboard_console"
	signInTime = 7 * 24 * time.Hour
	// ConsoleHeader must be on each request that changes something on the strength of the cookie.
	// Another site can have a browser send the cookie, but not this.
	ConsoleHeader = "X-Switchboard-Console"
)

// Why a request is not let in. Any other error is the store's.
var (
	ErrUnknown = errors.New("the token is missing or wrong: send it as `Authorization: Bearer TOKEN`; `switchboard token` prints the admin's")
	ErrSlowed  = errors.New("too many wrong tokens came from this address: wait a minute")
	ErrForged  = errors.New("this request did not come from the console's own pages")
)

// Guard tells who a request is from.
type Guard struct {
	Keys
	admin    []byte // a hash, so that comparing gives away neither the token's text nor its length; nil admits nobody
	origins  *http.CrossOriginProtection
	attempts *attempts
}

// NewGuard returns a guard that knows the admin token and the keys.
func NewGuard(adminToken secrets.Secret, keys Keys) *Guard {
	g := &Guard{Keys: keys, origins: http.NewCrossOriginProtection(), attempts: newAttempts()}
	if adminToken != "" {
		hash := sha256.Sum256([]byte(adminToken))
		g.admin = hash[:]
	}
	return g
}

// Caller reads a request's bearer token, or else its cookie.
func (g *Guard) Caller(r *http.Request) (Caller, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.check(r, token)
	}
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return Caller{}, ErrUnknown
	}
	caller, err := g.redeem(r.Context(), cookie.Value)
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	if err == nil && !reads && (r.Header.Get(ConsoleHeader) == "" || g.origins.Check(r) != nil) {
		return Caller{}, ErrForged
	}
	return caller, err
}

func (g *Guard) check(r *http.Request, token string) (Caller, error) {
	token = strings.TrimSpace(token)
	hash := sha256.Sum256([]byte(token))
	attempt := attemptOf(r, hash)
	if !g.attempts.allow(attempt) {
		return Caller{}, ErrSlowed
	}
	id := adminID
	if rest, isKey := strings.CutPrefix(token, keyPrefix); isKey && !hmac.Equal(hash[:], g.admin) {
		id, _, _ = strings.Cut(rest, "_")
	}
	caller, known, err := g.holder(r.Context(), id)
	if err == nil && !hmac.Equal(hash[:], known) {
		caller, err = Caller{}, ErrUnknown
	}
	if err == nil || errors.Is(err, ErrUnknown) {
		g.attempts.note(attempt, err == nil)
	}
	return caller, err
}

// holder is who has an ID, and the hash of their token.
func (g *Guard) holder(ctx context.Context, id string) (_ Caller, hash []byte, _ error) {
	if id == adminID && g.admin != nil {
		return Caller{ID: adminID, Name: "Admin", Role: Admin}, g.admin, nil
	}
	key, err := g.find(ctx, id)
	if errors.Is(err, ErrNoKey) || err == nil && key.Hash == nil {
		err = ErrUnknown
	}
	if err != nil {
		return Caller{}, nil, err
	}
	return Caller{ID: key.ID, Name: key.Name, Role: key.Role, Project: key.Project}, key.Hash, nil
}

// SignIn exchanges a token for a cookie, which any gateway honours for as long as that token is good.
func (g *Guard) SignIn(w http.ResponseWriter, r *http.Request, token string) (Caller, error) {
	caller, err := g.check(r, token)
	if err == nil {
		hash := sha256.Sum256([]byte(strings.TrimSpace(token)))
		setCookie(w, r, g.pass(caller.ID, hash[:], time.Now().Add(signInTime).Unix()), signInTime)
	}
	return caller, err
}

// SignOut drops the cookie.
func SignOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -time.Second) }

// pass is signed with the admin token too, so that a copy of the keys is not enough to make one.
func (g *Guard) pass(id string, tokenHash []byte, until int64) string {
	claim := id + "." + strconv.FormatInt(until, 10)
	mac := hmac.New(sha256.New, slices.Concat(tokenHash, g.admin))
	mac.Write([]byte(claim))
	return claim + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (g *Guard) redeem(ctx context.Context, pass string) (Caller, error) {
	fields := strings.Split(pass, ".")
	if len(fields) != 3 {
		return Caller{}, ErrUnknown
	}
	until, _ := strconv.ParseInt(fields[1], 10, 64) // 0 has long passed
	caller, hash, err := g.holder(ctx, fields[0])
	if err == nil && (time.Now().Unix() >= until || !hmac.Equal([]byte(pass), []byte(g.pass(caller.ID, hash, until)))) {
		return Caller{}, ErrUnknown
	}
	return caller, err
}

func setCookie(w http.ResponseWriter, r *http.Request, pass string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: pass, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // so that the link in an alert opens signed in
		// Anyone may claim HTTPS, since that only makes their own cookie stricter.
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
}

// Status is the HTTP status for an error of Caller or SignIn.
func Status(err error) int {
	switch {
	case errors.Is(err, ErrUnknown):
		return http.StatusUnauthorized
	case errors.Is(err, ErrSlowed):
		return http.StatusTooManyRequests
	case errors.Is(err, ErrForged):
		return http.StatusForbidden
	}
	return http.StatusServiceUnavailable
}
