package console

import (
	"net/http"

	"switchboard/web/access"
)

const (
	maxFormSize = 8 << 10
	onlyRuns    = "That key is for programs. Ask for an operator’s key."
)

func (c console) signInForm(status int, refusal string) content {
	return content{status: status, title: "Sign in", html: c.part("sign in", refusal)}
}

// signIn leads back to the page that was wanted.
func (c console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	_, err := c.Guard.SignIn(w, r, r.PostFormValue("token"))
	if err == nil {
		http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther) //nolint:gosec // its path begins with Path
		return
	}
	status, refusal := access.Status(err), "Keys can’t be checked right now. Try again in a moment."
	switch status {
	case http.StatusUnauthorized:
		refusal = "That key doesn’t work here. Check that you copied all of it."
	case http.StatusTooManyRequests:
		refusal = "Too many wrong tries. Wait a minute, then try again."
	}
	c.write(w, page{}, c.signInForm(status, refusal))
}

func signOut(w http.ResponseWriter, r *http.Request) {
	access.SignOut(w, r)
	http.Redirect(w, r, Path, http.StatusSeeOther)
}
