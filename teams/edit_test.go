package teams_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/audit"
	"switchboard/configs"
	"switchboard/teams"
)

func TestABadEditNamesItsFieldAndChangesNothing(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.create(team("outer"), `{"members":["shop"]}`)
	running := g.Team("shop")
	for _, c := range []struct {
		ref                 teams.Ref
		patch, field, cause string
	}{
		{theShop, `{"members":["sales","repiars"]}`, "members[1]", `unknown member "repiars"`},
		{theShop, `{"members":["outer"]}`, "members[0]", "makes a cycle"},
		{theShop, `{"members":null}`, "members", "has no members"},
		{theShop, `{"edges":[{"from":"sales","to":"nowhere"}]}`, "edges[0].to", "unknown member"},
		{theShop, `{"edges":[{"from":"sales"}]}`, "edges[0].to", "has no to"},
		{theShop, `{"limits":{"max_hops":101}}`, "limits.max_hops", "out of range"},
		{theShop, `{"limits":[1]}`, "limits", "takes a block of keys"},
		{theShop, `{"stratgy":"swarm"}`, "stratgy", "unknown key"},
		{theShop, `{"project":"acme"}`, "project", "a channel outside this project uses it"},
		{theShop, `[]`, "", "not a JSON object"},
		{theShop, `{"name":`, "", "not a JSON object"},
		{theShop, `{"name":"` + strings.Repeat("a", 300_000) + `"}`, "", "over 256 KiB"},
		{theShop, strings.Repeat(`{"a":`, 5000), "", "over 8 levels"},
		{sales, `{"tools":["shell"]}`, "tools[0]", "unknown tool"},
		{sales, `{"model":"${SWITCHBOARD_MODEL}"}`, "model", "is not a model"},
		{sales, `{"model":"p/unbuildable"}`, "model", "no such model"},
		{sales, `{"purpose":null}`, "", `this would break the team "shop" at members[0]: agent "sales" has no purpose`},
	} {
		_, err := g.Patch(t.Context(), admin, c.ref, 0, []byte(c.patch))
		problem := problemOf(t, err)
		assert.Equal(t, c.field, problem.Field, c.cause)
		assert.Contains(t, problem.Cause, c.cause)
		assert.NotEmpty(t, problem.Fix)
	}
	_, err := g.Create(t.Context(), admin, agent("a/b"), []byte(`{"model":"offline"}`))
	assert.Equal(t, "id", problemOf(t, err).Field)
	assert.Same(t, running, g.Team("shop"))
	assert.EqualValues(t, 1, g.get(theShop).Revision)
}

func TestEditsAreRevisionsThatCanBeComparedAndRestored(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	g := open(t, store, shop)
	g.must(g.Patch(ctx, teams.Actor{Name: "editor"}, sales, 1, []byte(`{"instructions":"second"}`)))
	assert.Equal(t, "second", g.instructions())
	assert.EqualValues(t, 2, g.patch(sales, `{"instructions":"second"}`).Revision, "no change is no revision")

	_, err := g.Patch(ctx, admin, sales, 1, []byte(`{"instructions":"stale"}`))
	assert.EqualValues(t, 2, as[*teams.ConflictError](t, err).Revision)
	differences, err := g.Diff(ctx, admin, sales, 1, 2)
	require.NoError(t, err)
	assert.Equal(t, []teams.Difference{{Field: "instructions", From: []byte(`"first"`), To: []byte(`"second"`)}}, differences)

	g.must(g.Restore(ctx, admin, sales, 2, 1))
	assert.Equal(t, "first", g.instructions())
	revisions, err := g.Revisions(ctx, admin, sales, 0)
	require.NoError(t, err)
	require.Len(t, revisions, 3)
	assert.Equal(t, []string{"admin", "editor", "file"}, []string{revisions[0].Author, revisions[1].Author, revisions[2].Author})
	trail, err := audit.List(ctx, store, audit.Query{Limit: 2})
	require.NoError(t, err)
	assert.Equal(t, "agent.restore", trail.Entries[0].Action)
	assert.Equal(t, "revision 2: instructions", trail.Entries[1].Detail)
}

func TestOnlyWhatIsUnusedIsDeletedAndItCanComeBack(t *testing.T) {
	g, ctx := open(t, newStore(t), shop), t.Context()
	assert.Equal(t, []string{"channel site"}, as[*teams.InUseError](t, g.Delete(ctx, admin, theShop, 0)).Users)
	assert.Equal(t, []string{"team shop"}, as[*teams.InUseError](t, g.Delete(ctx, admin, sales, 0)).Users)
	_, err := g.Copy(ctx, admin, theShop, "sales")
	require.ErrorAs(t, err, new(*teams.ConflictError))

	g.must(g.Copy(ctx, admin, theShop, "twin"))
	require.NoError(t, g.Delete(ctx, admin, team("twin"), 1))
	assert.Nil(t, g.Team("twin"))
	_, err = g.Get(ctx, admin, team("twin"))
	require.ErrorAs(t, err, new(*teams.NotFoundError))
	g.must(g.Restore(ctx, admin, team("twin"), 0, 1))
	assert.Len(t, g.Team("twin").Members, 2)
}

