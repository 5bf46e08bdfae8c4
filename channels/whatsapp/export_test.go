package whatsapp

import "go.mau.fi/whatsmeow"

// Socket is the seam between the channel and WhatsApp's servers.
type Socket = socket

// UseSocket replaces the network for each client that the number makes.
func (n *Number) UseSocket(socket func(*whatsmeow.Client) Socket) { n.socket = socket }
