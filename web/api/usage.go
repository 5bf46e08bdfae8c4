package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/teams"
	"switchboard/web/access"
)

// UsageQuery selects the days that end today.
type UsageQuery struct {
	Days int    `query:"days" default:"30" minimum:"1" maximum:"90"`
	Team string `query:"team" maxLength:"100" doc:"The ID of a team, or of an agent that works alone; empty for all"`
}

// Usage is what the teams did. A day is one of the team's own time zone.
type Usage struct {
	From  string      `json:"from" format:"date"`
	To    string      `json:"to" format:"date" doc:"Today, for the team that is furthest east"`
	Total UsageCounts `json:"total"`
	Rows  []UsageRow  `json:"rows" nullable:"false" doc:"By day and then team; a day with no work has no row"`
}

// UsageRow is one team's day.
type UsageRow struct {
	Day  string `json:"day" format:"date"`
	Team string `json:"team"`
	Name string `json:"name" doc:"The team's, or its ID if it has been deleted"`
	UsageCounts
}

// UsageCounts are sums, so that rows can be added.
type UsageCounts struct {
	Turns        int64   `json:"turns"`
	Handoffs     int64   `json:"handoffs"`
	Failed       int64   `json:"failed" doc:"Turns that failed"`
	Limited      int64   `json:"limited" doc:"Turns that a limit stopped"`
	Undelivered  int64   `json:"undelivered" doc:"Replies that could not be sent"`
	WaitSeconds  float64 `json:"wait_seconds" doc:"From message to stored answer, of all turns together"`
	InputTokens  int64   `json:"input_tokens"`
	CachedTokens int64   `json:"cached_tokens" doc:"The share of the input that the provider had cached"`
	OutputTokens int64   `json:"output_tokens"`
	Cost         float64 `json:"cost" doc:"In the currency of the providers' prices"`
	Guesses      int64   `json:"guesses" doc:"Model calls that were started ahead of a handoff"`
	Hits         int64   `json:"hits" doc:"The guesses that were used"`
	SavedSeconds float64 `json:"saved_seconds" doc:"The waiting that they spared"`
}

// Add adds another's counts to these.
func (c *UsageCounts) Add(o UsageCounts) {
	c.Turns, c.Handoffs, c.WaitSeconds = c.Turns+o.Turns, c.Handoffs+o.Handoffs, c.WaitSeconds+o.WaitSeconds
	c.Failed, c.Limited, c.Undelivered = c.Failed+o.Failed, c.Limited+o.Limited, c.Undelivered+o.Undelivered
	c.InputTokens, c.CachedTokens, c.OutputTokens = c.InputTokens+o.InputTokens, c.CachedTokens+o.CachedTokens, c.OutputTokens+o.OutputTokens
	c.Cost, c.Guesses, c.Hits, c.SavedSeconds = c.Cost+o.Cost, c.Guesses+o.Guesses, c.Hits+o.Hits, c.SavedSeconds+o.SavedSeconds
}

func usageCountsOf(t router.Tally) UsageCounts {
	return UsageCounts{
		Turns: t.Turns, Handoffs: t.Handoffs, Failed: t.Failed, Limited: t.Limited, Undelivered: t.Undelivered, WaitSeconds: t.Wait.Seconds(),
		InputTokens: t.Usage.Input, CachedTokens: t.Usage.Cached, OutputTokens: t.Usage.Output, Cost: t.Usage.Cost,
		Guesses: t.Guesses, Hits: t.Hits, SavedSeconds: t.Saved.Seconds(),
	}
}

func (s *Service) usageRoutes(api huma.API) {
	const path = "/api/v1/usage"
	serve(api, route{role: access.Operator, method: http.MethodGet, path: path, name: "read-usage", summary: "Count each team's work by day"},
		func(ctx context.Context, in *UsageQuery) (Usage, error) { return s.Usage(ctx, *in) })
	huma.Register(api, route{
		role: access.Operator, method: http.MethodGet, path: path + ".csv", name: "export-usage", summary: "Download each team's work by day, for a spreadsheet",
	}.operation(), s.usageCSV)
}

// Usage reads what teams did while they were in the caller's project.
func (s *Service) Usage(ctx context.Context, q UsageQuery) (Usage, error) {
	names, err := s.teamNames(ctx)
	if err != nil {
		return Usage{}, err
	}
	today := s.latestDay(ctx, q.Team)
	first := today.AddDate(0, 0, 1-q.Days)
	tallies, err := s.Router.Tallies(ctx, first)
	if err != nil {
		return Usage{}, s.problem(ctx, err)
	}
	usage := Usage{From: first.Format(time.DateOnly), To: today.Format(time.DateOnly), Rows: []UsageRow{}}
	for _, t := range tallies {
		if !access.From(ctx).Sees(t.Project) || q.Team != "" && q.Team != t.Team || t.Day > usage.To {
			continue
		}
		if last := len(usage.Rows) - 1; last < 0 || usage.Rows[last].Day != t.Day || usage.Rows[last].Team != t.Team {
			usage.Rows = append(usage.Rows, UsageRow{Day: t.Day, Team: t.Team, Name: cmp.Or(names[t.Team], t.Team)})
		}
		usage.Rows[len(usage.Rows)-1].Add(usageCountsOf(t))
		usage.Total.Add(usageCountsOf(t))
	}
	if _, known := names[q.Team]; q.Team != "" && !known && len(usage.Rows) == 0 {
		return Usage{}, s.problem(ctx, &teams.NotFoundError{What: "agent or team", ID: q.Team})
	}
	return usage, nil
}

// teamNames has the names of the caller's agents and teams by ID, the archived ones included.
func (s *Service) teamNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	for _, archived := range []bool{false, true} {
		items, err := s.Library(ctx, "", LibraryQuery{Archived: archived})
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			names[item.ID] = item.Name
		}
	}
	return names, nil
}

// latestDay is the latest date that it now is for a team, or for any of the caller's if team is empty.
func (s *Service) latestDay(ctx context.Context, team string) time.Time {
	now := time.Now()
	var days []string
	for id, running := range s.Catalog.Teams(editorOf(ctx)) {
		if team == "" || team == id {
			days = append(days, running.Day(now))
		}
	}
	if len(days) == 0 {
		return now.UTC()
	}
	day, _ := time.Parse(time.DateOnly, slices.Max(days)) // Day wrote it
	return day
}
