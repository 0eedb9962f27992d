package intrinsics

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

// Table is a list of names and values as RealSense's tools write them. The names are in lower case.
type Table map[string]string

// ParseTable reads the Viewer's CSV of a name and a value a line, also after a spreadsheet has saved
// it with quotes, semicolons or tabs, and lines such as "fx = 385".
func ParseTable(text string) Table {
	const separators, padding = ",;\t|=", " \u00a0\"\n"
	table := Table{}
	for line := range strings.Lines(text) {
		line = strings.Trim(line, separators+padding)
		if at := strings.IndexAny(line, separators); at >= 0 {
			value := strings.Trim(line[at:], separators+padding)
			if _, number := parseNumber(value); !number { // else a comma in it is a decimal comma
				value, _, _ = strings.Cut(value, line[at:at+1])
			}
			table[strings.ToLower(strings.Trim(line[:at], padding))] = strings.Trim(value, padding)
		}
	}
	return table
}

// ParsePairs reads the "name=value;name=value" of the SDK's ROS 2 recordings.
func ParsePairs(text string) Table { return ParseTable(strings.ReplaceAll(text, ";", "\n")) }

// Number returns a value, or zero if it is absent or no number.
func (t Table) Number(name string) float64 {
	if number, ok := parseNumber(t[name]); ok {
		return number
	}
	return 0
}

// Size returns the image's width and height, or zeros.
func (t Table) Size() (width, height int) {
	return int(cmp.Or(t.Number("width"), t.Number("resolution x"))), int(cmp.Or(t.Number("height"), t.Number("resolution y")))
}

// Intrinsics returns the calibration in the table.
func (t Table) Intrinsics() (depth.Intrinsics, error) {
	in, err := fromNumbers([]float64{t.Number("fx"), t.Number("fy"), cmp.Or(t.Number("ppx"), t.Number("cx")), cmp.Or(t.Number("ppy"), t.Number("cy"))})
	if err != nil {
		return depth.Intrinsics{}, errors.New("one of Fx, Fy, PPx and PPy is missing, or is no positive number of pixels")
	}
	in.Width, in.Height = t.Size()
	coefficients, ok := parseRow(t["coeffs"])
	if !ok {
		return depth.Intrinsics{}, fmt.Errorf("the distortion coefficients %.60q are no numbers", t["coeffs"])
	}
	in.Distortion, err = depth.NewDistortion(t["model"], coefficients)
	return in, err
}
