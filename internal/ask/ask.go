// Package ask answers questions about the robot's surroundings and its places, as data and in a few
// dated sentences. The sidecar and a reader of Redis work them out in the same way.
package ask

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// The routes of the questions.
const (
	LookRoute    = "/look"
	WayRoute     = "/way"
	ChangesRoute = "/changes"
	HistoryRoute = "/history"
	MapRoute     = "/map"
)

// longestName is the characters of outside text in an answer.
const longestName = 60

// Knowledge is what the answers are worked out from.
type Knowledge struct {
	State live.State
	Map   *places.Map
	// Nearby is nil if the present is not known.
	Nearby *places.Nearby
}

// present returns the surroundings if they are fresh, and otherwise why they are not known.
func (k *Knowledge) present() (_ *places.Nearby, trouble string) {
	switch {
	case k.State.Condition != live.Fresh:
		return nil, k.State.Trouble()
	case k.Nearby == nil || clock.Age(k.Nearby.Age) > k.State.StaleAfter+clock.Age(time.Second):
		return nil, "the sidecar has not told of the robot's surroundings lately"
	}
	return k.Nearby, ""
}

// Invalid is the error of a question that makes no sense as it was put.
type Invalid string

func (i Invalid) Error() string { return string(i) }
func (i Invalid) Unwrap() error { return snapshot.ErrInvalid }

func invalid(format string, args ...any) error { return Invalid(fmt.Sprintf(format, args...)) }

// ParseSince reads a time such as "90m" or "3d". Empty text gives the default.
func ParseSince(text string, otherwise time.Duration) (time.Duration, error) {
	const longest = 36500 // days
	if text == "" {
		return otherwise, nil
	}
	since, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days float64
		days, err = strconv.ParseFloat(number, 64)
		if days > 0 {
			since = time.Duration(min(days, longest) * float64(24*time.Hour))
		}
	}
	if err != nil || since <= 0 {
		return 0, invalid("since must be a time above zero with its unit, such as 90s, 1h or 7d")
	}
	return since, nil
}

// parsePlace reads "X,Y".
func parsePlace(text string) (x, y float64, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	x, errX := strconv.ParseFloat(strings.TrimSpace(first), 64)
	y, errY := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return x, y, errX == nil && errY == nil && !math.IsNaN(x+y) && !math.IsInf(x+y, 0)
}

// noSuchStop names some of the stops that there are.
func noSuchStop(label string, stops []route.Stop) error {
	const listed = 8
	if len(stops) == 0 {
		return invalid("there is no route, so %q names no stop: give X,Y in metres", inert.Text(label, longestName))
	}
	var names []string
	for _, stop := range stops[:min(len(stops), listed)] {
		names = append(names, stopName(stop.ID, stop.Name))
	}
	if len(stops) > listed {
		names = append(names, fmt.Sprintf("and %d more", len(stops)-listed))
	}
	return invalid("the route has no stop %q: give X,Y in metres, or one of %s", inert.Text(label, longestName), strings.Join(names, ", "))
}

func stopName(id, name string) string {
	return inert.Text(live.Stop{ID: id, Name: name}.Label(), longestName)
}

func seconds(s float64) clock.Age { return clock.Age(s * float64(time.Second)) }

// coordinates gives a place to a decimetre. Adding zero turns -0 into 0.
func coordinates(place summarize.Place) string {
	return fmt.Sprintf("%.1f, %.1f", math.Round(10*place.X)/10+0, math.Round(10*place.Y)/10+0)
}

// where gives a place, and how it lies from the robot if that is known.
func (k *Knowledge) where(place summarize.Place) string {
	if place.Frame == "" {
		return "at an unknown place"
	}
	text := "at " + coordinates(place)
	if place.Frame != summarize.InMap {
		// Such coordinates drift, and start again with each run.
		return text + " (" + string(place.Frame) + ")"
	}
	if robot := k.State.Pose; robot.Frame == place.Frame {
		turn := math.Remainder(math.Atan2(place.Y-robot.Y, place.X-robot.X)-robot.Theta, 2*math.Pi)
		text += fmt.Sprintf(" (now %.1f m from the robot at %.0f°)", places.Apart(robot.Place(), place), math.Round(turn*180/math.Pi)+0)
	}
	return text
}

// noting adds to an answer that its frames are no real camera's.
func (k *Knowledge) noting(answer string) string {
	if standIn := k.State.StandIn(); standIn != "" {
		return answer + " (This is " + standIn + ".)"
	}
	return answer
}

func inSeconds(age clock.Age) float64 { return float64(time.Duration(age).Milliseconds()) / 1000 }
