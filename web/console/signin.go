package console

import (
	"net/http"

	"switchboard/web/access"
)

const maxFormSize = 8 << 10

type signInView struct {
	frame
	Refused bool
}

// page shows strangers the sign-in form in a page's place.
func (c console) page(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if caller, err := c.Guard.Caller(r); err == nil && caller.May(access.Operator) {
			next(w, r.WithContext(access.With(r.Context(), caller)))
		} else {
			render(c.Log, w, http.StatusUnauthorized, "signin.html", signInView{frame: frame{Title: "Sign in", Notice: c.Notice}})
		}
	}
}

func (c console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	if _, err := c.Guard.SignIn(w, r, r.PostFormValue("token")); err != nil {
		render(c.Log, w, access.Status(err), "signin.html", signInView{frame{Title: "Sign in", Notice: c.Notice}, true})
		return
	}
	http.Redirect(w, r, Path, http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	access.SignOut(w, r)
	http.Redirect(w, r, Path, http.StatusSeeOther)
}
