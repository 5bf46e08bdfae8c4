package configs

import (
	_ "embed" // for timezones.txt
	"time"
	_ "time/tzdata" // so that time zones work on a host that has none
)

// timezones lists the names to suggest for a misspelt one, since package time cannot list its own.
//
//go:generate sh -c "unzip -Z1 $GOROOT/lib/time/zoneinfo.zip | LC_ALL=C sort > timezones.txt"
//go:embed timezones.txt
var timezones string

// isTimezone refuses Local, which would make the date depend on the gateway that answers.
func isTimezone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}
