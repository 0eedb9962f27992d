package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// chart is the map from above. It is drawn in perspective, as from a point chartEye behind the
// robot, so that its squares grow with distance as a depth camera's errors do: from 6 by 11 cm at
// the robot's front to 25 by 22 cm at 6 m.
type chart struct {
	// squares holds 1 + the index of each square's site. An empty frame surrounds them.
	squares    [(chartRows + 2) * chartStride]uint16
	candidates []candidate // cells that may be in the robot's way
	members    []int32     // sites, ordered by thing
	counts     []int32
	groups     []group
}

const (
	chartEye                = 6.0 // metres
	chartRows, chartColumns = 75, 64
	chartStride             = chartColumns + 2
	rowsPer, columnsPer     = 570, 53 // for each 1/m of nearness, and each unit of slope from the eye
	maxSites                = chartRows*chartColumns + FanLanes + 1
)

// candidate is a cell with the forward distance of its nearest obstacle.
type candidate struct {
	x    float32
	cell int32
}

func newChart() chart {
	return chart{
		members: make([]int32, 0, maxSites),
		counts:  make([]int32, maxSites+1),
		groups:  make([]group, 0, maxSites),
	}
}

// place returns the square that holds a point. What lies off the chart joins its edge.
func (c *chart) place(x, y float64) int32 {
	nearness := 1 / (chartEye + greater(x, 0))
	row := min(int32((1/chartEye-nearness)*rowsPer), chartRows-1)
	column := min(max(int32(y*nearness*columnsPer+chartColumns/2), 0), chartColumns-1)
	return (row+1)*chartStride + column + 1
}

// Covers reports whether this frame shows a site that stands for an earlier one.
func (s *Scene) Covers(earlier *Site) bool {
	const slack = 0.05 // metres
	middle := earlier.Middle()
	i := s.chart.squares[s.chart.place(middle.X, middle.Y)]
	return i != 0 && s.Sites[i-1].X < earlier.X+slack
}

// cellDepth returns the depth of a cell's nearest obstacle, in metres.
func (s *Scene) cellDepth(cell int32) float64 {
	return (float64(s.cells.near[cell]) + float64(s.Camera.Least)) * s.Camera.Frame.Unit
}

// cellPoint returns the place of a cell's nearest obstacle, as if it were at the cell's centre.
func (s *Scene) cellPoint(cell int32) Point {
	ray := s.cells.rays[cell]
	return s.Camera.Origin.Plus(s.Camera.Along(float64(ray.x), float64(ray.y)), s.cellDepth(cell))
}

// gatherSites puts every cell that holds an obstacle on the chart, from the bottom of the image up.
func (s *Scene) gatherSites() {
	c, cam := &s.chart, &s.Camera
	for i := range s.Sites {
		c.squares[s.Sites[i].place] = 0
	}
	if len(s.cells.near) > cap(c.candidates) {
		c.candidates = make([]candidate, 0, len(s.cells.near))
	}
	s.Sites, c.candidates = s.Sites[:0], c.candidates[:0]

	// A steep camera sees what is in range at a depth greater than the range.
	deepest := (s.Range + cam.Origin.Range() + s.Height + cam.Origin.Z) / cam.Frame.Unit
	noReading := kernel.Cell(min(deepest, math.MaxUint16) - float64(cam.Least))
	blur, halfWidth := s.cells.blur(cam), s.Width/2
	for i := len(s.cells.near) - 1; i >= 0; i-- {
		if s.cells.near[i] >= noReading {
			continue
		}
		cell := int32(i)
		z, ray := s.cellDepth(cell), s.cells.rays[i]
		p := cam.Origin.Plus(cam.Along(float64(ray.x), float64(ray.y)), z)
		if p.X > s.Range || s.isBody(p) {
			continue
		}
		if math.Abs(p.Y)-z*blur.Y < halfWidth {
			c.candidates = append(c.candidates, candidate{float32(p.X), cell})
		}
		place := c.place(p.X, p.Y)
		if c.squares[place] == 0 {
			s.Sites = append(s.Sites, Site{
				X: p.X, Right: p.Y, Left: p.Y, Bottom: p.Z, Top: p.Z,
				nearCell: cell, topCell: cell, place: place, group: int32(len(s.Sites)),
			})
			c.squares[place] = uint16(len(s.Sites))
			continue
		}
		s.Sites[c.squares[place]-1].include(p, cell)
	}
}

func (s *Site) include(p Point, cell int32) {
	if p.X < s.X {
		s.X, s.nearCell = p.X, cell
	}
	if p.Z > s.Top {
		s.Top, s.topCell = p.Z, cell
	}
	s.Right, s.Left, s.Bottom = lesser(s.Right, p.Y), greater(s.Left, p.Y), lesser(s.Bottom, p.Z)
}

// connectSites joins sites in touching squares. Close by, where rows are shallow, it bridges one.
func (s *Scene) connectSites() {
	const close = 1.2 // metres
	steps := [...]int32{1, chartStride - 1, chartStride, chartStride + 1, 2*chartStride - 1, 2 * chartStride, 2*chartStride + 1}
	for i := range s.Sites {
		reach := steps[:4]
		if s.Sites[i].X < close {
			reach = steps[:]
		}
		for _, step := range reach {
			if neighbour := s.chart.squares[s.Sites[i].place+step]; neighbour != 0 {
				s.join(int32(i), int32(neighbour-1))
			}
		}
	}
}

func (s *Scene) join(a, b int32) {
	a, b = s.root(a), s.root(b)
	s.Sites[max(a, b)].group = min(a, b)
}

func (s *Scene) root(i int32) int32 {
	for s.Sites[i].group != i {
		s.Sites[i].group = s.Sites[s.Sites[i].group].group
		i = s.Sites[i].group
	}
	return i
}

// eachGroup calls visit with the sites of each joined group.
func (s *Scene) eachGroup(visit func(sites []int32)) {
	// A counting sort by root. Afterwards ends[i] is where the members of root i end.
	members, ends := s.chart.members[:len(s.Sites)], s.chart.counts[:len(s.Sites)+1]
	s.chart.members = members
	clear(ends)
	for i := range s.Sites {
		s.Sites[i].group = s.root(int32(i))
		ends[s.Sites[i].group+1]++
	}
	for i := range s.Sites {
		ends[i+1] += ends[i]
	}
	for i := range s.Sites {
		members[ends[s.Sites[i].group]] = int32(i)
		ends[s.Sites[i].group]++
	}
	start := int32(0)
	for _, end := range ends[:len(s.Sites)] {
		if end > start {
			visit(members[start:end])
			start = end
		}
	}
}
