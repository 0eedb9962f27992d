package liveview

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"math"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/picture"
)

// Frame is one reading as the page draws it. Places are metres forward and left of the robot's front edge.
type Frame struct {
	// FreshFor is for how long from the request it may be shown as the present.
	FreshFor clock.Age          `json:"fresh_for"`
	Image    string             `json:"image,omitzero"` // a data URL; none while only other sensors than the main camera speak
	Size     [2]int             `json:"size"`           // of the image
	Legend   []key              `json:"legend"`
	Cells    cells              `json:"cells"`
	Path     []pair             `json:"path"`
	Told     []told             `json:"told"`
	Robot    body               `json:"robot"`
	Range    float64            `json:"range"`
	Summary  *summarize.Summary `json:"summary"`

	captured time.Time
}

type key struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
}

// told is a thing in the sentence.
type told struct {
	Words   string `json:"words"`
	At      pair   `json:"at"`
	Pixel   [2]int `json:"pixel"`
	InView  bool   `json:"in_view"`
	EndsWay bool   `json:"ends_way"`
}

type body struct {
	Width  float64 `json:"width"`
	Length float64 `json:"length"`
	Front  float64 `json:"front"`
}

func newFrame(moment *summarize.Moment, captured time.Time) (*Frame, error) {
	view := moment.View()
	frame := &Frame{
		Size: [2]int{view.Width, view.Height}, Path: []pair{}, Told: []told{}, Robot: body{view.RobotWidth, view.RobotLength, view.RobotFront},
		Range: view.Range, Summary: moment.Summary, captured: captured,
	}
	if moment.Frame != nil {
		var encoded bytes.Buffer
		// Depth noise makes a PNG several times the size, which Wi-Fi would feel.
		if err := jpeg.Encode(&encoded, picture.Classes(moment.Frame, view), &jpeg.Options{Quality: 88}); err != nil {
			return nil, err
		}
		frame.Image = dataURL("jpeg", &encoded)
	}
	for _, k := range picture.Legend() {
		frame.Legend = append(frame.Legend, key{k.Name, fmt.Sprintf("#%02x%02x%02x", k.Colour.R, k.Colour.G, k.Colour.B)})
	}
	for _, point := range view.Path {
		frame.Path = append(frame.Path, pairOf(point))
	}
	for _, l := range view.Labels {
		frame.Told = append(frame.Told, told{l.Words, pairOf(l.At), [2]int{l.Pixel.X, l.Pixel.Y}, l.InView, l.EndsWay})
	}
	var err error
	frame.Cells, err = cellsAround(view)
	return frame, err
}

func pairOf(p summarize.Point) pair {
	return pair{math.Round(100*float64(p.X)) / 100, math.Round(100*float64(p.Y)) / 100}
}

// cellsAround draws the points in their order, which has the floor first.
func cellsAround(view *summarize.View) (cells, error) {
	const reach = 160 // cells from the middle to an edge
	canvas := newCanvas(2*reach, 2*reach)
	for _, p := range view.Points {
		x, y, half := reach+float64(p.X)/view.CellSize, reach+float64(p.Y)/view.CellSize, 0.0
		if p.Class != summarize.ClassFloor {
			half = max(float64(p.Radius)/view.CellSize, 0.5) // a single cell would be lost on a phone
		}
		for row := int(y - half); row <= int(y+half); row++ {
			for column := int(x - half); column <= int(x+half); column++ {
				canvas.SetColorIndex(column, row, ink(p.Class))
			}
		}
	}
	return newCells(canvas, pair{-reach * view.CellSize, -reach * view.CellSize}, view.CellSize)
}

// Leased returns the frame with the time for which it is fresh, counted from when it was asked for. That is
// before its capture, so the page need not know how long it was waited for.
func (f Frame) Leased(asked time.Time, current live.State) Frame {
	lasts := current.StaleAfter
	if f.Image != "" && len(current.Sensors) > 0 {
		lasts = current.Sensors[0].StaleAfter
	}
	if !current.Stale {
		f.FreshFor = max(clock.Age(f.captured.Sub(asked))+lasts, 0)
	}
	return f
}
