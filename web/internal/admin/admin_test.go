package admin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/web/internal/admin"
)

func TestAPassHoldsUntilItExpiresAndOnlyForItsToken(t *testing.T) {
	token := admin.NewToken("one")
	pass, expired := token.Pass(time.Now().Add(time.Hour)), token.Pass(time.Now().Add(-time.Second))
	assert.True(t, admin.NewToken("one").Honours(pass))
	assert.False(t, admin.NewToken("two").Honours(pass))
	assert.False(t, token.Is(pass))

	later, _, _ := strings.Cut(pass, ".")
	_, signature, _ := strings.Cut(expired, ".")
	for _, bad := range []string{expired, later + "." + signature, later, "", "one"} {
		assert.False(t, token.Honours(bad), bad)
	}
}

func TestAnEmptyTokenAdmitsNobody(t *testing.T) {
	token := admin.NewToken("")
	assert.False(t, token.Is(""))
	assert.False(t, token.Honours(token.Pass(time.Now().Add(time.Hour))))
}
