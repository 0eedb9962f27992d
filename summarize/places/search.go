package places

import (
	"math"
	"math/bits"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Bounds of a search.
const (
	searchMargin = 32     // tiles beyond the start and the goal
	mostSteps    = 80_000 // blocks; a floor of 20,000 m² has 31,000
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
	queue     *queue
	obstacles map[point][]obstacle // the present's, by tile
}

// plot is one tile of a field.
type plot struct {
	*outline        // the sheet's own, unless the present bears on it
	isCopy   bool   // and so may be written to
	reached  blocks // by the search under way
}

func newField(s *sheet, n *Nearby, width float64, start, goal point) *field {
	f := &field{sheet: s, width: width, obstacles: make(map[point][]obstacle)}
	a, b := start.tile(), goal.tile()
	f.low, f.high = point{min(a.x, b.x), min(a.y, b.y)}.add(-3, -3), point{max(a.x, b.x), max(a.y, b.y)}.add(3, 3)
	if len(s.tiles) > 0 {
		low, high := s.extent()
		f.low = point{clamp(low.x-1, f.low.x-searchMargin, f.low.x), clamp(low.y-1, f.low.y-searchMargin, f.low.y)}
		f.high = point{clamp(high.x+1, f.high.x, f.high.x+searchMargin), clamp(high.y+1, f.high.y, f.high.y+searchMargin)}
	}
	f.plots = make([]*plot, (f.high.x-f.low.x+1)*(f.high.y-f.low.y+1))
	f.overlay(n)
	// A robot that already stands too near to something may still move away from it.
	for p := range start.disc(1.5 * CellSize) {
		at, i := f.edit(p.tile()), p.block().blockIndex()
		at.barred[i], at.walled[i], at.floor[i] = at.barred[i]&^p.bit(), at.walled[i]&^p.bit(), at.floor[i]|p.bit()
	}
	return f
}

// overlay enters the present's floor and obstacles.
func (f *field) overlay(n *Nearby) {
	corner := n.corner()
	for i, age := range &n.head.Floor {
		if p := corner.add(int32(i%nearbySide), int32(i/nearbySide)); age != unseen {
			f.edit(p.tile()).floor.set(p)
		}
	}
	for _, t := range n.things {
		at := n.head.Robot.At.Add(t.offset())
		o := obstacle{cellAt(at), uint32(n.head.Time) - t.Age, cellAt(at).surfaceCode(at), t.Kind, t.Top, 0}
		if t.IsPerson {
			o.flags = visitor
		}
		f.obstacles[o.cell.tile()] = append(f.obstacles[o.cell.tile()], o)
		for tile := range o.cell.tile().around {
			o.bar(tile, f.width, &f.edit(tile).barred)
		}
	}
}

func clamp(x, low, high int32) int32 { return min(max(x, low), high) }

// plot returns that of a tile, or nil beyond the field.
func (f *field) plot(at point) *plot {
	if at.x < f.low.x || at.y < f.low.y || at.x > f.high.x || at.y > f.high.y {
		return nil
	}
	slot := &f.plots[(at.y-f.low.y)*(f.high.x-f.low.x+1)+at.x-f.low.x]
	if *slot == nil {
		*slot = &plot{outline: f.sheet.outlineOf(at, f.width)}
	}
	return *slot
}

// edit returns a tile's outline to write to, which is a scrap beyond the field.
func (f *field) edit(at point) *outline {
	p := f.plot(at)
	if p == nil {
		return new(outline)
	} else if !p.isCopy {
		p.outline, p.isCopy = new(*p.outline), true
	}
	return p.outline
}

// seen returns the cells of one of the plot's blocks that were seen free, without the holes that noise leaves.
func (p *plot) seen(index int) uint64 { return grow(p.floor[index]) }

// open returns the cells of one of the plot's blocks that are of a terrain.
func (p *plot) open(index int, on terrain) uint64 {
	switch on {
	case seenFloor:
		return p.seen(index) &^ p.barred[index]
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
	return p != nil && p.seen(cell.block().blockIndex())&cell.bit() != 0
}

// step is a part of a block that a search has reached, all in one piece.
type step struct {
	block point
	cells uint64
	cost  float32
	from  int32 // the index of the step before
	next  int32 // see [queue]
}

// queue holds the steps that are yet to be followed, in buckets by their estimates. Each bucket is a linked list.
type queue struct {
	steps  []step
	heads  []int32 // the index of each bucket's first step, plus one
	lowest int     // no bucket before this has any
}

func (q *queue) reset() { q.steps, q.heads, q.lowest = q.steps[:0], q.heads[:0], 0 }

func (q *queue) put(s step, estimate float64) {
	bucket := int(4 * estimate)
	if more := bucket + 1 - len(q.heads); more > 0 {
		q.heads = append(q.heads, make([]int32, more)...)
	}
	s.next = q.heads[bucket]
	q.steps = append(q.steps, s)
	q.heads[bucket], q.lowest = int32(len(q.steps)), min(q.lowest, bucket)
}

// take returns the index of a step with the least estimate, or -1.
func (q *queue) take() int32 {
	for ; q.lowest < len(q.heads); q.lowest++ {
		if i := q.heads[q.lowest] - 1; i >= 0 {
			q.heads[q.lowest] = q.steps[i].next
			return i
		}
	}
	return -1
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

// outcome is how a search has ended.
type outcome int

const (
	noWay outcome = iota
	found
	gaveUp
)

// search looks for a chain of blocks from one cell to another with A*, 64 cells at a time. Whether there is
// one is exact. Without one, it returns the chain that comes nearest.
func (f *field) search(start, goal point, on terrain, budget int) (chain []step, result outcome) {
	for _, p := range f.plots {
		if p != nil {
			p.reached = blocks{}
		}
	}
	open := f.queue
	open.reset()
	end, best, least := goal.block(), int32(0), math.Inf(1)
	enter := func(block point, cells uint64, cost float32, from int32) {
		if cells == 0 {
			return
		}
		p, i := f.plot(point{block.x >> (tileBits - blockBits), block.y >> (tileBits - blockBits)}), block.blockIndex()
		if p == nil {
			return
		}
		free := p.open(i, on) &^ p.reached[i]
		for cells &= free; cells != 0; {
			piece := fill(cells&-cells, free)
			cells, p.reached[i] = cells&^piece, p.reached[i]|piece
			toll := 1 + unseenToll*float32(bits.OnesCount64(piece&^p.seen(i)))/float32(bits.OnesCount64(piece))
			dx, dy := float64(block.x-end.x), float64(block.y-end.y)
			left := math.Sqrt(dx*dx + dy*dy)
			if left < least {
				best, least = int32(len(open.steps)), left
			}
			open.put(step{block: block, cells: piece, cost: cost + toll, from: from}, float64(cost+toll)+greed*left)
		}
	}
	enter(start.block(), start.bit(), 0, -1)
	for i := open.take(); i >= 0; i = open.take() {
		s := open.steps[i]
		if s.block == end && s.cells&goal.bit() != 0 {
			best, result = i, found
			break
		} else if len(open.steps) > budget {
			result = gaveUp
			break
		}
		enter(s.block.add(1, 0), s.cells&lastColumn>>7, s.cost, i)
		enter(s.block.add(-1, 0), s.cells&firstColumn<<7, s.cost, i)
		enter(s.block.add(0, 1), s.cells>>56, s.cost, i)
		enter(s.block.add(0, -1), s.cells<<56, s.cost, i)
	}
	for ; best >= 0; best = open.steps[best].from {
		chain = append(chain, open.steps[best])
	}
	return chain, result
}

// thread returns the fewest cells that lead through a chain of blocks, which is given from the goal back to the start.
func thread(chain []step, start, goal point) []point {
	type visit struct {
		cell point
		link int32 // in the chain
		from int32
	}
	chain[0].cells &^= goal.bit()
	visits := append(make([]visit, 0, 64*len(chain)+1), visit{goal, 0, -1})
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
		for i := 0.5; i < count; i++ {
			if !yield(from.Add(stride.Scale(i)), length) {
				return
			}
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

// find returns the corners of a way from one place to within some metres of another. If there is none
// on seen floor, they lead as near as the robot could get, and from there straight on.
func (f *field) find(from, to geom.Vec2, within float64, on terrain) ([]geom.Vec2, outcome) {
	const widest = 2.0 // metres
	start, goal, least := cellAt(from), point{}, math.Inf(1)
	for p := range cellAt(to).disc(widest) {
		if off := p.middle().To(to); off < least && f.isOpen(p, on) {
			goal, least = p, off
		}
	}
	if math.IsInf(least, 1) {
		goal = cellAt(to) // which cannot be reached
	}
	// A goal that is shut in shows soonest from its own side.
	if on != seenFloor {
		if least > within {
			return nil, noWay
		} else if _, result := f.search(goal, start, on, mostSteps/40); result == noWay {
			return nil, noWay
		}
	}
	chain, result := f.search(start, goal, on, mostSteps)
	if result != found {
		goal = nearestCell(&chain[0], to)
	} else if least > within {
		result = noWay
	}
	corners := f.straighten(thread(chain, start, goal), on)
	if corners[0] = from; result != found || len(corners) == 1 {
		return append(corners, to), result
	} else if goal == cellAt(to) {
		corners[len(corners)-1] = to
	}
	return corners, result
}

// nearestCell returns that of a step's which is nearest to a place.
func nearestCell(s *step, to geom.Vec2) (nearest point) {
	least := math.Inf(1)
	for cells := s.cells; cells != 0; cells &= cells - 1 {
		bit := int32(bits.TrailingZeros64(cells))
		if p := (point{s.block.x<<blockBits | bit&7, s.block.y<<blockBits | bit>>blockBits}); p.middle().To(to) < least {
			nearest, least = p, p.middle().To(to)
		}
	}
	return nearest
}
