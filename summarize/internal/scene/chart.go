package scene

import "math/bits"

// chart is the map from above. It is drawn in perspective, as from a point behind the robot, so
// that its squares grow with distance as a depth camera's errors do: from 6 by 11 cm at the robot's
// front to 25 by 22 cm at 6 m.
type chart struct {
	squares  [chartSize]uint16   // the number of each one's site, from 1; zero for none
	heaps    [1 + chartSize]heap // by number
	rows     [1 << 10]chartRow   // by forward distance
	occupied []int32             // the square of each site
	members  []int32             // sites, ordered by thing
	groups   []group
}

// chartRow is the row for 32 mm of forward distance.
type chartRow struct {
	middle  int32 // the square that starts at y = 0
	columns int32 // to 65536 mm
}

const (
	chartRows, chartColumns = 76, 64
	chartSize               = chartRows * chartColumns
	maxSites                = chartRows*chartColumns + FanLanes + 1
)

func (c *chart) init() {
	const (
		eye                 = 6.0     // metres behind the robot
		rowsPer, columnsPer = 570, 53 // for each 1/m of nearness, and each unit of slope from the eye
	)
	for i := range c.rows {
		nearness := 1 / (eye + 0.032*float64(i))
		row := min(int32((1/eye-nearness)*rowsPer), chartRows-1)
		c.rows[i] = chartRow{row*chartColumns + chartColumns/2, int32(65.536 * nearness * columnsPer)}
	}
	for i := range c.heaps {
		c.heaps[i] = emptyHeap
	}
	c.occupied, c.members = make([]int32, 0, maxSites), make([]int32, 0, 2*maxSites)
	c.groups = make([]group, 0, maxSites)
}

// place returns the square that holds a point given in millimetres. What lies behind the chart or
// beside it joins its edge.
func (c *chart) place(x, y int64) int32 {
	row := c.rows[max(x, 0)>>5&int64(len(c.rows)-1)]
	return row.middle + int32(min(max(y*int64(row.columns)>>16, -chartColumns/2), chartColumns/2-1))
}

// site returns the index of the site in a square, or -1.
func (c *chart) site(place int32) int32 { return int32(c.squares[place]) - 1 }

// Covers reports whether this frame shows a site that stands for an earlier one.
func (s *Scene) Covers(earlier *Site) bool {
	const slack = 0.05 // metres
	middle := earlier.Middle()
	i := s.chart.site(s.chart.place(int64(1000*middle.X), int64(1000*middle.Y)))
	return i >= 0 && s.Sites[i].X < earlier.X+slack
}

// eachGroup calls visit with each set of sites in touching squares. Close by, where rows are
// shallow, one empty row between them is bridged.
func (s *Scene) eachGroup(visit func(sites []int32)) {
	const pad, closeRows = 2, 16
	c := &s.chart
	var waiting [pad + chartRows + pad]uint64 // a bit for each square that is in no group yet
	for _, place := range c.occupied {
		waiting[pad+place/chartColumns] |= 1 << (place % chartColumns)
	}
	members := c.members[:0]
	for row := range int32(chartRows) {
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
				members[next] = c.site(int32(place))
			}
			visit(members[start:len(members):len(members)])
		}
	}
	c.members = members
}
