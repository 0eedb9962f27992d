package summarize

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// Class is what a pixel shows.
type Class uint8

// The classes.
const (
	ClassUnknown  = Class(scene.ClassUnknown)  // no reading, or one that is not believed
	ClassFloor    = Class(scene.ClassFloor)    // the floor
	ClassObstacle = Class(scene.ClassObstacle) // between the floor and the robot's top
	ClassDrop     = Class(scene.ClassDrop)     // below the floor
	ClassBeyond   = Class(scene.ClassBeyond)   // above the robot, or out of range
	ClassMasked   = Class(scene.ClassMasked)   // the robot's own body
)

// View is how a frame was understood, for pictures. It shares no memory with the Summarizer.
type View struct {
	Width, Height int
	Classes       []Class // a class for each pixel, row by row
	// Points is the map from above: a sample of the floor, and the obstacles and drops.
	Points     []Point
	RobotWidth float64 // metres
	Range      float64 // metres
}

// Point is a place on the floor, in metres from the middle of the robot's front: X forward, Y left.
type Point struct {
	X, Y  float32
	Class Class
}

// View classifies every pixel of f, which must be the frame last given to [Summarizer.Frame].
// It allocates, and takes far longer than the summary.
func (s *Summarizer) View(f *depth.Frame) *View {
	const spacing = 3 // pixels between the points of the map
	view := &View{
		Width: f.Width, Height: f.Height, Classes: make([]Class, f.Width*f.Height),
		RobotWidth: s.options.Width, Range: s.options.Range,
	}
	cam := &s.scene.Camera
	if cam.Width != f.Width || cam.Height != f.Height {
		return view
	}
	cam.Frame = f // the caller may hold a copy, with the original already reused
	for v := range f.Height {
		for u := range f.Width {
			class, p := s.scene.Classify(u, v)
			view.Classes[v*f.Width+u] = Class(class)
			mapped := class == scene.ClassFloor || class == scene.ClassObstacle || class == scene.ClassDrop
			if mapped && u%spacing == 0 && v%spacing == 0 {
				view.Points = append(view.Points, Point{X: float32(p.X), Y: float32(p.Y), Class: Class(class)})
			}
		}
	}
	s.tracker.Held(func(site *scene.Site, _ scene.Point) {
		view.Points = append(view.Points, Point{X: float32(site.X), Y: float32(site.Middle().Y), Class: ClassObstacle})
	})
	return view
}
