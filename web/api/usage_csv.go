package api

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

type usageCSVInput struct {
	UsageQuery
	Decimal string `query:"decimal" enum:"point,comma" default:"point" doc:"With comma, semicolons part the fields, as Excel expects where numbers are written 1,5"`
}

func (s *Service) usageCSV(ctx context.Context, in *usageCSVInput) (*download, error) {
	usage, err := s.Usage(ctx, in.UsageQuery)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBufferString("\ufeff") // without it, Excel does not take the file for UTF-8
	sheet, point := csv.NewWriter(text), "."
	if sheet.UseCRLF = true; in.Decimal == "comma" {
		sheet.Comma, point = ';', ","
	}
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	decimal := func(n float64, places int) string {
		return strings.Replace(strconv.FormatFloat(n, 'f', places, 64), ".", point, 1)
	}
	records := [][]string{{
		"day", "team", "name", "turns", "handoffs", "failed", "limited", "undelivered", "wait_seconds",
		"input_tokens", "cached_tokens", "output_tokens", "cost", "guesses", "hits", "saved_seconds",
	}}
	for _, r := range usage.Rows {
		records = append(records, []string{
			r.Day, textCell(r.Team), textCell(r.Name), whole(r.Turns), whole(r.Handoffs), whole(r.Failed), whole(r.Limited), whole(r.Undelivered), decimal(r.WaitSeconds, 2),
			whole(r.InputTokens), whole(r.CachedTokens), whole(r.OutputTokens), decimal(r.Cost, 6), whole(r.Guesses), whole(r.Hits), decimal(r.SavedSeconds, 2),
		})
	}
	if err := sheet.WriteAll(records); err != nil {
		return nil, s.problem(ctx, err)
	}
	file := downloadOf(fmt.Sprintf("usage-%s.csv", strings.TrimPrefix(in.Team+"-"+usage.To, "-")), text.Bytes())
	file.Type = "text/csv; charset=utf-8"
	return file, nil
}

var (
	// A spreadsheet that expects the other separator ignores our quotes, so a cell may begin after any separator.
	formulaStart = regexp.MustCompile(`(^|[,;\t\r\n])([ \f"]*[=+\-@＝＋－＠])`)
	numberOrDate = regexp.MustCompile(`^\s*\d[\d\s.,:/%eE-]*$`)
)

// textCell adds an apostrophe wherever a spreadsheet would otherwise see a formula, a number or a date.
func textCell(text string) string {
	if numberOrDate.MatchString(text) {
		text = "'" + text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}
