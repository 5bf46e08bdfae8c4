package api_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/documents"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const (
	catalogFile = "/api/v1/knowledge/catalog/file?name="
	oldPrices   = "model,price\nHeron,900\nOtter,1200\n"
)

func startWithKnowledge(t *testing.T) (_ manager, root string) {
	root = webtest.Folder(t, map[string]string{
		"catalog/prices.csv": oldPrices, "catalog/scan.docx": "not a document", "catalog/.env": "hidden", "private.txt": "outside",
		"north/a/docs/hours.md": "Open at nine.", "north/b/docs/hours.md": "Open at ten.", "alone.md": "By itself.",
	})
	require.NoError(t, os.Symlink(filepath.Join(root, "private.txt"), filepath.Join(root, "catalog", "link.txt")))
	return startManaging(t, webtest.Options{Config: webtest.Shop + strings.ReplaceAll(`knowledge:
  catalog: {paths: [ROOT/catalog]}
  north: {paths: [ROOT/north/a/docs, ROOT/north/b/docs], project: north}
  single: {paths: [ROOT/alone.md], project: south}
`, "ROOT", root)}), root
}

func (m manager) knowledgeSets() []api.KnowledgeSet {
	return answerOf[map[string][]api.KnowledgeSet](m, "GET", "/api/v1/knowledge", "")["sets"]
}

func (m manager) findKnowledge(question string) string {
	found := m.Call(m.token, "GET", "/api/v1/knowledge/catalog/search?q="+url.QueryEscape(question), "")
	require.Equal(m.t, 200, found.Status, found.Body)
	return found.Body
}

func TestAKnowledgeFileIsReplacedDownloadedAndDeleted(t *testing.T) {
	m, root := startWithKnowledge(t)
	operator := m.as(access.Operator, "")
	files := operator.knowledgeSets()[0].Files
	require.Len(t, files, 3)
	assert.Equal(t, 2, files[1].Rows)
	assert.NotEmpty(t, files[2].Problem)
	assert.NotContains(t, m.Call(m.token, "GET", "/api/v1/knowledge", "").Body, root)
	assert.Contains(t, operator.findKnowledge("how much is the Heron?"), "900")

	const newPrices = "model,price\nHeron,950\n"
	assert.Equal(t, 1, answerOf[api.KnowledgeFile](m, "PUT", catalogFile+"prices.csv", newPrices).Rows)
	assert.Contains(t, operator.findKnowledge("how much is the Heron?"), "950")
	got := m.Call(m.token, "GET", catalogFile+"prices.csv", "")
	assert.Equal(t, newPrices, got.Body)
	assert.Equal(t, "attachment; filename=prices.csv", got.Header.Get("Content-Disposition"))

	answerOf[api.KnowledgeFile](m, "PUT", catalogFile+"care/chains.md", "# Chains\nOil them monthly.")
	assert.FileExists(t, filepath.Join(root, "catalog", "care", "chains.md"))
	assert.Equal(t, 204, m.Call(m.token, "DELETE", catalogFile+"prices.csv", "").Status)
	assert.JSONEq(t, `{"passages":[]}`, operator.findKnowledge("Heron"))
	m.refused("DELETE", catalogFile+"prices.csv", "", 404, "no such file")

	var trail []string
	for _, entry := range answerOf[api.AuditPage](m, "GET", "/api/v1/audit?limit=4", "").Entries {
		trail = append(trail, entry.Action+" "+entry.Detail)
	}
	assert.Equal(t, []string{
		"knowledge.delete catalog/prices.csv", "knowledge.upload catalog/care/chains.md", "knowledge.download catalog/prices.csv", "knowledge.replace catalog/prices.csv",
	}, trail)
}

func TestABadKnowledgeFileIsRefusedAndNothingIsLost(t *testing.T) {
	m, root := startWithKnowledge(t)
	m.refused("PUT", catalogFile+"prices.csv", strings.Repeat("a", documents.MaxBytes+1), 413, "too large")
	m.refused("PUT", catalogFile+"prices.csv", "", 400, "body")
	m.refused("PUT", catalogFile+"prices.csv", " \n", 422, "no rows")
	m.refused("PUT", catalogFile+"prices.xlsx", "not a workbook", 422, "refused")
	m.refused("PUT", catalogFile+"photo.jpg", "text", 422, "only Markdown")
	m.refused("PUT", "/api/v1/knowledge/single/file?name=alone.md", "text", 409, "no folder")
	m.refused("PUT", catalogFile+"private.txt&folder="+url.QueryEscape(root), "text", 422, "query.folder")
	for _, name := range []string{"../private.txt", filepath.Join(root, "private.txt"), ".env"} {
		m.refused("PUT", catalogFile+url.QueryEscape(name), "text", 422, "its name")
		m.refused("DELETE", catalogFile+url.QueryEscape(name), "", 422, "its name")
		m.refused("GET", catalogFile+url.QueryEscape(name), "", 404, "no such file")
	}
	m.refused("GET", catalogFile+"link.txt", "", 422, "inside the folder")

	assert.Equal(t, oldPrices, m.Call(m.token, "GET", catalogFile+"prices.csv", "").Body)
	assert.Len(t, m.knowledgeSets()[0].Files, 3)
}

func TestKnowledgeIsChangedOnlyByItsProjectsAdmins(t *testing.T) {
	m, _ := startWithKnowledge(t)
	north, operator := m.as(access.Admin, "north"), m.as(access.Operator, "")
	sets := north.knowledgeSets()
	require.Len(t, sets, 2)
	assert.Equal(t, []string{"a/docs", "b/docs"}, sets[1].Folders)
	assert.Contains(t, north.findKnowledge("Heron"), "900")
	north.refused("GET", "/api/v1/knowledge/single/search?q=itself", "", 404, "no such knowledge set")

	const hours = "/api/v1/knowledge/north/file?name=hours.md"
	north.refused("PUT", hours, "Open at six.", 422, "a/docs, b/docs")
	assert.Equal(t, "b/docs", answerOf[api.KnowledgeFile](north, "PUT", hours+"&folder=b/docs", "Open at six.").Folder)
	assert.Equal(t, "Open at nine.", m.Call(north.token, "GET", hours+"&folder=a/docs", "").Body)
	assert.Equal(t, "knowledge.replace", answerOf[api.AuditPage](north, "GET", "/api/v1/audit", "").Entries[1].Action)

	south := m.as(access.Admin, "south")
	for _, method := range []string{"PUT", "DELETE", "GET"} {
		south.refused(method, hours+"&folder=a/docs", "text", 404, "no such knowledge set")
		operator.refused(method, catalogFile+"prices.csv", "text", 403, "admin")
	}
	north.refused("PUT", catalogFile+"prices.csv", "text", 403, "every project's")
	north.refused("DELETE", catalogFile+"prices.csv", "", 403, "every project's")
}
