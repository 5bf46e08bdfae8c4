package configs

import (
	"embed"
	"io/fs"
)

//go:embed examples/shop/switchboard.yaml examples/shop/knowledge
var examples embed.FS

// Example is a bike shop to start from: switchboard.yaml and the knowledge/ folder that it names.
func Example() fs.FS {
	shop, _ := fs.Sub(examples, "examples/shop") // fails only on a malformed path
	return shop
}
