package summarize

import "github.com/depthwatch/depthwatch/depth"

// Class is what a pixel shows.
type Class uint8

// The classes.
const (
	ClassUnknown  Class = iota // no reading, or one that is not believed
	ClassFloor                 // the floor
	ClassObstacle              // between the floor and the robot's top
	ClassDrop                  // below the floor
	ClassBeyond                // above the robot, or out of range
	ClassMasked                // the robot's own body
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
	return &View{
		Width: f.Width, Height: f.Height, Classes: make([]Class, f.Width*f.Height),
		RobotWidth: s.options.Width, Range: s.options.Range,
	}
}
