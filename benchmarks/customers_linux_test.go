package benchmarks

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"switchboard/channels/whatsappcloud/whatsappcloudtest"
)

// channel is one customer, who asks a question so many times, and waits for each answer.
type channel func(g *gateway, chat int, question string, turns int)

func viaTelegram(g *gateway, chat int, question string, turns int) {
	for range turns {
		g.telegram.Say(int64(chat), question)
		require.Contains(g.b, g.telegram.Next(g.b, int64(chat)).Text, ending)
	}
}

// viaCloud follows each reply with these statuses, each in a post of its own.
func viaCloud(statuses ...string) channel {
	return func(g *gateway, chat int, question string, turns int) {
		customer := whatsappcloudtest.Customer{UserID: fmt.Sprint("US.", chat), Phone: strconv.Itoa(chat), Name: "Ana Ruiz"}
		for range turns {
			g.meta.Say(g.b, customer, question)
			reply := g.meta.Next(g.b, customer)
			require.Contains(g.b, reply.Text, ending)
			for _, status := range statuses {
				g.meta.Notify(g.b, whatsappcloudtest.Status(reply, status))
			}
		}
	}
}

// viaWeb keeps an event stream open, as the page does. Each visitor comes through a proxy, from a network of their own.
func viaWeb(g *gateway, chat int, question string, turns int) {
	visitor := http.Header{
		"Authorization":   {fmt.Sprintf("Bearer %064d", chat)},
		"X-Forwarded-For": {fmt.Sprintf("2001:db8:%x:%x::1", uint16(chat>>16), uint16(chat))},
	}
	stream := g.open(http.MethodGet, "/c/front/events", visitor, "")
	defer func() { _ = stream.Close() }()
	events := bufio.NewScanner(stream)
	for turn := range turns {
		g.post("/c/front/messages", visitor, fmt.Sprintf(`{"id":"%d","text":%q}`, turn, question))
		for replied := false; !replied; replied = strings.Contains(events.Text(), `"by":"bot"`) {
			require.True(g.b, events.Scan(), "the stream ended: %v", events.Err())
		}
		require.Contains(g.b, events.Text(), ending)
	}
}

var admin = http.Header{"Authorization": {"Bearer " + adminToken}}

func viaRuns(g *gateway, chat int, question string, turns int) {
	for range turns {
		require.Contains(g.b, g.post("/api/agents/shop/runs", admin, fmt.Sprintf(`{"message":%q,"sessionId":"%d"}`, question, chat)), ending)
	}
}

// viaOpenAI sends the whole conversation each time, as that protocol's clients do.
func viaOpenAI(answer string) channel {
	return func(g *gateway, _ int, question string, turns int) {
		asked, answered := fmt.Sprintf(`{"role":"user","content":%q}`, question), fmt.Sprintf(`{"role":"assistant","content":%q}`, answer)
		for turn := range turns {
			messages := strings.Repeat(asked+","+answered+",", turn) + asked
			require.Contains(g.b, g.post("/v1/chat/completions", admin, `{"model":"shop","messages":[`+messages+`]}`), ending)
		}
	}
}

func (g *gateway) post(path string, header http.Header, body string) (answer string) {
	response := g.open(http.MethodPost, path, header, body)
	defer func() { _ = response.Close() }()
	read, err := io.ReadAll(response)
	require.NoError(g.b, err)
	return string(read)
}

// open makes a request that must succeed.
func (g *gateway) open(method, path string, header http.Header, body string) io.ReadCloser {
	request, err := http.NewRequestWithContext(g.b.Context(), method, g.url+path, strings.NewReader(body))
	require.NoError(g.b, err)
	request.Header = header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := g.client.Do(request)
	require.NoError(g.b, err)
	require.Equal(g.b, 2, response.StatusCode/100, "%s: %s", path, response.Status)
	return response.Body
}
