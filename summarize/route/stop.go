// Package route follows a robot along a list of stops, from what the robot reports.
package route

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stop is a place on a route. A route that comes back to a place lists it again.
type Stop struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
	// X and Y are metres on the map of the robot's poses. They count only if Placed.
	X      float64 `json:"x,omitzero"`
	Y      float64 `json:"y,omitzero"`
	Placed bool    `json:"placed,omitzero"`
}

// Nearest returns the stop that is nearest to a place on the map, if any has coordinates.
func Nearest(stops []Stop, x, y float64) (nearest Stop, ok bool) {
	least := math.Inf(1)
	for _, stop := range stops {
		if distance := stop.point().distance(point{x, y}); stop.Placed && distance < least {
			nearest, least = stop, distance
		}
	}
	return nearest, nearest.Placed
}

// point is a place on the map, in metres.
type point struct{ x, y float64 }

func (s Stop) point() point { return point{s.X, s.Y} }

func (p point) distance(to point) float64 { return math.Hypot(to.x-p.x, to.y-p.y) }

// distanceToPath returns how near p comes to the straight path between two points.
func (p point) distanceToPath(from, to point) float64 {
	dx, dy := to.x-from.x, to.y-from.y
	if dx == 0 && dy == 0 {
		return p.distance(to)
	}
	along := min(max(((p.x-from.x)*dx+(p.y-from.y)*dy)/(dx*dx+dy*dy), 0), 1)
	return p.distance(point{from.x + along*dx, from.y + along*dy})
}

// sameLabel reports whether two ids or names are one, as people and programs spell them:
// "Fossil Hall" is "fossil_hall", and "03" is "3.0".
func sameLabel(a, b string) bool {
	a, b = plainNumber(a), plainNumber(b)
	for a != "" && b != "" {
		inA, sizeA := utf8.DecodeRuneInString(a)
		inB, sizeB := utf8.DecodeRuneInString(b)
		if fold(inA) != fold(inB) {
			return false
		}
		a, b = a[sizeA:], b[sizeB:]
	}
	return a == b
}

func fold(r rune) rune {
	if r == '_' || r == '-' || unicode.IsSpace(r) {
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// plainNumber strips a whole number of its leading zeros and its ".0", and leaves other text alone.
func plainNumber(label string) string {
	whole := strings.TrimSuffix(label, ".0")
	if whole == "" || strings.Trim(whole, "0123456789") != "" {
		return label
	}
	return whole[min(len(whole)-len(strings.TrimLeft(whole, "0")), len(whole)-1):]
}
