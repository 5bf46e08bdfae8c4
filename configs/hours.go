package configs

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Hours is when staff are in, by days such as "mon-fri". Where two keys name a day, the one with fewer days counts.
type Hours map[string]Shifts

// Shifts are the times of one day, such as "9-13, 16:00-20:30" or "closed". One that ends before it starts runs overnight.
type Shifts []string

// shift is in minutes from its day's midnight.
type shift struct{ from, to int }

const dayMinutes = 24 * 60

// Opens returns the function that gives the next moment at which staff are in, which is now if they are.
// It is nil if there are no hours.
func (h Hours) Opens(zone *time.Location) func(now time.Time) time.Time {
	if len(h) == 0 {
		return nil
	}
	week, _ := h.week()
	return func(now time.Time) (next time.Time) {
		year, month, today := now.In(zone).Date()
		for day := today - 1; day <= today+7; day++ { // yesterday's night may not be over
			at := func(minutes int) time.Time { return time.Date(year, month, day, 0, minutes, 0, 0, zone) }
			for _, s := range week[at(dayMinutes/2).Weekday()] {
				switch from := at(s.from); {
				case !now.Before(at(s.to)):
				case !now.Before(from):
					return now
				case next.IsZero() || from.Before(next):
					next = from
				}
			}
		}
		return next
	}
}

type hoursFault struct{ days, what, fix string }

func (h Hours) week() (week [7][]shift, faults []hoursFault) {
	var width [7]int // of the key that set each day
	keys := slices.Sorted(maps.Keys(h))
	for _, key := range keys {
		days, ok := parseDays(key)
		if !ok {
			faults = append(faults, hoursFault{key, quote(key) + " names no days", "write days such as mon, mon-fri, weekends or daily"})
		}
		shifts, ok := parseShifts(strings.Join(h[key], ","))
		if !ok {
			faults = append(faults, hoursFault{key, "these hours are unclear", "write 09:00-17:00, 9am-5pm or 22:00-02:00, with commas between several, or closed"})
		}
		for _, day := range days {
			switch {
			case width[day] == len(days):
				faults = append(faults, hoursFault{key, day.String() + " has hours twice", "give all of a day's times under one key"})
			case width[day] == 0 || len(days) < width[day]:
				week[day], width[day] = shifts, len(days)
			}
		}
	}
	if len(keys) > 0 && len(faults) == 0 && len(slices.Concat(week[:]...)) == 0 {
		faults = append(faults, hoursFault{keys[0], "staff are never in", "give the times of at least one day, or remove hours"})
	}
	return week, faults
}

var (
	dayGroups = strings.NewReplacer("weekdays", "mon-fri", "weekends", "sat-sun", "weekend", "sat-sun", "daily", "mon-sun", "every day", "mon-sun")
	marks     = strings.NewReplacer("–", "-", "—", "-", " to ", "-", " and ", ",", ";", ",", " ", "")
	clockTime = regexp.MustCompile(`^(\d{1,2})(?:[:.h]([0-5]\d))?h?(am|pm)?$`)
)

func parseDays(text string) (days []time.Weekday, ok bool) {
	for part := range strings.SplitSeq(marks.Replace(dayGroups.Replace(strings.ToLower(text))), ",") {
		first, last, _ := strings.Cut(part, "-")
		from, to := weekday(first), weekday(cmp.Or(last, first))
		if from < 0 || to < 0 {
			return nil, false
		}
		for i := range (to-from+7)%7 + 1 {
			days = append(days, (from+i)%7)
		}
	}
	return days, true
}

func weekday(name string) time.Weekday {
	for day := range time.Weekday(7) {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day
		}
	}
	return -1
}

func parseShifts(text string) (shifts []shift, ok bool) {
	switch text = marks.Replace(strings.ToLower(text)); text {
	case "closed":
		return nil, true
	case "24h", "allday":
		return []shift{{0, dayMinutes}}, true
	}
	for part := range strings.SplitSeq(strings.NewReplacer("noon", "12pm", "midnight", "12am").Replace(text), ",") {
		start, end, _ := strings.Cut(part, "-")
		from, fromClear := parseClock(start)
		to, toClear := parseClock(end)
		const noon = dayMinutes / 2
		switch {
		case from < 0 || to < 0 || from == dayMinutes || from == to:
			return nil, false
		case to < from && from < noon+60 && !toClear: // 9-5 is no night shift
			return nil, false
		case to < from:
			to += dayMinutes
		case !fromClear && strings.HasSuffix(end, "pm") && from+noon < to: // 2-5pm
			from += noon
		}
		shifts = append(shifts, shift{from, to})
	}
	return shifts, true
}

// parseClock gives the minutes since midnight, or -1, and whether the text leaves no doubt about the half of the day.
func parseClock(text string) (minutes int, certain bool) {
	parts := clockTime.FindStringSubmatch(text)
	if parts == nil {
		return -1, false
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ := strconv.Atoi(parts[2])
	half := parts[3]
	if half != "" && hour > 12 || hour*60+minute > dayMinutes {
		return -1, false
	}
	switch half {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	return hour*60 + minute, half != "" || hour > 12 || text[0] == '0'
}
