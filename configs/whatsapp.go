package configs

import (
	"fmt"
	"time"

	"switchboard/secrets"
)

// WhatsApp is the settings of a channel of type whatsapp.
type WhatsApp struct {
	// MaxAge is how old a message may be and still be answered.
	MaxAge time.Duration `yaml:"max_age" default:"24h" min:"1m" max:"8760h"`
	Groups string        `yaml:"groups" default:"off" oneof:"off mention all"`
	// Database is the URL of the PostgreSQL database that keeps the linked device. Default: a file in data_dir.
	Database secrets.Secret `yaml:"database" format:"postgres_url"`
}

func (l *loader) checkWhatsApp(c *Config, n *node, w *WhatsApp) {
	for _, earlier := range l.root.child("channels").children {
		if earlier == n || w.Database == "" {
			break
		}
		if other := c.Channels[earlier.key].WhatsApp; other != nil && other.Database == w.Database {
			same := fmt.Sprintf("channel %s has the same database as %s", quote(n.key), quote(earlier.key))
			l.reject(n.child("database"), same, "a database holds one device, so give each its own")
		}
	}
}
