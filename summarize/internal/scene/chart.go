package scene

import (
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// chart is the map from above, whose squares are those of [kernel.Square].
type chart struct {
	occupied squares           // those that hold a site
	loose    squares           // those that are no part of a wall
	sites    [chartSize]uint16 // the index of that site
	heaps    [chartSize]heap
	members  []int32 // sites, ordered by group
	groups   []group
}

// squares is a set of the chart's squares, with a word for each row.
type squares [kernel.ChartRows]uint64

func (q *squares) add(square uint32) { q[square/chartColumns] |= 1 << (square % chartColumns) }

const (
	chartColumns = kernel.ChartColumns
	chartSize    = kernel.ChartRows * chartColumns
	maxEdgeSites = FanLanes*(1+fillDepth) + 1
	maxSites     = chartSize + maxEdgeSites
)

func (c *chart) init() {
	for i := range c.heaps {
		c.heaps[i] = emptyHeap
	}
	c.members, c.groups = make([]int32, 0, 3*maxSites), make([]group, 0, maxSites)
}

// Covers reports whether this frame shows a site that stands for an earlier one.
func (s *Scene) Covers(earlier *Site) bool {
	const slack = 0.05 // metres
	square := uint32(kernel.Square(float32(1000*earlier.X), float32(500*(earlier.Right+earlier.Left))))
	if s.chart.occupied[square/chartColumns]>>(square%chartColumns)&1 == 0 {
		return false
	}
	site := &s.Sites[s.chart.sites[square]]
	return site.believed && site.X < earlier.X+slack
}

// Shows reports whether there is a site within about a square of p.
func (s *Scene) Shows(p Point) bool {
	square := int(kernel.Square(float32(1000*p.X), float32(1000*p.Y)))
	row, near := square/chartColumns, uint64(0)
	for _, columns := range s.chart.occupied[max(row-1, 0):min(row+2, kernel.ChartRows)] {
		near |= columns
	}
	return (near|near<<1|near>>1)>>(square%chartColumns)&1 != 0
}

// eachGroup calls visit with each set of sites in touching squares. Close by, where rows are
// shallow, one empty row between them is bridged.
func (s *Scene) eachGroup(among *squares, visit func(sites []int32)) {
	const pad, closeRows = 2, 16
	c := &s.chart
	var waiting [pad + kernel.ChartRows + pad]uint64 // a bit for each square that is in no group yet
	copy(waiting[pad:], among[:])
	members := c.members
	for row := range int32(kernel.ChartRows) {
		for waiting[pad+row] != 0 {
			start := len(members)
			members = append(members, row*chartColumns+int32(bits.TrailingZeros64(waiting[pad+row])))
			waiting[pad+row] &= waiting[pad+row] - 1
			for next := start; next < len(members); next++ {
				place := uint32(members[next])
				row, column := place/chartColumns, place%chartColumns
				beside := uint64(1)<<column | 2<<column | 1<<column>>1
				first, last := row+pad-1, row+pad+1
				if row < closeRows {
					first, last = first-1, last+1
				}
				for r := first; r <= last; r++ {
					for found := waiting[r] & beside; found != 0; found &= found - 1 {
						members = append(members, int32(r-pad)*chartColumns+int32(bits.TrailingZeros64(found)))
					}
					waiting[r] &^= beside
				}
				members[next] = int32(c.sites[place])
			}
			visit(members[start:len(members):len(members)])
		}
	}
	c.members = members
}
