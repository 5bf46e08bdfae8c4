package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/toolspec/schema"
)

func FuzzASchemaThatCompilesIsOfferedAsAnObjectAndChecksArguments(f *testing.F) {
	f.Add(``, `{}`)
	f.Add(` {"properties":{"n":{"type":"integer","default":1}},"required":["n"]} `, `{"n":1}`)
	f.Add(`{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"n":{"$ref":"#"}}}}}`, `{"n":{"n":{}}}`)
	f.Add(`{"not":{"$ref":"#"}}`, `[]`)
	f.Add(`true`, `{}`)
	f.Add(`null`, `{}`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		compiled, err := schema.Compile([]byte(text))
		if err != nil {
			return
		}
		var offered struct{ Type, Properties json.RawMessage }
		require.NoError(t, json.Unmarshal(compiled.Offered, &offered))
		require.NotEmpty(t, offered.Type)
		require.NotEmpty(t, offered.Properties)
		if compiled.Check([]byte(arguments)) == nil {
			require.True(t, json.Valid([]byte(arguments)))
		}
	})
}