func TestMembersComeAndGoWithTheirEdges(t *testing.T) {
	g, ctx := open(t, newStore(t), shop), t.Context()
	g.create(agent("billing"), `{"model":"offline","purpose":"invoices"}`)
	g.must(g.AddMember(ctx, admin, "shop", 0, "billing"))
	g.patch(theShop, `{"default_agent":"sales","edges":[{"from":"sales","to":"repairs"},{"from":"repairs","to":"billing"}]}`)
	_, err := g.RemoveMember(ctx, admin, "shop", 0, "repairs")
	assert.Equal(t, "edges", problemOf(t, err).Field, "it would open every handoff")

	g.must(g.RemoveMember(ctx, admin, "shop", 0, "sales"))
	item := g.must(g.ReorderMembers(ctx, admin, "shop", 0, []string{"billing", "repairs"}))
	assert.JSONEq(t, `{"members":["billing","repairs"],"edges":[{"from":"repairs","to":"billing"}]}`, string(item.Document))
	members, err := g.Members(ctx, admin, "shop")
	require.NoError(t, err)
	assert.Equal(t, teams.Member{ID: "billing", Name: "billing", Purpose: "invoices", Lead: true}, members[0])
}

func TestListsAreFiltered(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.patch(sales, `{"folder":"front/north"}`)
	g.patch(agent("repairs"), `{"archived":true}`)
	for filter, want := range map[teams.Filter]string{
		{}: "sales shop ", {Archived: true}: "repairs ", {Kind: configs.TeamKind}: "shop ", {Search: "SELL north"}: "sales ", {Folder: "front"}: "sales ", {Folder: "fr"}: "",
	} {
		items, err := g.List(t.Context(), admin, filter)
		require.NoError(t, err)
		var ids strings.Builder
		for _, item := range items {
			ids.WriteString(item.ID + " ")
		}
		assert.Equal(t, want, ids.String(), filter)
	}
}

func TestADraftIsBuiltAndNotKept(t *testing.T) {
	g := open(t, newStore(t), shop)
	draft, err := g.Draft(t.Context(), admin, sales, []byte(`{"instructions":"trial"}`))
	require.NoError(t, err)
	assert.Equal(t, "trial", draft["shop"].Member("sales").Instructions)
	assert.Equal(t, "first", g.instructions())
	assert.EqualValues(t, 1, g.get(sales).Revision)
}

func TestEveryTemplateMakesATeamAndTheExportLoadsAgain(t *testing.T) {
	store := newStore(t)
	g := open(t, store, shop)
	for _, template := range configs.Templates() {
		g.must(g.CreateFromTemplate(t.Context(), teams.Actor{Name: "key", Project: "acme"}, template.Name, "my-"+template.Name, "p/m"))
	}
	exported, err := teams.ExportFile(t.Context(), store, load(t, shop))
	require.NoError(t, err)

	again := open(t, newStore(t), string(exported))
	items, err := g.List(t.Context(), admin, teams.Filter{})
	require.NoError(t, err)
	require.Greater(t, len(items), 50)
	for _, item := range items {
		assert.JSONEq(t, string(item.Document), string(again.get(teams.Ref{ID: item.ID}).Document))
	}
}

func TestVariablesExpandOnlyWhereTheFileHasThemAndNeverShow(t *testing.T) {
	store := newStore(t)
	g := open(t, store, strings.Replace(shop, "instructions: first", `instructions: "code ${KEY}", name: "${KEY}"`, 1))
	item := g.patch(sales, `{"instructions":"code ${KEY}","role":"code ${KEY}"}`)
	assert.Equal(t, "code hushhush", g.instructions())
	assert.Equal(t, "code ${KEY}", g.Team("sales").Lead().Role)

	exported, err := g.Export(t.Context(), admin)
	require.NoError(t, err)
	stored, err := g.Revisions(t.Context(), admin, sales, 0)
	require.NoError(t, err)
	shown, err := json.Marshal([]any{item, stored, string(exported)})
	require.NoError(t, err)
	assert.NotContains(t, string(shown), "hush")
	reloaded := load(t, string(exported)).Agents["sales"]
	assert.Equal(t, []string{"code hushhush", "code ${KEY}"}, []string{reloaded.Instructions, reloaded.Role})
}

func BenchmarkAnEditAmongAThousand(b *testing.B) {
	var members, groups strings.Builder
	for i := range 500 {
		fmt.Fprintf(&members, "  a%d: {model: offline, purpose: topic %[1]d}\n", i)
		fmt.Fprintf(&groups, "  t%d: {members: [a%[1]d, sales, repairs]}\n", i)
	}
	g := open(b, newStore(b), strings.NewReplacer("agents:\n", "agents:\n"+members.String(), "teams:\n", "teams:\n"+groups.String()).Replace(shop))
	for i := 0; b.Loop(); i++ {
		g.patch(agent("a0"), fmt.Sprintf(`{"instructions":"%d"}`, i))
	}
}
