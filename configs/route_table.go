package configs

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// parseStopTable reads a route in CSV, with any usual separator. Lines above the headings are a title.
func parseStopTable(text []byte) ([]stopEntry, error) {
	headings, err := findHeadings(text)
	if err != nil {
		return nil, err
	}
	reader := newTableReader(headings.rest, headings.separator)
	reader.Comment = '#'
	var entries []stopEntry
	for {
		row, err := reader.Read()
		var malformed *csv.ParseError
		if errors.As(err, &malformed) {
			return nil, fmt.Errorf("line %d: %w: put the whole value in quotes, and double those within it", headings.line+malformed.StartLine, malformed.Err)
		} else if err != nil {
			return entries, nil // only the end is left, as the text is in memory
		}
		line, _ := reader.FieldPos(0)
		entry := stopEntry{where: fmt.Sprintf("line %d", headings.line+line)}
		for i, value := range row {
			value = strings.TrimSpace(value)
			if i >= len(headings.fields) && value != "" {
				return nil, fmt.Errorf("%s has more values than there are headings: put quotes round a value with %q in it", entry.where, headings.separator)
			} else if i < len(headings.fields) && headings.fields[i] != otherField {
				entry.values[headings.fields[i]] = value
			}
		}
		switch repeated, _ := readHeadings(row); {
		case entry.values == [stopFields]string{}, slices.Equal(repeated, headings.fields), row[0] == "```":
		case strings.EqualFold(row[0], "total"):
			return nil, fmt.Errorf("%s is a row of totals and no stop: remove it", entry.where)
		default:
			entries = append(entries, entry)
		}
	}
}

// tableHeadings is the line of a table that names its columns.
type tableHeadings struct {
	line      int // from 1
	separator rune
	fields    []stopField // one for each column
	rest      []byte      // the lines below
}

// findHeadings returns the first line that, with some separator, has a column called id or name.
func findHeadings(text []byte) (tableHeadings, error) {
	const maxTitleLines = 100
	best, bestKnown := tableHeadings{}, 0
	for number := 1; number <= maxTitleLines && len(text) > 0 && bestKnown == 0; number++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		for _, separator := range ",;\t|" {
			row, _ := newTableReader(bytes.TrimPrefix(line, []byte("#")), separator).Read()
			fields, err := readHeadings(row)
			if !slices.Contains(fields, stopID) && !slices.Contains(fields, stopName) {
				continue
			} else if err != nil {
				return best, fmt.Errorf("line %d: %w", number, err)
			}
			if known := len(fields) - countOf(fields, otherField); known > bestKnown {
				best, bestKnown = tableHeadings{number, separator, fields, text}, known
			}
		}
	}
	if bestKnown == 0 {
		return best, errors.New("it has no line of headings: begin it with id,name,x,y")
	}
	return best, nil
}

// readHeadings returns the field that each value of a row would head, and the first fault among them.
func readHeadings(row []string) (fields []stopField, fault error) {
	for _, heading := range row {
		field, err := fieldNamed(heading)
		if field != otherField && slices.Contains(fields, field) {
			err = fmt.Errorf("two columns mean %q: remove or rename one", heading)
		}
		fields, fault = append(fields, field), cmp.Or(fault, err)
	}
	return fields, fault
}

func countOf(fields []stopField, field stopField) (count int) {
	for _, f := range fields {
		if f == field {
			count++
		}
	}
	return count
}

func newTableReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}
