package recording

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// sorted puts paths in natural order, in which 9.png comes before 10.png.
func sorted(paths []string) []string {
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(compareNaturally(a, b), cmp.Compare(a, b)) })
	return paths
}

// compareNaturally compares runs of digits as numbers. After a whole number of nine digits or more,
// which is a time in seconds, and a point, it compares them as a fraction.
func compareNaturally(a, b string) int {
	const secondsDigits = 9
	fraction := false
	for a != "" && b != "" {
		numberA, numberB := leadingDigits(a), leadingDigits(b)
		if numberA == "" || numberB == "" {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b, fraction = a[1:], b[1:], fraction && a[0] == '.'
			continue
		}
		a, b = a[len(numberA):], b[len(numberB):]
		if !fraction {
			numberA, numberB = strings.TrimLeft(numberA, "0"), strings.TrimLeft(numberB, "0")
			if len(numberA) != len(numberB) {
				return cmp.Compare(len(numberA), len(numberB))
			}
		}
		if numberA != numberB {
			return cmp.Compare(numberA, numberB)
		}
		fraction = len(numberA) >= secondsDigits
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(text string) string {
	n := 0
	for n < len(text) && text[n] >= '0' && text[n] <= '9' {
		n++
	}
	return text[:n]
}

// stampInName matches a Unix time since 2001 in seconds or a finer unit, or PCL's 20121214T142255.814212.
var stampInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\d.])(?:([12]\d{9})((?:\d{3}){0,3})(?:\.(\d+))?|(\d{8}T\d{6}(?:\.\d+)?))(?:\D|$)`)
})

// timeInName returns the time that a file is named after, or zero.
func timeInName(path string) time.Time {
	match := stampInName().FindStringSubmatch(filepath.Base(path))
	switch {
	case match == nil:
		return time.Time{}
	case match[4] != "":
		at, _ := time.Parse("20060102T150405", match[4]) // zero if it is no date
		return at
	}
	at, _ := parseSeconds(match[1] + "." + match[2] + match[3])
	return at
}

// parseSeconds reads a decimal Unix time without the rounding of a float64.
func parseSeconds(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	seconds, wholeErr := strconv.ParseUint(whole, 10, 33)
	nanoseconds, fractionErr := strconv.ParseUint((fraction + "000000000")[:9], 10, 32)
	if wholeErr != nil || fractionErr != nil {
		return time.Time{}, false
	}
	return time.Unix(int64(seconds), int64(nanoseconds)).UTC(), true
}
