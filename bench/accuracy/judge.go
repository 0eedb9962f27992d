package accuracy

import (
	"fmt"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// The rules of the score.
const (
	overMargin  = 0.08 // metres by which the free way may be overstated
	underMargin = 0.18 // metres by which it may be understated
	marginShare = 0.04 // of the distance, added to either margin
	counted     = 3.0  // metres beyond which it cannot be understated

	minThingPixels = 40
	minFloorShare  = 0.2 // of the image, when no mount is given
)

// Omission is why a scene was not scored.
type Omission string

// The omissions.
const (
	ThingUnseen Omission = "the thing covers under 40 pixels"
	LittleFloor Omission = "no mount is given, and floor covers under a fifth of the image"
)

// Verdict is how the summary of one scene stands against its truth.
type Verdict struct {
	Scene       int             `json:"scene"`
	Kind        string          `json:"kind"`
	LeftOut     Omission        `json:"left_out,omitzero"`
	Overstated  bool            `json:"overstated,omitzero"`
	Understated bool            `json:"understated,omitzero"`
	WrongUntil  bool            `json:"wrong_until,omitzero"`
	Truth       Truth           `json:"truth"`
	Ahead       summarize.Ahead `json:"ahead"`
	// Setting describes the camera, and the floor that was found.
	Setting string `json:"setting"`
}

// Failed reports whether the scene was scored and anything was wrong.
func (v Verdict) Failed() bool { return v.Overstated || v.Understated || v.WrongUntil }

// String returns the verdict on one line.
func (v Verdict) String() string {
	var faults []string
	for _, fault := range []struct {
		found bool
		name  string
	}{
		{v.LeftOut != "", "left out (" + string(v.LeftOut) + ")"},
		{v.Overstated, "OVERSTATED"},
		{v.Understated, "understated"},
		{v.WrongUntil, "wrong until"},
		{v.LeftOut == "" && !v.Failed(), "right"},
	} {
		if fault.found {
			faults = append(faults, fault.name)
		}
	}
	truth := fmt.Sprintf("%.2f", v.Truth.Least)
	if v.Truth.Most > v.Truth.Least {
		truth += fmt.Sprintf(" to %.2f", v.Truth.Most)
	}
	return fmt.Sprintf("scene %d, %s: %s. Got %.2f m until %s, want %s m until %s. %s",
		v.Scene, v.Kind, strings.Join(faults, ", "), v.Ahead.Free, v.Ahead.Until, truth, v.Truth.Until, v.Setting)
}

// Trial is one scene rendered and summarised alone.
type Trial struct {
	Verdict    Verdict
	Frame      *depth.Frame
	Summary    *summarize.Summary
	Summarizer *summarize.Summarizer
}

// Try runs scene number index of a seed. The trial's frame is valid until the renderer is next used.
func Try(renderer *sim.Renderer, seed uint64, index int) (*Trial, error) {
	scene := NewScene(seed, index)
	renderer.Reset(scene.Camera, scene.Noise)
	frame := renderer.Render(scene.Room, depth.Pose{})
	summarizer, err := summarize.New(scene.Options)
	if err != nil {
		return nil, fmt.Errorf("scene %d: %w", index, err)
	}
	summary, err := summarizer.Frame(frame)
	if err != nil {
		return nil, fmt.Errorf("scene %d: %w", index, err)
	}
	verdict := scene.judge(summary.Ahead, coverage(renderer, scene.Camera, len(scene.Room.Things)))
	verdict.Scene, verdict.Setting = index, scene.Describe(summary.Floor)
	return &Trial{verdict, frame, summary, summarizer}, nil
}

// cover counts the pixels aimed at the floor and at each thing.
type cover struct {
	floorShare float64
	things     []int
}

// coverage counts the last frame, without its empty border.
func coverage(renderer *sim.Renderer, camera sim.Camera, things int) cover {
	width, height, border := camera.Intrinsics.Width, camera.Intrinsics.Height, camera.Noise.Border
	counts := make([]int, things-sim.Nothing)
	for v := border; v < height-border; v++ {
		for _, shows := range renderer.Shows()[v*width+border : (v+1)*width-border] {
			counts[shows-sim.Nothing]++
		}
	}
	return cover{float64(counts[sim.Floor-sim.Nothing]) / float64(width*height), counts[-sim.Nothing:]}
}

func (s *Scene) judge(ahead summarize.Ahead, seen cover) Verdict {
	truth := s.Truth
	v := Verdict{Kind: s.Kind, Truth: truth, Ahead: ahead}
	subject := 0
	for _, pixels := range seen.things[s.subject.from:s.subject.to] {
		subject += pixels
	}
	switch {
	case s.subject.to > s.subject.from && subject < minThingPixels, truth.thing >= 0 && seen.things[truth.thing] < minThingPixels:
		v.LeftOut = ThingUnseen
	case s.Options.Mount.Height == 0 && seen.floorShare < minFloorShare:
		v.LeftOut = LittleFloor
	default:
		v.Overstated = truth.overstatedBy(ahead.Free)
		v.Understated = ahead.Free < leastAllowed(truth.Least)
		v.WrongUntil = !s.allows(ahead)
	}
	return v
}

func (t Truth) overstatedBy(free float64) bool { return free > t.Most+overMargin+marginShare*t.Most }

// leastAllowed returns the shortest free way that does not understate a true one.
func leastAllowed(truth float64) float64 {
	owed := min(truth, counted)
	return owed - underMargin - marginShare*owed
}

// allows reports whether ahead names the right limit. Two cases have a second right answer.
func (s *Scene) allows(ahead summarize.Ahead) bool {
	switch truth := s.Truth; {
	case truth.thing < 0:
		// Nothing is in the way: the range ends it, or the floor is no longer seen well enough.
		return ahead.Until == summarize.UntilUnknown || ahead.Until == summarize.UntilRange && !truth.overstatedBy(s.Options.Range)
	case truth.Most < s.Camera.MinRange && ahead.Until == summarize.UntilObstacle:
		// A tilted camera can measure a part of what is too near.
		return s.seesStartOf(s.Room.Things[truth.thing])
	}
	return ahead.Until == s.Truth.Until
}
