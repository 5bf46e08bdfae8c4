package api_test

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const usagePath = "/api/v1/usage"

func TestUsageCountsTurnsOfEveryGateway(t *testing.T) {
	m := startManaging(t, webtest.Options{}).as(access.Operator, "")
	assert.Empty(t, answerOf[api.Usage](m, "GET", usagePath, "").Rows)

	m.say("1", "a repair, please")
	m.Worked("shop", 0, router.Tally{Turns: 4, Failed: 1})
	m.Worked("shop", 29, router.Tally{Turns: 10})
	m.Worked("shop", 30, router.Tally{Turns: 100})
	m.Worked("shop", 90, router.Tally{Turns: 1000})
	var usage api.Usage
	require.Eventually(t, func() bool {
		usage = answerOf[api.Usage](m, "GET", usagePath, "")
		return usage.Total.Turns == 15
	}, time.Minute, 5*time.Millisecond)
	require.Len(t, usage.Rows, 2)
	assert.Equal(t, usage.From, usage.Rows[0].Day)
	today := usage.Rows[1]
	assert.Equal(t, []string{usage.To, "shop", "Shop"}, []string{today.Day, today.Team, today.Name})
	assert.Equal(t, []int64{5, 1, 1}, []int64{today.Turns, today.Handoffs, today.Failed})
	assert.Positive(t, today.WaitSeconds)

	assert.EqualValues(t, 115, answerOf[api.Usage](m, "GET", usagePath+"?days=90&team=shop", "").Total.Turns)
	m.refused("GET", usagePath+"?days=91", "", 422, "query.days")
	m.refused("GET", usagePath+".csv?team=nobody", "", 404, "nobody")
}

func TestUsageEndsOnTheTeamsOwnToday(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	for _, zone := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} { // at any hour, one of them is not on UTC's date
		m.item("PATCH", shopPath, `{"timezone":"`+zone+`"}`)
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		assert.Equal(t, time.Now().In(location).Format(time.DateOnly), answerOf[api.Usage](m, "GET", usagePath+"?team=shop", "").To)
	}
}

func TestAProjectSeesOnlyItsOwnUsage(t *testing.T) {
	m := startManaging(t, webtest.Options{Config: webtest.Shop + "  north: {members: [sales], project: north}\n"})
	m.Worked("north", 1, router.Tally{Project: "north", Turns: 1})
	m.Worked("shop", 1, router.Tally{Turns: 10})
	m.Worked("deleted", 1, router.Tally{Turns: 100})
	m.Worked("north", 1, router.Tally{Project: "south", Turns: 1000}) // the ID was once another project's
	all := answerOf[api.Usage](m, "GET", usagePath, "")
	assert.EqualValues(t, 1111, all.Total.Turns)
	assert.Len(t, all.Rows, 3)
	assert.EqualValues(t, 100, answerOf[api.Usage](m, "GET", usagePath+"?team=deleted", "").Total.Turns)

	north := m.as(access.Operator, "north")
	assert.EqualValues(t, 1, answerOf[api.Usage](north, "GET", usagePath, "").Total.Turns)
	assert.EqualValues(t, 1, answerOf[api.TeamTraffic](north, "GET", "/api/v1/teams/north/traffic", "").Turns)
	assert.Equal(t, 2, strings.Count(m.Call(north.token, "GET", usagePath+".csv", "").Body, "\n"))
	north.refused("GET", usagePath+"?team=shop", "", 404, "shop")
	north.refused("GET", usagePath+".csv?team=deleted", "", 404, "deleted")
}

func TestTheUsageSheetKeepsNamesAsText(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	m.Worked("shop", 0, router.Tally{Turns: 2, Wait: 1500 * time.Millisecond, Usage: conversation.Usage{Input: 70, Output: 8, Cost: 0.00004}})
	for name, cell := range map[string]string{
		`Café "Ñu", S.L.`: `Café "Ñu", S.L.`, "e-bikes": "e-bikes", "=1+1": "'=1+1", "+34 sales": "'+34 sales", "-x": "'-x", "@SUM(A1)": "'@SUM(A1)",
		"a;=1+1": "a;'=1+1", `a, "=1`: `a,' "=1`, "007": "'007", "3/4": "'3/4",
	} {
		m.item("PATCH", shopPath, `{"name":`+strconv.Quote(name)+`}`)
		sheet := m.Call(m.token, "GET", usagePath+".csv", "")
		text, marked := strings.CutPrefix(sheet.Body, "\ufeff")
		assert.True(t, marked)
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, cell, records[1][2])
	}

	m.item("PATCH", shopPath, `{"name":"Shop"}`)
	sheet := m.Call(m.token, "GET", usagePath+".csv?team=shop&decimal=comma", "")
	assert.Equal(t, "text/csv; charset=utf-8", sheet.Header.Get("Content-Type"))
	assert.Contains(t, sheet.Header.Get("Content-Disposition"), "attachment; filename=usage-shop-")
	assert.Contains(t, sheet.Body, ";shop;Shop;2;0;0;0;0;1,50;70;0;8;0,000040;0;0;0,00\r\n")
}
