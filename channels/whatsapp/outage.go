package whatsapp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"go.mau.fi/whatsmeow/types/events"
)

const (
	refusalPause = 15 * time.Minute // after a refusal that names no end
	untilRestart = time.Duration(math.MaxInt64)

	notLinked = "no phone is linked"
)

// outage is why there is no connection.
type outage struct {
	problem  error         // for operators, with the remedy
	pause    time.Duration // before the next attempt; 0 for the usual back-off
	unlinked bool          // pairing ends it
}

func failed(step string, err error) *outage {
	return &outage{problem: failure(step, err)}
}

func (n *Number) unlinked(why string) *outage {
	return &outage{problem: fmt.Errorf("%s: run `switchboard pair %s`", why, n.options.Name), pause: untilRestart, unlinked: true}
}

// verdict is the outage that follows when WhatsApp turns the device away.
func (n *Number) verdict(event events.PermanentDisconnect) *outage {
	switch event := event.(type) {
	case *events.LoggedOut:
		if event.Reason != events.ConnectFailureLoggedOut {
			return n.unlinked(fmt.Sprintf("logged out by WhatsApp (code %d), which may have locked or banned the number; once it works on the phone", event.Reason))
		}
		return n.unlinked("logged out, from the phone or by WhatsApp")
	case *events.StreamReplaced: // to reconnect would displace the other in turn, without end
		return &outage{
			problem: errors.New("replaced by another program that has a copy of this linked device: stop that one, then restart the gateway"),
			pause:   untilRestart,
		}
	case *events.TemporaryBan:
		pause := cmp.Or(event.Expire, time.Hour)
		return &outage{
			problem: fmt.Errorf("banned for a while by WhatsApp (%s): wait, and the gateway tries again at %s", event.Code, time.Now().Add(pause).UTC().Format("2006-01-02 15:04 MST")),
			pause:   pause,
		}
	case *events.ClientOutdated:
		return &outage{problem: errOutdated, pause: refusalPause}
	}
	return &outage{
		problem: fmt.Errorf("refused by WhatsApp (%s): look for a notice on the phone; the gateway keeps trying", event.PermanentDisconnectDescription()),
		pause:   refusalPause,
	}
}

var errOutdated = errors.New("outdated: WhatsApp no longer accepts this version, so update Switchboard")
