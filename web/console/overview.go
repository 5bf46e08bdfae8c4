package console

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"switchboard/configs"
	"switchboard/web/access"
	"switchboard/web/api"
)

const overviewDays = 30

type overviewView struct {
	api.Usage
	Team  string
	Teams map[string]string // names by ID
	Days  []usageDay        // each of them, with or without work
	Down  []api.Channel
}

type usageDay struct {
	Date time.Time
	api.UsageCounts
}

func (c console) overview(r *http.Request) (v overviewView, err error) {
	ctx := r.Context()
	v.Team = r.URL.Query().Get("team")
	if v.Usage, err = c.Usage(ctx, api.UsageQuery{Days: overviewDays, Team: v.Team}); err != nil {
		return v, err
	}
	listed, err := c.Library(ctx, configs.TeamKind, api.LibraryQuery{})
	if err != nil {
		return v, err
	}
	v.Teams = map[string]string{v.Team: v.Team}
	v.Teams[""] = "All teams"
	for _, team := range listed {
		v.Teams[team.ID] = team.Name
	}
	first, err := time.Parse(time.DateOnly, v.From)
	byDay := map[string]*api.UsageCounts{}
	v.Days = make([]usageDay, overviewDays)
	for i := range v.Days {
		v.Days[i].Date = first.AddDate(0, 0, i)
		byDay[v.Days[i].Date.Format(time.DateOnly)] = &v.Days[i].UsageCounts
	}
	for _, row := range v.Rows {
		byDay[row.Day].Add(row.UsageCounts)
		v.Teams[row.Team] = row.Name // perhaps a lone agent, or a team that is gone
	}
	v.Down = slices.DeleteFunc(c.Channels(ctx), func(channel api.Channel) bool { return channel.Problem == "" })
	return v, err
}

// Charts has a chart for each measure. Spend is known only where a provider has prices.
func (v overviewView) Charts() []chart {
	t := v.Total
	spend := "In the currency of your models’ prices"
	if t.Cost == 0 {
		spend = "Give your provider prices to see this"
	}
	measures := []measure{
		{"Turns", "Times the agents set to work", wholeFigure, 10, func(c api.UsageCounts) float64 { return float64(c.Turns) }},
		{"Handoffs", "From one agent to another", wholeFigure, 10, func(c api.UsageCounts) float64 { return float64(c.Handoffs) }},
		{"Average wait", "From message to answer", secondsFigure, 5, func(c api.UsageCounts) float64 { return c.WaitSeconds / float64(max(c.Turns, 1)) }},
		{
			"Errors", fmt.Sprintf("%s failed, %s reached a limit, %s undelivered", wholeFigure(float64(t.Failed)), wholeFigure(float64(t.Limited)), wholeFigure(float64(t.Undelivered))),
			wholeFigure, 10, func(c api.UsageCounts) float64 { return float64(c.Failed + c.Limited + c.Undelivered) },
		},
		{"Tokens", "Read and written by models", wholeFigure, 10, func(c api.UsageCounts) float64 { return float64(c.InputTokens + c.OutputTokens) }},
		{"Spend", spend, moneyFigure, 0, func(c api.UsageCounts) float64 { return c.Cost }},
	}
	charts := make([]chart, len(measures))
	for i, m := range measures {
		charts[i] = m.draw(v.Days, t)
	}
	return charts
}

func (v overviewView) HitRate() string {
	return fmt.Sprintf("%.0f%%", 100*float64(v.Total.Hits)/float64(v.Total.Guesses))
}

func (v overviewView) Saved() string { return secondsFigure(v.Total.SavedSeconds) }

func (v overviewView) SavedEach() string {
	return secondsFigure(v.Total.SavedSeconds / float64(max(v.Total.Hits, 1)))
}

type channelsView struct {
	Channels []api.Channel
	MayPair  bool
}

func (c console) channelList(r *http.Request) (channelsView, error) {
	return channelsView{c.Channels(r.Context()), access.From(r.Context()).May(access.Admin)}, nil
}

// Embed is the line that puts a web chat in a site.
func (channelsView) Embed(chat string) string {
	return `<script src="` + chat + `/embed.js" async></script>`
}
