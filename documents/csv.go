package documents

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// separators are in the order of preference: a comma is the likeliest to be part of a cell.
	separators  = "\t;,|"
	sampleBytes = 32 << 10
)

var separatorLine = regexp.MustCompile(`(?i)\A"?sep=(.)"?.*`)

func readCSV(_ context.Context, data []byte, limit limits) (content, error) {
	all, err := decode(data)
	if err != nil {
		return content{}, err
	}
	var separator rune
	if stated := separatorLine.FindStringSubmatch(all); stated != nil {
		separator, _ = utf8.DecodeRuneInString(stated[1])
		all = all[len(stated[0]):]
	} else {
		separator = likeliestSeparator(all[:min(len(all), sampleBytes)])
	}
	// Before parsing, since one line may hold them all.
	if strings.Count(all, string(separator))+strings.Count(all, "\n") > limit.cells {
		return content{}, tooMany(limit.cells, "cells")
	}
	if err := checkQuotes(all, separator); err != nil {
		return content{}, err
	}
	s, room := sheet{delimited: true}, budget{limit: limit}
	for records := newRecords(all, separator); ; {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return content{sheets: []sheet{s}}, nil
		} else if err != nil {
			return content{}, fmt.Errorf("splitting it into cells: %w", err)
		}
		line, _ := records.FieldPos(0)
		if err := s.add(line, cells, &room); err != nil {
			return content{}, err
		}
	}
}

func newRecords(all string, separator rune) *csv.Reader {
	records := csv.NewReader(strings.NewReader(all))
	records.Comma, records.FieldsPerRecord = separator, -1
	records.LazyQuotes = true // for 26" wheels
	records.TrimLeadingSpace = separator != '\t'
	return records
}

// checkQuotes finds a quoted cell that does not end, which would swallow the rows below.
func checkQuotes(all string, separator rune) error {
	records := newRecords(all, separator)
	records.LazyQuotes, records.ReuseRecord = false, true
	for {
		_, err := records.Read()
		if problem, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrQuote) {
			return fmt.Errorf("line %d: a cell starts with a quote and does not end with one: close it, and double any quote inside", problem.StartLine)
		}
		if err != nil && !errors.Is(err, csv.ErrBareQuote) {
			return nil
		}
	}
}

// likeliestSeparator is the one that splits the longest run of lines. A decimal comma splits all but the header.
func likeliestSeparator(sample string) rune {
	best, longest := ',', 0
	for _, separator := range separators {
		lines, _ := newRecords(sample, separator).ReadAll() // lazy quotes let anything pass
		run := 0
		for _, cells := range lines {
			if run++; len(cells) == 1 {
				run = 0
			} else if run > longest {
				best, longest = separator, run
			}
		}
	}
	return best
}
