package kernel

// The second kernel puts cells on a chart: a map from above, drawn in perspective as from a point
// behind the robot, so that its squares grow with distance as a depth camera's errors do. They are
// 6 by 11 cm at the robot's front, and 25 by 22 cm at 6 m. Lengths here are in millimetres.

// The size of the chart. It reaches 20 m.
const (
	ChartRows    = 76
	ChartColumns = 64
)

// Batch is the number of cells that are located at a time.
const Batch = 64

// Cells is a batch of cells with the rays of their centres.
type Cells struct {
	Near *[Batch]Cell
	X, Y *[Batch]float32
}

// Axis gives one coordinate of a point at raw depth z on ray (x, y):
// Origin + z·(Ahead + x·Right + y·Down).
type Axis struct{ Origin, Ahead, Right, Down float32 }

// Placing says where cells lie around the robot. The assembly relies on its layout.
type Placing struct {
	X, Y, Z   Axis
	Least     float32 // as Limits.Least
	Deepest   float32 // raw depths from this on are no obstacle
	Reach     float32 // nor is a greater x
	HalfWidth float32 // of the robot
	Body      float32 // what is this near to the robot's outline is the robot
	Blur      float32 // how far to the side a cell reaches, for each raw unit of depth
}

// Spots holds the places of a batch. Only those of the cells in Solid are defined.
// The assembly relies on its layout.
type Spots struct {
	X, Y, Z, Square [Batch]int32
	// Solid has a bit for each cell that holds an obstacle, and InWay for each of those that may
	// reach into the robot's way.
	Solid, InWay uint64
}

// LocateFunc fills spots for a batch of cells.
type LocateFunc func(spots *Spots, cells *Cells, placing *Placing)

// PortableLocate is the second kernel in plain Go.
func PortableLocate(spots *Spots, cells *Cells, p *Placing) {
	spots.Solid, spots.InWay = 0, 0
	for i, near := range cells.Near {
		z := float32(near) + p.Least
		if z >= p.Deepest {
			continue
		}
		rayX, rayY := cells.X[i], cells.Y[i]
		x, y := p.X.at(rayX, rayY, z), p.Y.at(rayX, rayY, z)
		aside := max(y, -y) - p.HalfWidth
		if x > p.Reach || max(x, aside) < p.Body {
			continue
		}
		spots.X[i], spots.Y[i], spots.Z[i] = int32(x), int32(y), int32(p.Z.at(rayX, rayY, z))
		spots.Square[i] = Square(x, y)
		spots.Solid |= 1 << i
		if aside < z*p.Blur {
			spots.InWay |= 1 << i
		}
	}
}

// at rounds each product by a conversion, which keeps the compiler from fusing it with a sum.
func (a *Axis) at(x, y, z float32) float32 {
	return a.Origin + float32(z*(a.Ahead+float32(x*a.Right)+float32(y*a.Down)))
}

// The chart's perspective. The generator of the assembly has a copy.
const (
	chartEye   = 6000 // behind the robot's front
	horizonRow = 95   // the row that an endless distance would have
	columnsPer = 53   // for each unit of slope from the eye
)

// Square returns the index of the chart's square that holds a point, counting row by row from the
// near right. What lies behind the chart or beside it joins its edge.
func Square(x, y float32) int32 {
	x = max(x, 0)
	nearness := 1 / (x + chartEye)
	row := min(float32(x*nearness)*horizonRow, ChartRows-1)
	column := min(max(float32(float32(y*nearness)*columnsPer)+ChartColumns/2, 0), ChartColumns-1)
	return int32(row)*ChartColumns + int32(column)
}
