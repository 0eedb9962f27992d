package doctor

import (
	"fmt"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize"
)

// How far a mount may be from the floor that was found: metres and degrees.
const (
	heightTolerance = 0.06
	angleTolerance  = 2.5
)

// judgeFloor compares the mount that was given with the floors of some frames.
func (e *exam) judgeFloor(floors []summarize.Floor) {
	const check = "floor"
	mount := e.spec.Settings.Summary.Mount
	given := mount != summarize.Mount{}
	found, ok := typicalMount(floors)
	switch {
	case !ok && floors[0].Source == summarize.FloorMount, !ok && given:
		e.note(check, "none is in view, so the mount cannot be checked", "if the camera should see the floor, check its tilt and --depth-unit")
	case !ok:
		e.problem(check, "none is in view and no mount is given, so low things and drops go unchecked",
			"tilt the camera down, or measure it and give --mount height,pitch[,roll]")
	case !given && floors[len(floors)-1].Confirmed:
		e.ok(check, "found: %s, and confirmed by tf or by driving onto it", describe(found))
	case !given:
		e.note(check, "found: "+describe(found), "a camera on its side takes a wall for the floor and needs --mount; otherwise confirm it in your settings:\n"+settingsLines(found))
	case math.Abs(found.Height-mount.Height) > heightTolerance ||
		math.Abs(found.Pitch-mount.Pitch) > angleTolerance || math.Abs(found.Roll-mount.Roll) > angleTolerance:
		e.problem(check, "found: "+describe(found)+"; but the mount says "+describe(mount),
			"if the robot stands on level floor, put this in your settings:\n"+settingsLines(found))
	default:
		e.ok(check, "found: %s, as the mount says", describe(found))
	}
}

// typicalMount is the median of the fitted floors, if most frames had one.
func typicalMount(floors []summarize.Floor) (summarize.Mount, bool) {
	fitted := slices.DeleteFunc(slices.Clone(floors), func(floor summarize.Floor) bool { return floor.Source != summarize.FloorFitted })
	if 2*len(fitted) < len(floors) {
		return summarize.Mount{}, false
	}
	median := func(of func(summarize.Floor) float64) float64 {
		values := make([]float64, len(fitted))
		for i, floor := range fitted {
			values[i] = of(floor)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return summarize.Mount{
		Height: median(func(floor summarize.Floor) float64 { return floor.Height }),
		Pitch:  median(func(floor summarize.Floor) float64 { return floor.Pitch }),
		Roll:   median(func(floor summarize.Floor) float64 { return floor.Roll }),
	}, true
}

func describe(m summarize.Mount) string {
	return fmt.Sprintf("%.2f m high, pitch %.1f°, roll %.1f°", m.Height, m.Pitch, m.Roll)
}

func settingsLines(m summarize.Mount) string {
	return fmt.Sprintf("mount:\n  height: %.2f\n  pitch: %.1f\n  roll: %.1f", m.Height, m.Pitch, m.Roll)
}
