package places

import (
	"container/heap"
	"math"
	"math/bits"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Bounds of a search.
const (
	searchMargin = 32     // tiles beyond the start and the goal
	mostSteps    = 60_000 // blocks; a floor of 20,000 m² has 31,000
	// unseenToll is what a block of unseen floor costs besides, in blocks.
	unseenToll = 1.5
	// greed overstates what is left to go, which makes the search quick and the way a little longer.
	greed = 1.45
)

// terrain is the cells on which a way may lead.
type terrain int

const (
	seenFloor  terrain = iota // those that were seen to be free
	anyFloor                  // those that nothing is known to bar
	emptyRooms                // those that nothing would bar, had nothing come
)

// field is a sheet with the present laid over it, between two tiles.
type field struct {
	sheet     *sheet
	width     float64
	low, high point
	plots     []*plot
	// These are the present's.
	seen      map[point]*blocks
	obstacles map[point][]obstacle
}

// plot is one tile of a field.
type plot struct {
	seen, barred, walled blocks
	reached              blocks // by the search under way
}

func newField(s *sheet, n *Nearby, width float64, start, goal point) *field {
	f := &field{sheet: s, width: width, seen: make(map[point]*blocks), obstacles: make(map[point][]obstacle)}
	a, b := start.tile(), goal.tile()
	f.low, f.high = point{min(a.x, b.x), min(a.y, b.y)}.add(-3, -3), point{max(a.x, b.x), max(a.y, b.y)}.add(3, 3)
	if len(s.tiles) > 0 {
		low, high := s.extent()
		f.low = point{clamp(low.x-1, f.low.x-searchMargin, f.low.x), clamp(low.y-1, f.low.y-searchMargin, f.low.y)}
		f.high = point{clamp(high.x+1, f.high.x, f.high.x+searchMargin), clamp(high.y+1, f.high.y, f.high.y+searchMargin)}
	}
	f.plots = make([]*plot, (f.high.x-f.low.x+1)*(f.high.y-f.low.y+1))
	corner := n.corner()
	for i, age := range &n.head.Floor {
		if p := corner.add(int32(i%nearbySide), int32(i/nearbySide)); age != unseen {
			if f.seen[p.tile()] == nil {
				f.seen[p.tile()] = new(blocks)
			}
			f.seen[p.tile()].set(p)
		}
	}
	for _, t := range n.things {
		o := obstacle{n.head.Robot.At.Add(t.offset()), uint32(n.head.Time) - uint32(t.Age), t.Kind, t.Top, true, t.IsPerson}
		f.obstacles[cellAt(o.at).tile()] = append(f.obstacles[cellAt(o.at).tile()], o)
	}
	// A robot that already stands too near to something may still move away from it.
	for p := range start.disc(1.5 * CellSize) {
		at, i := f.plot(p.tile()), p.block().blockIndex()
		at.barred[i], at.walled[i], at.seen[i] = at.barred[i]&^p.bit(), at.walled[i]&^p.bit(), at.seen[i]|p.bit()
	}
	return f
}

func clamp(x, low, high int32) int32 { return min(max(x, low), high) }

// plot returns that of a tile, or nil beyond the field.
func (f *field) plot(at point) *plot {
	if at.x < f.low.x || at.y < f.low.y || at.x > f.high.x || at.y > f.high.y {
		return nil
	}
	slot := &f.plots[(at.y-f.low.y)*(f.high.x-f.low.x+1)+at.x-f.low.x]
	if *slot == nil {
		*slot = f.survey(at)
	}
	return *slot
}

func (f *field) survey(at point) *plot {
	o := f.sheet.outlineOf(at, f.width)
	p := &plot{seen: o.seen, barred: o.barred, walled: o.walled}
	if now := f.seen[at]; now != nil {
		for i := range p.seen {
			p.seen[i] |= grow(now[i])
		}
	}
	for other := range at.around {
		for _, thing := range f.obstacles[other] {
			thing.bar(at, f.width, &p.barred)
		}
	}
	return p
}

// open returns the cells of one of the plot's blocks that are of a terrain.
func (p *plot) open(index int, on terrain) uint64 {
	switch on {
	case seenFloor:
		return p.seen[index] &^ p.barred[index]
	case anyFloor:
		return ^p.barred[index]
	}
	return ^p.walled[index]
}

func (f *field) isOpen(cell point, on terrain) bool {
	p := f.plot(cell.tile())
	return p != nil && p.open(cell.block().blockIndex(), on)&cell.bit() != 0
}

func (f *field) isSeen(cell point) bool {
	p := f.plot(cell.tile())
	return p != nil && p.seen.has(cell)
}

// step is a part of a block that a search has reached, all in one piece.
type step struct {
	block point
	cells uint64
	cost  float32
	from  int32 // the index of the step before
}

// queue is a heap of the indices of steps, each under the bits of its estimate, which are in that estimate's order.
type queue []uint64

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(any)          {} // see [queue.put]
func (q *queue) Pop() any          { return nil }

// put and take go round the interface's boxing, which would allocate for each step.
func (q *queue) put(estimate float64, index int) {
	*q = append(*q, uint64(math.Float32bits(float32(estimate)))<<32|uint64(index))
	heap.Push(q, nil)
}

func (q *queue) take() int32 {
	heap.Pop(q)
	last := len(*q) - 1
	index := int32((*q)[last])
	*q = (*q)[:last]
	return index
}

// fill returns the open cells of a block that are joined to some of them.
func fill(cells, open uint64) uint64 {
	for open != math.MaxUint64 {
		more := grow(cells) & open
		if more == cells {
			return cells
		}
		cells = more
	}
	return open
}

// search looks for a chain of blocks from one cell to another with A*, 64 cells at a time. Whether there is
// one is exact. It reports false if it gave up.
func (f *field) search(start, goal point, on terrain) (chain []step, finished bool) {
	for _, p := range f.plots {
		if p != nil {
			p.reached = blocks{}
		}
	}
	var steps []step
	var open queue
	end := goal.block()
	enter := func(block point, cells uint64, cost float32, from int32) {
		p, i := f.plot(point{block.x >> (tileBits - blockBits), block.y >> (tileBits - blockBits)}), block.blockIndex()
		if p == nil {
			return
		}
		free := p.open(i, on) &^ p.reached[i]
		for cells &= free; cells != 0; {
			piece := fill(cells&-cells, free)
			cells, p.reached[i] = cells&^piece, p.reached[i]|piece
			toll := 1 + unseenToll*float32(bits.OnesCount64(piece&^p.seen[i]))/float32(bits.OnesCount64(piece))
			dx, dy := float64(block.x-end.x), float64(block.y-end.y)
			open.put(float64(cost+toll)+greed*math.Sqrt(dx*dx+dy*dy), len(steps))
			steps = append(steps, step{block, piece, cost + toll, from})
		}
	}
	enter(start.block(), start.bit(), 0, -1)
	for len(open) > 0 && len(steps) < mostSteps {
		i := open.take()
		s := steps[i]
		if s.block == end && s.cells&goal.bit() != 0 {
			for ; i >= 0; i = steps[i].from {
				chain = append(chain, steps[i])
			}
			return chain, true
		}
		enter(s.block.add(1, 0), s.cells&lastColumn>>7, s.cost, i)
		enter(s.block.add(-1, 0), s.cells&firstColumn<<7, s.cost, i)
		enter(s.block.add(0, 1), s.cells>>56, s.cost, i)
		enter(s.block.add(0, -1), s.cells<<56, s.cost, i)
	}
	return nil, len(open) == 0
}

// thread returns the fewest cells that lead through a chain of blocks, which is given from the goal back to the start.
func thread(chain []step, start, goal point) []point {
	type visit struct {
		cell point
		link int32 // in the chain
		from int32
	}
	chain[0].cells &^= goal.bit()
	visits := []visit{{goal, 0, -1}}
	for i := int32(0); ; i++ {
		v := visits[i]
		if v.cell == start {
			var cells []point
			for ; i >= 0; i = visits[i].from {
				cells = append(cells, visits[i].cell)
			}
			return cells
		}
		for _, next := range [...]point{v.cell.add(1, 0), v.cell.add(0, 1), v.cell.add(-1, 0), v.cell.add(0, -1)} {
			for link := v.link; link <= v.link+1 && int(link) < len(chain); link++ {
				if s := &chain[link]; s.block == next.block() && s.cells&next.bit() != 0 {
					s.cells &^= next.bit()
					visits = append(visits, visit{next, link, i})
				}
			}
		}
	}
}

// along yields the places between two, half a cell apart, with the metres that each stands for.
func along(from, to geom.Vec2) func(func(geom.Vec2, float64) bool) {
	return func(yield func(geom.Vec2, float64) bool) {
		count := math.Ceil(from.To(to) / (CellSize / 2))
		stride, length := to.Sub(from).Scale(1/count), from.To(to)/count
		for i := 0.5; i < count && yield(from.Add(stride.Scale(i)), length); i++ {
		}
	}
}

// straighten returns the corners of a line that cuts across a row of cells wherever the terrain lets it.
func (f *field) straighten(cells []point, on terrain) (corners []geom.Vec2) {
	sees := func(from, to point) bool {
		for p := range along(from.middle(), to.middle()) {
			if !f.isOpen(cellAt(p), on) {
				return false
			}
		}
		return true
	}
	// What is left by one pass is mostly cut by a second the other way.
	for range 2 {
		kept := cells[:1:1]
		for at := 0; at < len(cells)-1; {
			reach := 1
			for stride := 1 << bits.Len(uint(len(cells))); stride > 0; stride /= 2 {
				if next := min(at+reach+stride, len(cells)-1); next > at+reach && sees(cells[at], cells[next]) {
					reach = next - at
				}
			}
			at += reach
			kept = append(kept, cells[at])
		}
		cells = kept
		slices.Reverse(cells)
	}
	for _, p := range cells {
		corners = append(corners, p.middle())
	}
	return corners
}

// find returns the corners of a way from one place to within some metres of another, if there is one.
func (f *field) find(from, to geom.Vec2, within float64, on terrain) (corners []geom.Vec2, finished bool) {
	const widest = 2.0 // metres
	start, goal, least := cellAt(from), point{}, math.Inf(1)
	for p := range cellAt(to).disc(min(within, widest)) {
		if off := p.middle().To(to); off < least && f.isOpen(p, on) {
			goal, least = p, off
		}
	}
	if math.IsInf(least, 1) {
		return nil, true
	}
	chain, finished := f.search(start, goal, on)
	if chain == nil {
		return nil, finished
	}
	corners = f.straighten(thread(chain, start, goal), on)
	if corners[0] = from; goal == cellAt(to) {
		corners = append(corners[:max(len(corners)-1, 1)], to)
	}
	return corners, true
}
