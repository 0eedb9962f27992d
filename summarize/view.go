package summarize

import (
	"image"
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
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
// Its lengths are in metres.
type View struct {
	Width, Height int
	Classes       []Class // a class for each pixel, row by row
	// Points is the map from above: the cells of floor that were seen, and the marks of obstacles and drops.
	Points   []Point
	CellSize float64
	Path     []Point // that the steer follows; empty for none
	Labels   []Label

	RobotWidth, RobotLength float64
	RobotFront              float64 // from the base to the front edge
	Range                   float64
}

// Point is a place on the floor, in metres from the middle of the robot's front: X forward, Y left.
type Point struct {
	X, Y   float32
	Radius float32 // of a mark
	Class  Class
}

// Label is one of the things that the sentence tells of.
type Label struct {
	ID      int    // of its obstacle
	Words   string // its name and its distance, as the sentence has them
	At      Point
	EndsWay bool
	// Pixel shows it if it is InView, and is otherwise on the frame's edge, on its side.
	Pixel  image.Point
	InView bool
}

// View classifies every pixel of f, which must be the frame last given to [Summarizer.Frame].
// It allocates, and takes far longer than the summary: see [Summarizer.CopyMoment].
func (s *Summarizer) View(f *depth.Frame) *View {
	var m Moment
	s.CopyMoment(&m, f)
	return m.View()
}

// View classifies every pixel of the frame, if there is one, and lays out the map.
func (m *Moment) View() *View {
	view := &View{CellSize: grid.CellSize, RobotWidth: m.robot.Width, RobotLength: m.robot.Length, RobotFront: m.robot.Front, Range: m.robot.Range}
	if f := m.Frame; f != nil {
		view.Width, view.Height, view.Classes = f.Width, f.Height, make([]Class, f.Width*f.Height)
	}
	for i := 0; m.hasCamera && i < len(view.Classes); i++ {
		view.Classes[i] = Class(m.camera.Classify(i%view.Width, i/view.Width))
	}
	for x := grid.CellSize/2 - grid.Reach; x < grid.Reach; x += grid.CellSize {
		for y := grid.CellSize/2 - grid.Reach; y < grid.Reach; y += grid.CellSize {
			if p := (geom.Vec2{X: x, Y: y}); m.grid.Floor(m.edge.Apply(p)).Age < clearance.StaleAge {
				view.Points = append(view.Points, pointAt(p, ClassFloor))
			}
		}
	}
	for layer := range m.grid.Layers() {
		for _, mark := range m.grid.Marks(layer) {
			point := pointAt(mark.Local, [...]Class{sense.Solid: ClassObstacle, sense.Drop: ClassDrop, sense.Void: ClassUnknown, sense.Unseen: ClassUnknown}[mark.Kind])
			point.Radius = mark.Radius
			view.Points = append(view.Points, point)
		}
	}
	for _, p := range m.path {
		view.Path = append(view.Path, pointAt(m.edge.Local(p), ClassFloor))
	}
	for _, c := range [...]*clause{&m.told.ahead, &m.told.left, &m.told.right} {
		if c.valid && c.ID != 0 {
			view.Labels = append(view.Labels, m.label(c))
		}
	}
	return view
}

func pointAt(p geom.Vec2, class Class) Point {
	return Point{X: float32(p.X), Y: float32(p.Y), Class: class}
}

func (m *Moment) label(c *clause) Label {
	at, endsWay := geom.Heading(c.Bearing*geom.Degree).Scale(c.Distance), c == &m.told.ahead
	if endsWay { // where the robot would meet it, which need not be its nearest point
		at = geom.Vec2{X: m.Summary.Ahead.Free, Y: min(max(at.Y, -m.robot.Width/2), m.robot.Width/2)}
	}
	words := appendMetres(append(c.AppendName(nil), ' '), c.decimetres)
	label := Label{ID: c.ID, Words: string(words), At: pointAt(at, ClassObstacle), EndsWay: endsWay}
	if !m.hasCamera {
		return label
	}
	// Of the pixels above its place, the one whose reading agrees best shows it.
	const step = 0.05 // metres
	top, least := min(c.Height, m.robot.Height), math.Inf(1)
	for height := 0.0; height <= max(top, 0); height += step {
		u, v, z, inView := m.camera.Project(at.Up(height))
		if !inView {
			continue
		}
		if apart := max(math.Abs(m.camera.Depth(u, v)-z), z/10) + math.Abs(height-top/2)/100; apart < least {
			least, label.Pixel, label.InView = apart, image.Pt(u, v), true
		}
	}
	if !label.InView {
		seen := m.camera.Base.Local(at)
		across := min(max(0.5-seen.Y*m.camera.Fx/max(seen.X, step)/float64(m.Frame.Width), 0), 1)
		label.Pixel = image.Pt(int(across*float64(m.Frame.Width-1)), m.Frame.Height-1)
	}
	return label
}
