package intrinsics

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/depthwatch/depthwatch/depth"
)

// parseMatrix reads a text of numbers. Comments and lines of words, such as a title, are passed over.
func parseMatrix(text string) (depth.Intrinsics, error) {
	var numbers []float64
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if _, value, assigned := strings.Cut(line, "="); assigned && strings.Contains(value, "[") {
			line = value
		}
		if row, ok := parseRow(line); ok {
			numbers = append(numbers, row...)
		}
	}
	return fromNumbers(numbers)
}

// parseRow reads numbers between commas, semicolons, spaces, quotes or brackets. Where the other
// separators already part three numbers or more, a comma within a number is a decimal comma.
func parseRow(line string) ([]float64, bool) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;|[]()"'`, r) }
	if row, ok := parseNumbers(strings.FieldsFunc(line, separates)); ok && len(row) >= 3 {
		return row, true
	}
	return parseNumbers(strings.FieldsFunc(line, func(r rune) bool { return r == ',' || separates(r) }))
}

func parseNumbers(fields []string) ([]float64, bool) {
	numbers := make([]float64, len(fields))
	for i, field := range fields {
		var ok bool
		if numbers[i], ok = parseNumber(field); !ok {
			return nil, false
		}
	}
	return numbers, true
}

// parseNumber reads a finite number with a decimal point or a decimal comma.
func parseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// fromNumbers takes fx, fy, cx and cy, or a 3x3, 3x4 or 4x4 camera matrix. The zeros show whether
// a square one is written by rows, or by columns as Open3D and MATLAB do.
func fromNumbers(n []float64) (depth.Intrinsics, error) {
	var in depth.Intrinsics
	switch len(n) {
	case 4:
		in = depth.Intrinsics{Fx: n[0], Fy: n[1], Cx: n[2], Cy: n[3]}
	case 9, 12, 16:
		right, down := 1, 4
		if len(n) == 9 {
			down = 3
		}
		if len(n) != 12 && n[2] == 0 {
			right, down = down, right
		}
		at := func(row, column int) float64 { return n[row*down+column*right] }
		if at(1, 0) == 0 && at(2, 0) == 0 && at(2, 1) == 0 && at(2, 2) == 1 {
			in = depth.Intrinsics{Fx: at(0, 0), Fy: at(1, 1), Cx: at(0, 2), Cy: at(1, 2)}
		}
	}
	if slices.Min([]float64{in.Fx, in.Fy, in.Cx, in.Cy}) <= 1 {
		return depth.Intrinsics{}, errors.New("the camera matrix is not fx 0 cx, 0 fy cy, 0 0 1 in pixels")
	}
	return in, nil
}
