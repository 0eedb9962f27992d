package summarize

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Class is what a pixel shows.
type Class uint8

// The classes.
const (
	ClassUnknown  = Class(sense.ClassUnknown)  // no reading, or one that is not believed
	ClassFloor    = Class(sense.ClassFloor)    // the floor
	ClassObstacle = Class(sense.ClassObstacle) // between the floor and the robot's top
	ClassDrop     = Class(sense.ClassDrop)     // below the floor
	ClassBeyond   = Class(sense.ClassBeyond)   // above the robot, or out of range
	ClassMasked   = Class(sense.ClassMasked)   // the robot's own body
)

// View is how a frame was understood, for pictures. It shares no memory with the Summarizer.
type View struct {
	Width, Height int
	Classes       []Class // a class for each pixel, row by row
	// Points is the map from above: the cells of floor that were seen, and the marks of obstacles and drops.
	Points      []Point
	RobotWidth  float64 // metres
	RobotLength float64 // metres
	Range       float64 // metres
}

// Point is a place on the floor, in metres from the middle of the robot's front: X forward, Y left.
type Point struct {
	X, Y  float32
	Class Class
}

// View classifies every pixel of f, which must be the frame last given to [Summarizer.Frame].
// It allocates, and takes far longer than the summary.
func (s *Summarizer) View(f *depth.Frame) *View {
	view := &View{
		Width: f.Width, Height: f.Height, Classes: make([]Class, f.Width*f.Height),
		RobotWidth: s.robot.Width, RobotLength: s.robot.Length, Range: s.robot.Range,
	}
	for _, from := range s.sensors {
		if cam := from.camera; from.name == f.Sensor && cam != nil && cam.Width == f.Width && cam.Height == f.Height {
			cam.Frame = f // the caller may hold a copy, with the original already reused
			for i := range view.Classes {
				view.Classes[i] = Class(cam.Classify(i%f.Width, i/f.Width))
			}
		}
	}
	add := func(p geom.Vec2, class Class) {
		view.Points = append(view.Points, Point{float32(p.X), float32(p.Y), class})
	}
	edge := s.robot.Edge(s.base)
	for x := -grid.Reach; x < grid.Reach; x += grid.CellSize {
		for y := -grid.Reach; y < grid.Reach; y += grid.CellSize {
			if p := (geom.Vec2{X: x, Y: y}); s.grid.Floor(edge.Apply(p)).Age < staleAge {
				add(p, ClassFloor)
			}
		}
	}
	for layer := range s.grid.Layers() {
		for _, m := range s.grid.Marks(layer) {
			add(m.Local, [...]Class{sense.Solid: ClassObstacle, sense.Drop: ClassDrop, sense.Void: ClassUnknown}[m.Kind])
		}
	}
	return view
}
