package console

import (
	"net/http"
	"strings"
	"time"
)

const (
	cookieName  = "switchboard_console"
	signInTime  = 7 * 24 * time.Hour
	maxFormSize = 8 << 10
)

type signInView struct {
	frame
	Refused bool
}

func (c console) signedIn(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName)
	return err == nil && c.Token.Honours(cookie.Value)
}

// page shows strangers the sign-in form in a page's place.
func (c console) page(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if c.signedIn(r) {
			next(w, r)
		} else {
			c.askForToken(w, http.StatusOK)
		}
	}
}

// fragment refuses strangers a part of a page.
func (c console) fragment(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if c.signedIn(r) {
			next(w, r)
		} else {
			http.Error(w, "Sign in first.", http.StatusUnauthorized)
		}
	}
}

func (c console) askForToken(w http.ResponseWriter, status int) {
	render(c.Log, w, status, "signin.html", signInView{frame{Title: "Sign in", Notice: c.Notice}, status != http.StatusOK})
}

func (c console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	if r.ParseForm() != nil || !c.Token.Is(strings.TrimSpace(r.PostForm.Get("token"))) {
		c.askForToken(w, http.StatusUnauthorized)
		return
	}
	setCookie(w, r, c.Token.Pass(time.Now().Add(signInTime)), signInTime)
}

func signOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -time.Second) }

// setCookie stores a pass in the browser, or drops it if its life is negative, and leads to the first page.
func setCookie(w http.ResponseWriter, r *http.Request, pass string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: pass, Path: Path, MaxAge: int(life.Seconds()), HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // so that a link from a chat or an email opens signed in
		// Anyone may claim HTTPS, since that only makes their own cookie stricter.
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
	http.Redirect(w, r, Path, http.StatusSeeOther)
}
