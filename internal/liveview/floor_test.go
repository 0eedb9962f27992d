package liveview

import (
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// inkAt returns what a map shows at a place.
func (c cells) inkAt(t *testing.T, x, y float64) uint8 {
	t.Helper()
	_, encoded, _ := strings.Cut(c.Image, ",")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	return picture.(*image.Paletted).ColorIndexAt(int((x-c.Origin[0])/c.Cell), int((y-c.Origin[1])/c.Cell))
}

func TestBothMapsHaveAThingInItsPlace(t *testing.T) {
	options := summarize.DefaultOptions()
	options.Mount = summarize.Mount{Height: 0.6, Pitch: 15}
	summarizer, err := summarize.New(options)
	if err != nil {
		t.Fatal(err)
	}
	// The robot's front is at (10, 20), and a box 2 m ahead of it, to the left.
	known, renderer := places.New(options), sim.NewRenderer(sim.NewCamera(424, 240, sim.Mount{Height: 0.6, Pitch: 15}), 1)
	room := sim.Room{Things: append(sim.Walls(7, 17, 15, 23), sim.Box(12.02, 21, 0.6, 0.6, 0.8))}
	var moment summarize.Moment
	for n := range 30 {
		f := renderer.Render(room, depth.Pose{X: 10, Y: 20})
		f.Time = time.Now().Add(time.Duration(n-30) * time.Second / 10)
		summarizer.Report(depth.Report{Pose: &depth.Pose{X: 9.7, Y: 20}, Time: f.Time})
		if _, err := summarizer.Frame(f); err != nil {
			t.Fatal(err)
		}
		known.Follow(summarizer)
		summarizer.CopyMoment(&moment, f)
	}
	frame, err := newFrame(&moment, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	floor, err := NewFloor(known)
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[pair]uint8{{2.02, 1.02}: ink(summarize.ClassObstacle), {2.02, -1.02}: ink(summarize.ClassFloor), {-2, 0}: 0} {
		if around, lasting := frame.Cells.inkAt(t, at[0], at[1]), floor.Cells.inkAt(t, 10+at[0], 20+at[1]); around != want || lasting != want {
			t.Errorf("at %v the maps have %d and %d, want %d", at, around, lasting, want)
		}
	}
	if low, high := floor.Known[0], floor.Known[1]; low[0] < 9 || low[0] > 11 || high[0] < 13 || high[0] > 16 {
		t.Errorf("the floor is known from %v to %v", low, high)
	}
}
