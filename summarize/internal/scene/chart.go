package scene

// chart is the map from above. It is drawn in perspective, as from a point behind the robot, so
// that its squares grow with distance as a depth camera's errors do: from 6 by 11 cm at the robot's
// front to 25 by 22 cm at 6 m.
type chart struct {
	squares  [chartSize]square // an empty frame surrounds those in use
	rows     [1 << 10]chartRow // by forward distance
	occupied []int32           // the square of each site
	members  []int32           // sites, ordered by thing
	counts   []int32
	groups   []group
}

// chartRow is the row for 32 mm of forward distance.
type chartRow struct {
	middle  int32 // the square that starts at y = 0
	columns int32 // to 65536 mm
}

const (
	chartRows, chartColumns = 76, 64
	chartStride             = chartColumns + 2
	chartSize               = (chartRows + 2) * chartStride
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
		c.rows[i] = chartRow{row*chartStride + 1 + chartColumns/2, int32(65.536 * nearness * columnsPer)}
	}
	c.occupied, c.members = make([]int32, 0, maxSites), make([]int32, 0, maxSites)
	c.counts, c.groups = make([]int32, maxSites+1), make([]group, 0, maxSites)
}

// place returns the square that holds a point given in millimetres. What lies behind the chart or
// beside it joins its edge.
func (c *chart) place(x, y int64) int32 {
	row := c.rows[max(x, 0)>>5&int64(len(c.rows)-1)]
	return row.middle + int32(min(max(y*int64(row.columns)>>16, -chartColumns/2), chartColumns/2-1))
}

// Covers reports whether this frame shows a site that stands for an earlier one.
func (s *Scene) Covers(earlier *Site) bool {
	const slack = 0.05 // metres
	middle := earlier.Middle()
	i := s.chart.squares[s.chart.place(int64(1000*middle.X), int64(1000*middle.Y))].site
	return i != 0 && s.Sites[i-1].X < earlier.X+slack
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
			if neighbour := s.chart.squares[s.chart.occupied[i]+step].site; neighbour != 0 {
				s.join(int32(i), neighbour-1)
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
