package ask

import (
	"fmt"
	"math"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// further is the metres by which what is remembered must reach beyond the present to be worth telling.
const further = 0.3

// Look is the live state, with the people in view.
type Look struct {
	live.State
	People []places.Person `json:"people,omitzero"` // left out if they are not known
	Answer string          `json:"answer"`
}

// Look tells what is ahead, beside and behind, whether the robot can turn, and who is near.
func (k *Knowledge) Look() Look {
	look, state := Look{State: k.State}, &k.State
	lines := []string{block.Live(state)}
	if state.Detail != "" {
		lines = append(lines, "Cause: "+inert.Text(state.Detail, snapshot.MaxText))
	}
	if state.LastSeen != nil {
		lines = append(lines, fmt.Sprintf("Last seen, %s ago and no longer to be relied on: %s", state.Age, compare.DescribeScene(state.LastSeen)))
	}
	if around := state.Around; state.Condition == live.Fresh {
		lines = append(lines,
			fmt.Sprintf("Left: %s. Right: %s.", describeReach(around.Left.Free, around.Left.Until), describeReach(around.Right.Free, around.Right.Until)),
			"Behind: "+k.describeBehind(), "Turning on the spot: "+describeTurn(around.CanTurn))
	}
	if nearby, _ := k.present(); nearby != nil {
		look.People = append([]places.Person{}, nearby.People()...)
		lines = append(lines, "People: "+describePeople(look.People))
	}
	for name, reading := range compare.Readings(state.Robot) {
		if reading != nil {
			lines = append(lines, fmt.Sprintf("- %s: %s", name, reading))
		}
	}
	look.Answer = strings.Join(lines, "\n")
	return look
}

func describeReach(free float64, until summarize.Limit) string {
	switch {
	case until == summarize.UntilRange:
		return fmt.Sprintf("free for at least %.1f m", free)
	case until == summarize.UntilUnknown && free < 0.1:
		return "unknown"
	case until == summarize.UntilUnknown:
		return fmt.Sprintf("free for %.1f m, then unknown", free)
	case until == summarize.UntilDrop:
		return fmt.Sprintf("free for %.1f m, then a drop", free)
	}
	return fmt.Sprintf("free for %.1f m, then an obstacle", free)
}

// describeMemory is empty unless the way ends for want of a view, and what is remembered says more.
func describeMemory(free float64, until summarize.Limit, remembered, marked places.Reach) (text string) {
	if until != summarize.UntilUnknown {
		return ""
	}
	if saysMore(free, remembered) {
		text = fmt.Sprintf(" Going by what was seen up to %s ago, it was %s.", seconds(remembered.Age), describeReach(remembered.Free, remembered.Until))
	}
	if remembered.Until == until && marked.Until == summarize.UntilDrop {
		text += fmt.Sprintf(" A drop was seen %.1f m that way, %s ago.", marked.Free, seconds(marked.Age))
	} else if remembered.Until == until && marked.Until == summarize.UntilObstacle {
		text += fmt.Sprintf(" An obstacle was seen %.1f m that way, %s ago.", marked.Free, seconds(marked.Age))
	}
	return text
}

func saysMore(free float64, remembered places.Reach) bool {
	return remembered.Free > free+further || remembered.Until != summarize.UntilUnknown
}

func (k *Knowledge) describeBehind() string {
	behind := k.State.Around.Behind
	text := describeReach(behind.Free, behind.Until) + "."
	if nearby, _ := k.present(); nearby != nil {
		site := k.Map.Site()
		site.Front = site.Length - site.Front // it is measured from the back
		_, remembered, marked := nearby.Along(180, site)
		text += describeMemory(behind.Free, behind.Until, remembered, marked)
	}
	return text
}

func describeTurn(can summarize.Answer) string {
	switch can {
	case summarize.Yes:
		return "yes, there is room."
	case summarize.No:
		return "no, something is too near."
	}
	return "unknown, as some of the floor that it would sweep has not been seen lately."
}

func describePeople(people []places.Person) string {
	const listed = 6
	if len(people) == 0 {
		return "nothing person-sized is in view. What is out of view is not counted."
	}
	var each []string
	for _, p := range people[:min(len(people), listed)] {
		text := fmt.Sprintf("%.1f m at %.0f°", p.Distance, p.Bearing)
		if !p.InView {
			text += ", just out of view"
		} else if p.Moving {
			text += ", moving"
		}
		each = append(each, text)
	}
	if len(people) > listed {
		each = append(each, "the rest further off")
	}
	return fmt.Sprintf("%d person-sized (%s). What is out of view is not counted.", len(people), strings.Join(each, "; "))
}

// Bearing is how far the robot could go along a bearing, once it had turned to it.
type Bearing struct {
	Bearing float64 `json:"bearing"`
	places.Reach
	// Remembered goes by older floor too. It is there only if it says more, and is history.
	Remembered *places.Reach `json:"remembered,omitzero"`
	Answer     string        `json:"answer"`
}

func checkBearing(degrees float64) error {
	if !(math.Abs(degrees) <= 360) {
		return invalid("a bearing is in degrees from -360 to 360, positive to the left")
	}
	return nil
}

// Bearing looks along one, in degrees and positive to the left.
func (k *Knowledge) Bearing(degrees float64) (Bearing, error) {
	if err := checkBearing(degrees); err != nil {
		return Bearing{}, err
	}
	b := Bearing{Bearing: degrees, Reach: places.Reach{Until: summarize.UntilUnknown, Age: inSeconds(k.State.Age)}}
	nearby, trouble := k.present()
	if nearby == nil {
		b.Answer = fmt.Sprintf("At %g° the way is unknown: %s.", degrees, trouble)
		return b, nil
	}
	present, remembered, marked := nearby.Along(degrees, k.Map.Site())
	if math.Abs(math.Remainder(degrees, 360)) < 1 {
		b.Free, b.Until = k.State.Ahead.Free, k.State.Ahead.Until
	} else {
		b.Reach = present
	}
	memory := describeMemory(b.Free, b.Until, remembered, marked)
	if memory != "" && saysMore(b.Free, remembered) {
		b.Remembered = &remembered
	}
	b.Answer = k.noting(fmt.Sprintf("At %g°: %s (as of %s ago).%s", degrees, describeReach(b.Free, b.Until), seconds(b.Age), memory))
	return b, nil
}
