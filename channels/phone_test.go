package channels_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels"
)

func FuzzAPhoneNumberHasOneForm(f *testing.F) {
	for _, seed := range []string{"+1 (555) 010-0041", "0044 (0)20 7946\u00a00000", "+0", "١٢٣٤٥٦٧٨"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if phone, ok := channels.Phone(written); ok {
			require.Regexp(t, `^\+[1-9][0-9]{6,14}$`, phone)
			again, _ := channels.Phone(phone)
			require.Equal(t, phone, again)
		}
	})
}
