package plan

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// A path is searched for on cells twice the size of the grid's, around the robot.
const (
	cellSize = 2 * grid.CellSize
	side     = grid.Side / 2

	maxRefusals = 8
)

// Planner finds paths. Unseen floor counts as passable, so a path is a hope and no promise. It
// allocates nothing after [NewPlanner].
type Planner struct {
	// Path leads from the robot towards the goal, in the world. It is empty if there is none.
	Path []geom.Vec2

	// Searched is the number of cells that the last search went through.
	Searched int
	// Refused holds places where the robot could not follow a path. Each makes the way past it dearer.
	Refused []geom.Vec2

	robot *sense.Robot
	first geom.Vec2 // the middle of cell 0
	// gaps holds the squared distance from each cell's middle to the nearest mark, less its berth.
	gaps     [side * side]float32
	refusals [side * side]uint8   // that are near each cell
	costs    [side * side]float32 // of the best way to each cell; zero until there is one
	parent   [side * side]uint8   // the index in steps that led there
	open     []node               // a binary heap
}

// node is a cell under the bits of its estimated cost, which are in that cost's order.
type node uint64

func newNode(estimate float32, cell int) node {
	return node(math.Float32bits(estimate))<<32 | node(cell)
}

// NewPlanner returns a planner for a robot.
func NewPlanner(robot *sense.Robot) *Planner {
	return &Planner{
		robot: robot, Path: make([]geom.Vec2, 0, side*side/4), Refused: make([]geom.Vec2, 0, maxRefusals), open: make([]node, 0, 2*side*side),
	}
}

func (p *Planner) middle(cell int) geom.Vec2 {
	return p.first.Add(geom.Vec2{X: float64(uint(cell) % side), Y: float64(uint(cell) / side)}.Scale(cellSize))
}

// Plan searches with A* for a path from the base to a goal, which may lie beyond the grid.
// The path ends within reach metres of the goal, or at the grid's edge.
func (p *Planner) Plan(g *grid.Grid, base, goal geom.Vec2, reach float64) {
	const start = side*side/2 + side/2
	steps := [...]struct {
		offset int
		length float32
	}{
		{1, 1},
		{-1, 1},
		{side, 1},
		{-side, 1},
		{side + 1, math.Sqrt2},
		{side - 1, math.Sqrt2},
		{-side + 1, math.Sqrt2},
		{-side - 1, math.Sqrt2},
	}
	p.Path, p.first = p.Path[:0], base.Sub(geom.Vec2{X: 1, Y: 1}.Scale(side/2*cellSize))
	p.measureGaps(g)
	p.countRefusals()
	clear(p.costs[:])
	// A robot that already stands too near to something may still move away from it.
	halfWidth := p.robot.Width / 2
	tight, roomy := min(float32(halfWidth*halfWidth), p.gaps[start]), float32((halfWidth+comfort)*(halfWidth+comfort))
	p.open, p.costs[start] = append(p.open[:0], newNode(0, start)), 1
	for p.Searched = 0; len(p.open) > 0; p.Searched++ {
		cell := int(p.pop())
		cost, at := p.costs[cell], p.middle(cell)
		if cost < 0 {
			continue
		}
		if column, row := cell%side, cell/side; at.Sub(goal).Dot(at.Sub(goal)) < reach*reach || column == 0 || row == 0 || column == side-1 || row == side-1 {
			for ; cell != start && len(p.Path) < cap(p.Path); cell -= steps[p.parent[cell]].offset {
				p.Path = append(p.Path, p.middle(cell))
			}
			slices.Reverse(p.Path)
			return
		}
		p.costs[cell] = -1 // done
		toll := 1 + crampedCost*max(roomy-p.gaps[cell], 0)/(roomy-float32(halfWidth*halfWidth)) + refusedCost*float32(p.refusals[cell])
		if math.IsInf(g.Floor(at).Age, 1) {
			toll += unseenCost
		}
		for i, step := range &steps {
			next, through := cell+step.offset, cost+toll*step.length
			if old := p.costs[next]; (old == 0 || through < old-slight) && p.gaps[next] >= tight && len(p.open) < cap(p.open) {
				p.costs[next], p.parent[next] = through, uint8(i)
				p.push(newNode(through+float32(p.middle(next).To(goal)*(greed/cellSize)), next))
			}
		}
	}
}

// Refuse adds a place to p.Refused, in place of the oldest if there are many.
func (p *Planner) Refuse(place geom.Vec2) {
	if len(p.Refused) == maxRefusals {
		p.Refused = slices.Delete(p.Refused, 0, 1)
	}
	p.Refused = append(p.Refused, place)
}

// countRefusals fills p.refusals. Each counts in a square as wide as the robot.
func (p *Planner) countRefusals() {
	clear(p.refusals[:])
	half := int(p.robot.Width/(2*cellSize) + 0.5)
	for _, place := range p.Refused {
		at := place.Sub(p.first).Scale(1 / cellSize)
		for row := max(int(at.Y+0.5)-half, 0); row <= min(int(at.Y+0.5)+half, side-1); row++ {
			for column := max(int(at.X+0.5)-half, 0); column <= min(int(at.X+0.5)+half, side-1); column++ {
				p.refusals[row*side+column]++
			}
		}
	}
}

// measureGaps fills p.gaps, as far from each mark as matters.
func (p *Planner) measureGaps(g *grid.Grid) {
	for i := range p.gaps {
		p.gaps[i] = math.MaxFloat32
	}
	for layer := range g.Layers() {
		marks := g.Marks(layer)
		for i := range marks {
			berth, _ := marks[i].Berth()
			radius, less := (p.robot.Width/2+comfort+berth)/cellSize, float32(berth*(p.robot.Width+berth))
			at := marks[i].At.Sub(p.first).Scale(1 / cellSize)
			// A mark that is beside one already measured adds nothing, and most are.
			if column, row := uint(at.X+0.5), uint(at.Y+0.5); column < side && row < side && p.gaps[row*side+column] <= max(cellSize*cellSize/2-less, 0) {
				continue
			}
			first, last := max(int(at.X-radius+1), 0), min(int(at.X+radius), side-1)
			for row := max(int(at.Y-radius+1), 0); row <= min(int(at.Y+radius), side-1) && first <= last; row++ {
				x, y := float32((float64(first)-at.X)*cellSize), float32((float64(row)-at.Y)*cellSize)
				gaps := p.gaps[row*side:][first : last+1]
				for j := range gaps {
					// The bits of a positive float are in its order, and integers compare without a branch.
					gaps[j] = math.Float32frombits(min(math.Float32bits(gaps[j]), uint32(max(int32(math.Float32bits(x*x+y*y-less)), 0))))
					x += cellSize
				}
			}
		}
	}
}

func (p *Planner) push(n node) {
	i := len(p.open)
	p.open = p.open[:i+1]
	for ; i > 0 && p.open[(i-1)/2] > n; i = (i - 1) / 2 {
		p.open[i] = p.open[(i-1)/2]
	}
	p.open[i] = n
}

func (p *Planner) pop() (cell int32) {
	// The last node stays where it is meanwhile, so that every left child has one to its right.
	heap, end := p.open, len(p.open)-1
	cell, last, i := int32(heap[0]), heap[end], 0
	for child := 1; child < end; i, child = child, 2*child+1 {
		right := 0
		if heap[child+1] < heap[child] {
			right = 1
		}
		if child += right; heap[child] >= last {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], p.open = last, heap[:end]
	return cell
}
