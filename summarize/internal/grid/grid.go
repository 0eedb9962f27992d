// Package grid is the map: a window of cells that is fixed to the world, and rolls with the robot.
//
// A cell holds when its floor was last seen and how high that is, and for each sensor a mark of what
// stands there. One rule writes it: a hit marks, seeing through clears, and no return or occlusion
// never clears. Age leads to unknown, never to free. Times are in seconds.
package grid

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// The window.
const (
	CellSize = 0.05 // metres
	Side     = 256  // cells
	// Reach is how far the window reaches from the robot along either axis, in metres.
	Reach = (Side/2 - 2) * CellSize
)

// Grid is the map. It allocates nothing after [New].
type Grid struct {
	footprint geom.Footprint
	floor     *[Side * Side]cell
	checked   *[Side * Side]bool // see [Grid.Unchecked]
	layers    []layer
	// The window's middle, in cells, and the robot's front edge at the latest update.
	column, row int
	edge        geom.Pose
	now         float64
	expired     int // the row whose old floor was last forgotten
}

// New returns an empty grid with a layer for each of some sensors.
func New(footprint geom.Footprint, sensors int) *Grid {
	g := &Grid{
		footprint: footprint, floor: new([Side * Side]cell), checked: new([Side * Side]bool), layers: make([]layer, sensors), edge: geom.Origin(),
	}
	for i := range g.layers {
		g.layers[i] = layer{marks: make([]Mark, 0, maxMarks), index: new([Side * Side]uint16)}
	}
	return g
}

// Reset forgets everything.
func (g *Grid) Reset() {
	clear(g.floor[:])
	clear(g.checked[:])
	g.Remove(func(*Mark) bool { return true })
}

// cellOf returns the column or row that holds a coordinate.
func cellOf(metres float64) int { return int(math.Floor(metres * (1 / CellSize))) }

// indexOf returns where the cell of a place is stored. Cells stay put as the window moves.
func indexOf(p geom.Vec2) uint16 { return uint16(uint8(cellOf(p.Y)))<<8 | uint16(uint8(cellOf(p.X))) }

// holds reports whether a place is in the window.
func (g *Grid) holds(p geom.Vec2) bool {
	return math.Abs(p.X-g.edge.At.X) < Reach && math.Abs(p.Y-g.edge.At.Y) < Reach
}

// roll moves the window to the robot, and empties the cells that come into it.
func (g *Grid) roll(edge geom.Pose) {
	g.edge = edge
	column, row := cellOf(edge.At.X), cellOf(edge.At.Y)
	for i := range min(max(column-g.column, g.column-column), Side) {
		entering := int(uint8(min(column, g.column) + i + Side/2))
		for at := entering; at < Side*Side; at += Side {
			g.floor[at], g.checked[at] = 0, false
		}
	}
	for i := range min(max(row-g.row, g.row-row), Side) {
		entering := int(uint8(min(row, g.row)+i+Side/2)) * Side
		clear(g.floor[entering:][:Side])
		clear(g.checked[entering:][:Side])
	}
	g.column, g.row = column, row
}
