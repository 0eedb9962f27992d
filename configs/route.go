package configs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/textfile"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Limits of a route, well above any tour's.
const (
	maxStops      = 10_000
	maxRouteBytes = 4 << 20
)

// ReadRoute reads the stops of a route file in YAML, JSON or CSV.
func ReadRoute(path string) ([]route.Stop, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("route: %w", err)
	}
	stops, err := parseRoute(text, filepath.Ext(path))
	if err != nil {
		return nil, fmt.Errorf("route %s: %w", path, err)
	}
	return stops, nil
}

// parseRoute reads a route in the format that a file's extension names.
func parseRoute(text []byte, extension string) ([]route.Stop, error) {
	if len(text) > maxRouteBytes {
		return nil, fmt.Errorf("it is longer than the limit of %d MB: check the path", maxRouteBytes>>20)
	}
	parse := parseStopList
	switch strings.ToLower(extension) {
	case ".csv", ".tsv", ".txt":
		parse = parseStopTable
	}
	entries, err := parse(text)
	switch {
	case err != nil && strings.EqualFold(extension, ".json") && !json.Valid(text):
		return nil, fmt.Errorf("it is not JSON: %w", json.Unmarshal(text, new(any)))
	case err != nil:
		return nil, err
	case len(entries) == 0:
		return nil, errors.New("it has no stops: list each with its id, name and optional x and y")
	case len(entries) > maxStops:
		return nil, fmt.Errorf("it has %d stops, and the limit is %d", len(entries), maxStops)
	}
	stops := make([]route.Stop, len(entries))
	for i, entry := range entries {
		if (entry.values[stopID] == "") != (entries[0].values[stopID] == "") {
			return nil, fmt.Errorf("%s: give every stop an id, or none to have them numbered from 1", entry.where)
		}
		if stops[i], err = entry.stop(i + 1); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.where, err)
		}
	}
	return stops, nil
}

// stopField is a key or column that describes a stop.
type stopField int

const (
	stopID stopField = iota
	stopName
	stopX
	stopY
	stopFields
	otherField = stopFields // a note, a heading, a time to wait: not ours
)

// fieldNamed returns the field that a key or column heading means, however it is capitalised and spaced.
func fieldNamed(heading string) (stopField, error) {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.Join(words, "")
	for _, prefix := range []string{"waypoint", "stop", "position", "pose", "pos", "map"} {
		name = strings.TrimPrefix(name, prefix)
	}
	switch name {
	case "id":
		return stopID, nil
	case "name":
		return stopName, nil
	case "x", "xm", "xmetres", "xmeters":
		return stopX, nil
	case "y", "ym", "ymetres", "ymeters":
		return stopY, nil
	}
	if len(words) > 1 && (words[0] == "x" || words[0] == "y") {
		return otherField, fmt.Errorf("%q is not understood: give x and y in metres, under those names", heading)
	}
	return otherField, nil
}

// stopEntry is a stop as it is written.
type stopEntry struct {
	where  string // for errors
	values [stopFields]string
}

// stop checks the entry. Its number is its id if it has no other.
func (e stopEntry) stop(number int) (route.Stop, error) {
	tidy := func(field stopField) string { return strings.Join(strings.Fields(e.values[field]), " ") }
	id, name, x, y := tidy(stopID), tidy(stopName), tidy(stopX), tidy(stopY)
	stop := route.Stop{ID: cmp.Or(id, strconv.Itoa(number)), Name: name, Placed: x != ""}
	switch {
	case id+name+x+y == "":
		return stop, errors.New("a stop needs an id or a name")
	case max(len(id), len(name)) > depth.MaxReportText:
		return stop, fmt.Errorf("an id or name is limited to %d bytes", depth.MaxReportText)
	case strings.ContainsRune(id+name, unicode.ReplacementChar):
		return stop, errors.New("the text is not UTF-8: save the file as UTF-8")
	case (x == "") != (y == ""):
		return stop, errors.New("give both x and y, or neither")
	case !stop.Placed:
		return stop, nil
	}
	var errX, errY error
	stop.X, errX = parseCoordinate("x", x)
	stop.Y, errY = parseCoordinate("y", y)
	return stop, cmp.Or(errX, errY)
}

// parseCoordinate reads metres, with a decimal point or a decimal comma.
func parseCoordinate(key, text string) (float64, error) {
	const limit = 1e8
	number := strings.TrimSpace(strings.TrimSuffix(strings.Replace(text, "−", "-", 1), "m"))
	whole, fraction, comma := strings.Cut(number, ",")
	if comma {
		if digits := strings.TrimLeft(whole, "+-"); len(fraction) == 3 && len(digits) <= 3 && digits != "0" {
			return 0, fmt.Errorf("%s is %q, which has two readings: write %s.%s or %[3]s%[4]s", key, text, whole, fraction)
		}
		number = whole + "." + fraction
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !(math.Abs(value) < limit) {
		return 0, fmt.Errorf("%s is %.40q: give a number of metres, such as 2.5", key, text)
	}
	return value, nil
}
