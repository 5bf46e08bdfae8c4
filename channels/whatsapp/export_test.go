package whatsapp

import (
	"time"

	"go.mau.fi/whatsmeow"
)

// Socket is the seam between the channel and WhatsApp's servers.
type Socket = socket

// UseSocket replaces the network for each client that the number makes.
func (n *Number) UseSocket(socket func(*whatsmeow.Client) Socket) { n.socket = socket }

// UseSilenceLimit shortens PostgreSQL's wait for this number, which no fake clock can reach.
func (n *Number) UseSilenceLimit(limit time.Duration) { n.home = postgres{n.options.Database, limit} }
