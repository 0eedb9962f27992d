package liveview

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/jpeg"
	"math"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/picture"
)

// cellsInRange sets the grain of the map: 5 cm at a range of 6 m.
const cellsInRange = 120

// Frame is a sight as the page draws it.
type Frame struct {
	Image      string             `json:"image"` // a data URL
	Classes    []class            `json:"classes"`
	Cell       float64            `json:"cell"` // metres along the side of a cell of the map
	RobotWidth float64            `json:"robot_width"`
	Range      float64            `json:"range"`
	Summary    *summarize.Summary `json:"summary"`
}

type class struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Runs   []run  `json:"runs"`
}

// run is a row of the map counted forward from the robot, a column counted to its left, and the
// number of cells from there leftwards.
type run [3]int

func newFrame(sight *Sight) (*Frame, error) {
	var encoded bytes.Buffer
	// Depth noise makes a PNG several times the size, which Wi-Fi would feel.
	if err := jpeg.Encode(&encoded, picture.Classes(sight.Frame, sight.View), &jpeg.Options{Quality: 88}); err != nil {
		return nil, err
	}
	view := sight.View
	frame := &Frame{
		Image: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes()),
		Cell:  view.Range / cellsInRange, RobotWidth: view.RobotWidth, Range: view.Range, Summary: sight.Summary,
	}
	for _, key := range picture.Legend() {
		colour := fmt.Sprintf("#%02x%02x%02x", key.Colour.R, key.Colour.G, key.Colour.B)
		frame.Classes = append(frame.Classes, class{key.Name, colour, runsOf(view.Points, key.Class, frame.Cell)})
	}
	return frame, nil
}

// runsOf returns the cells that hold points of a class. A point on its own is speckle, and is left out.
func runsOf(points []summarize.Point, wanted summarize.Class, cell float64) []run {
	cells := map[run]int{}
	for _, point := range points {
		if point.Class == wanted {
			cells[run{int(math.Floor(float64(point.X) / cell)), int(math.Floor(float64(point.Y) / cell))}]++
		}
	}
	runs := []run{}
	for start := range cells {
		if cells[run{start[0], start[1] - 1}] > 0 {
			continue
		}
		count := 1
		for cells[run{start[0], start[1] + count}] > 0 {
			count++
		}
		if count > 1 || cells[start] > 1 {
			runs = append(runs, run{start[0], start[1], count})
		}
	}
	return runs
}
