package console

import (
	"net/http"

	"switchboard/web/access"
)

// pages is every page. A section leads to its first page, and those of its pages with no {wildcard} are its tabs.
func pages() []page {
	return []page{
		// Path, least role, title, section, topic, template, view.
		{"", everyone, "Sessions", inSessions, "sessions", "sessions", view(console.sessionList)},
		{"/sessions/{id}", everyone, "Session", inSessions, "session", "session", view(console.session)},
		{"/runs", everyone, "Runs", inRuns, "runs", "runs", view(console.runList)},
		{"/runs/{id}", everyone, "Run", inRuns, "runs", "run", view(console.runPage)},
		{"/teams", everyone, "Teams", inTeams, "library", "library", view(console.library)},
		{"/agents", everyone, "Agents", inTeams, "library", "library", view(console.library)},
		{"/templates", everyone, "Templates", inTeams, "library", "templates", view(console.teamTemplates)},
		{"/teams/{id}", everyone, "Team", inTeams, "team", "team", view(console.itemEditor)},
		{"/teams/{id}/try", everyone, "Team", inTeams, "team", "try", view(console.itemChat)},
		{"/teams/{id}/health", everyone, "Team", inTeams, "team", "health", view(console.itemHealth)},
		{"/teams/{id}/history", everyone, "Team", inTeams, "team", "history", view(console.itemHistory)},
		{"/agents/{id}", everyone, "Agent", inTeams, "team", "agent", view(console.itemEditor)},
		{"/agents/{id}/try", everyone, "Agent", inTeams, "team", "try", view(console.itemChat)},
		{"/agents/{id}/health", everyone, "Agent", inTeams, "team", "health", view(console.itemHealth)},
		{"/agents/{id}/history", everyone, "Agent", inTeams, "team", "history", view(console.itemHistory)},
		{"/overview", everyone, "Activity", inOverview, "overview", "overview", view(console.overview)},
		{"/channels", everyone, "Channels", inOverview, "channels", "channels", view(console.channelList)},
		{"/knowledge", access.Admin, "Knowledge", inSettings, "knowledge", "knowledge", view(console.knowledge)},
		{"/keys", access.Admin, "Keys", inSettings, "settings", "keys", view(console.keyList)},
		{"/audit", access.Admin, "Audit", inSettings, "settings", "audit", view(console.auditTrail)},
		{"/reload", access.Admin, "Reload", inSettings, "settings", "configuration", view(console.configuration)},
		{"/tests", everyone, "Tests", inTests, "tests", "tests", view(console.caseList)},
		{"/tests/{id}", everyone, "Test", inTests, "tests", "case", view(console.casePage)},
		{"/sessions/{id}/test", access.Admin, "Save as a test case", inTests, "tests", "capture", view(console.capturePage)},
	}
}

// everyone is the least role that the console lets in.
const everyone = access.Operator

type page struct {
	path     string // a pattern, after Path
	role     access.Role
	title    string // a view with a method PageTitle() string overrides it
	section  section
	topic    string // names its files in templates/ and static/
	template string
	view     viewFunc
}

type viewFunc func(console, *http.Request) (any, error)

// view lets views of any type share the table.
func view[View any](read func(console, *http.Request) (View, error)) viewFunc {
	return func(c console, r *http.Request) (any, error) { return read(c, r) }
}

// section is a part of the navigation. icons.svg has a symbol for each.
type section string

const (
	inSessions section = "Sessions"
	inRuns     section = "Runs"
	inTeams    section = "Teams"
	inTests    section = "Tests"
	inOverview section = "Overview"
	inSettings section = "Settings"
)

var sections = []section{inSessions, inRuns, inTeams, inTests, inOverview, inSettings}
