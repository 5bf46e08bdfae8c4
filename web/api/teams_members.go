package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/configs"
	"switchboard/router"
	"switchboard/teams"
	"switchboard/web/access"
)

const trafficDays = 30

// TeamTraffic is what passed through a team in the last 30 days.
type TeamTraffic struct {
	Turns int64            `json:"turns"`
	Edges []router.Traffic `json:"edges" nullable:"false" doc:"Handoffs and delegations"`
}

type (
	memberList struct {
		Members []teams.Member `json:"members" nullable:"false"`
	}
	addMemberInput struct {
		AtRevision
		Body struct {
			AgentID string `json:"agentId" minLength:"1" maxLength:"100" doc:"An agent's ID, or a team's"`
		}
	}
	reorderInput struct {
		AtRevision
		Body struct {
			Members []string `json:"members" doc:"The present ones, in their new order"`
		}
	}
	removeMemberInput struct {
		AtRevision
		AgentID string `path:"agentId" maxLength:"100"`
	}
)

func (s *Service) memberRoutes(api huma.API) {
	const path = teamPath + "/members"
	serve(api, route{role: access.Operator, method: http.MethodGet, path: path, name: "list-members", summary: "List a team's members in order"},
		func(ctx context.Context, in *ByID) (memberList, error) {
			members, err := s.Catalog.Members(ctx, editorOf(ctx), in.ID)
			return memberList{members}, s.problem(ctx, err)
		})
	serveItem(s, api, route{role: access.Admin, method: http.MethodPost, path: path, name: "add-member", summary: "Add a member at the end"}.creating(),
		func(ctx context.Context, in *addMemberInput) (teams.Item, error) {
			return s.Catalog.AddMember(ctx, editorOf(ctx), in.ID, in.Revision, in.Body.AgentID)
		})
	serveItem(s, api, route{role: access.Admin, method: http.MethodPut, path: path, name: "reorder-members", summary: "Give a team's members another order"},
		func(ctx context.Context, in *reorderInput) (teams.Item, error) {
			return s.Catalog.ReorderMembers(ctx, editorOf(ctx), in.ID, in.Revision, in.Body.Members)
		})
	serveItem(s, api, route{role: access.Admin, method: http.MethodDelete, path: path + "/{agentId}", name: "remove-member", summary: "Remove a member, and its edges"},
		func(ctx context.Context, in *removeMemberInput) (teams.Item, error) {
			return s.Catalog.RemoveMember(ctx, editorOf(ctx), in.ID, in.Revision, in.AgentID)
		})
	serve(api, route{role: access.Operator, method: http.MethodGet, path: teamPath + "/traffic", name: "read-traffic", summary: "Count who passed work to whom in the last 30 days"},
		func(ctx context.Context, in *ByID) (TeamTraffic, error) { return s.TeamTraffic(ctx, in.ID) })
}

// TeamTraffic sums a team's last 30 days.
func (s *Service) TeamTraffic(ctx context.Context, id string) (TeamTraffic, error) {
	if _, err := s.Item(ctx, teams.Ref{Kind: configs.TeamKind, ID: id}); err != nil {
		return TeamTraffic{}, err
	}
	tallies, err := s.Router.Tallies(ctx, time.Now().AddDate(0, 0, 1-trafficDays))
	sum := router.Tally{Edges: []router.Traffic{}}
	for _, tally := range tallies {
		if tally.Team == id && access.From(ctx).Sees(tally.Project) {
			sum.Add(tally)
		}
	}
	return TeamTraffic{sum.Turns, sum.Edges}, s.problem(ctx, err)
}
