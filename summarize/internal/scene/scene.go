// Package scene reads one frame: what stands around the robot, and how far its way is free.
//
// The kernel reduces the pixels to cells. Cells that hold an obstacle are gathered into sites on a
// map from above, and neighbouring sites into things. Cells are coarse, so each figure that matters
// is then measured again on the pixels of the one cell that decides it. The floor is walked along
// lanes, because only floor that is seen is free.
package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// Point is a place around the robot.
type Point = camera.Point

// Options describe the robot. Lengths are in metres.
type Options struct {
	Width, Height, Range float64
	Rig                  camera.Rig
	Kernel               kernel.Func
	Locate               kernel.LocateFunc
}

// Shape is a thing's geometry.
type Shape uint8

// The shapes. Those from Drop onwards are not solid.
const (
	Object Shape = iota
	Wall
	Low
	Overhang
	Drop
	Unknown
)

// Solid reports whether a thing of this shape was seen above the floor.
func (s Shape) Solid() bool { return s < Drop }

// Site is a small patch of the map that the robot cannot enter.
type Site struct {
	X           float64 // its near side
	Right, Left float64 // its extent in y
	Bottom, Top float64

	nearCell, topCell int32
	believed          bool // it is part of a thing
	square            uint32
}

// Middle returns the middle of the site's near side, on the floor.
func (s *Site) Middle() Point { return Point{X: s.X, Y: (s.Right + s.Left) / 2} }

// Nearest returns the site's nearest point, on the floor.
func (s *Site) Nearest() Point { return Point{X: s.X, Y: clamp(0, s.Right, s.Left)} }

// Within reports whether the site reaches into a strip of that half width along the x axis.
func (s *Site) Within(halfWidth float64) bool { return s.Right < halfWidth && s.Left > -halfWidth }

// Thing is one obstacle.
type Thing struct {
	Shape       Shape
	Nearest     Point
	Right, Left Point // its ends, as the camera sees them
	Height      float64
	InTheWay    bool
	EndsWay     bool
	Sites       []int32 // indices into Scene.Sites
}

// Limit is what ends the free way.
type Limit uint8

// The limits.
const (
	AtRange    Limit = iota
	AtObstacle       // something solid
	AtDrop
	AtVoid  // something that returns nothing
	AtSight // the view of the floor
)

// Way is how far the robot could go straight on.
type Way struct {
	Free  float64
	Until Limit
	// Blind is where the view of the floor begins, and zero with no floor in view.
	Blind float64
}

// Scene holds what the latest frame shows. It is overwritten by the next, and allocates only when
// the lens changes.
type Scene struct {
	Options
	Camera camera.Camera
	Way    Way
	Things []Thing // nearest first
	Sites  []Site
	Fan    [FanLanes]Lane
	Probes [ProbeRows][ProbeColumns]float32 // depths in metres on a coarse grid; zero for none

	floor                 floor.Estimate
	noise                 float64 // the deviation of a pixel's inverse depth, in 1/m
	minRange              float64 // the depth inside which this frame is not known to return anything
	furthest              float64 // the greatest depth among the probes
	tolerance             tolerance
	cells                 cells
	patchwork             patchwork
	ranks                 []rank // of each site
	chart                 chart
	lanes                 []lane // across the robot's width
	stations, fanStations []float64
	headings              [FanLanes]Point
}

// New returns a scene that has seen no frame.
func New(options Options) *Scene {
	s := &Scene{
		Options:     options,
		Camera:      camera.New(options.Rig),
		Things:      make([]Thing, 0, MaxThings),
		ranks:       make([]rank, maxSites),
		Sites:       make([]Site, 0, maxSites),
		headings:    fanHeadings(),
		lanes:       make([]lane, min(maxLanes, 1+2*int(math.Ceil((options.Width/2-laneInset)/laneSpacing)))),
		stations:    spaced(options.Range, stationBase, stationShare),
		fanStations: spaced(options.Range, 0.1, 0.14),
	}
	s.chart.init()
	return s
}

// Reduce runs the kernel over a valid frame, and reports whether it is from another camera than
// the last.
func (s *Scene) Reduce(f *depth.Frame, estimate floor.Estimate) (newCamera bool) {
	s.floor = estimate
	if newCamera = s.Camera.Set(f, estimate.Plane); newCamera {
		s.cells = newCells(&s.Camera)
		s.noise = 0
		s.probe()
	}
	s.tolerance = s.tolerate()
	s.cells.reduce(&s.Camera, s.tolerance, s.Kernel)
	s.probe() // while the frame is in the cache; the noise that it finds serves the next frame
	return newCamera
}

// Interpret turns the cells of the last [Scene.Reduce] into things and the way ahead.
func (s *Scene) Interpret() {
	s.gatherSites()
	blocker, blocked := s.firstInTheWay()
	s.Way = Way{Free: s.Range}
	if blocked {
		s.Way = Way{Free: max(blocker.X, 0), Until: AtObstacle}
	}
	edge := s.walkAhead()
	s.heedDoubt()
	s.checkReturns()
	s.findThings(blocker)
	s.walkFan()
	s.addEdges(edge)
	s.sortThings()
}

// heedDoubt ends the way where a surface begins that may be level, but is not known for the floor.
// The camera is then not level as guessed, so its depths are longer than the distances.
func (s *Scene) heedDoubt() {
	const agreement = 0.05 // metres
	if begins := max(s.Camera.Origin.X+s.floor.Doubt, 0); s.floor.Doubt > 0 && begins < s.Way.Free-agreement {
		s.Way.Free, s.Way.Until = begins, AtSight
	}
}

// FloorKnown reports whether heights above the floor mean anything.
func (s *Scene) FloorKnown() bool { return !s.floor.Guessed }

func (s *Scene) fitted() bool { return s.floor.Source == floor.Fitted }

// tolerance tells obstacles from the floor below them and the free space above.
// A point at depth z is an obstacle from base + slope × z above the floor, up to top.
type tolerance struct{ base, slope, top float64 }

func (t tolerance) at(z float64) float64 { return t.base + t.slope*z }

func (s *Scene) tolerate() tolerance {
	const (
		rough   = 0.035 // metres: mats, sills and the waves in a stereo floor
		fitted  = 0.012 // radians that a fitted floor may be out
		assumed = 0.035 // and one that is not seen
	)
	height := s.Camera.Origin.Z
	switch {
	case s.floor.Guessed:
		// The camera could be anywhere on the robot, so its height counts both up and down.
		return tolerance{base: height - s.Height, top: height + s.Height}
	case s.fitted():
		// An error in inverse depth moves a floor point by height × depth × error.
		return tolerance{base: rough, slope: fitted + min(1.3*height*s.noise, 0.05), top: s.Height}
	}
	return tolerance{base: rough, slope: fitted + assumed, top: s.Height}
}

// Scatter returns how far readings of a surface at depth z spread about it, in metres.
func (s *Scene) Scatter(z float64) float64 { return 0.02 + 2.5*s.noise*z*z }

// isBody reports whether a point is within the robot's outline, and so part of it.
func (s *Scene) isBody(p Point) bool {
	return p.X < bodyMargin && math.Abs(p.Y) < s.Width/2+bodyMargin
}

const bodyMargin = 0.02 // metres

// clamp, lesser and greater are for the inner loops: the built-in min and max of floats spend
// several instructions on NaN and the sign of zero.
func clamp(x, low, high float64) float64 { return lesser(greater(x, low), high) }

func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}
