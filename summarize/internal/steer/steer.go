// Package steer finds the openings that the robot fits through, and picks a heading among them.
package steer

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// Bearings are whole degrees, from -widest on the right to widest on the left.
const (
	widest   = 88
	bearings = 2*widest + 1
)

const (
	spare     = 0.25 // metres that the robot passes things by, where there is room
	alongside = 1.2  // metres within which a remembered thing limits a turn
)

// MaxGaps is the most gaps that are reported.
const MaxGaps = 4

// Gap is a run of headings along which the whole robot could go well on. Bearings are in degrees.
type Gap struct {
	Right, Left     int
	Width, Distance float64 // metres
	berths          [2]int  // how far inside each edge there is room to spare
}

// Middle returns the gap's middle bearing.
func (g Gap) Middle() int { return (g.Right + g.Left) / 2 }

// Compass holds how far the robot could go on each heading. Fill it with [Compass.Reset] and
// [Compass.Block], then call [Compass.Sweep] before asking anything.
type Compass struct {
	halfWidth           float32
	nearest             [bearings]float32 // what is met along each bearing
	reach               [bearings]float32 // by the whole robot; zero for a bearing that is out of view
	rightmost, leftmost int               // the headings that what lies alongside leaves comfortable
	sin, cos            [bearings]float32 // of 0°, 1°, ...
}

// New returns a compass for a robot of that width in metres.
func New(width float64) *Compass {
	const clearance = 0.03 // metres on each side
	c := &Compass{halfWidth: float32(width/2 + clearance)}
	for i := range c.sin {
		sin, cos := math.Sincos(float64(i) * math.Pi / 180)
		c.sin[i], c.cos[i] = float32(sin), float32(cos)
	}
	return c
}

const nothing = math.MaxFloat32

// Reset starts from what the floor allows.
func (c *Compass) Reset(fan *[scene.FanLanes]scene.Lane) {
	c.rightmost, c.leftmost = -widest, widest
	for i := range bearings {
		lane := &fan[(i+scene.FanStep/2)/scene.FanStep]
		c.reach[i], c.nearest[i] = float32(lane.Reach), nothing
		if lane.AtEdge() {
			c.nearest[i] = c.reach[i]
		}
	}
}

// Block adds a site that the robot must keep clear of.
func (c *Compass) Block(site *scene.Site) {
	if site.X < -0.3 {
		return
	}
	x := site.X
	if x < 0.01 {
		x = 0.01
	}
	first, last := index(site.Right, x), index(site.Left, x)
	aside := math.Abs(site.Left+site.Right)/2 - (site.Left-site.Right)/2
	aside = (aside + math.Abs(aside)) / 2
	distance := float32(math.Sqrt(x*x + aside*aside))
	if distance > c.nearest[first] && distance > c.nearest[last] && distance > c.nearest[(first+last)/2] {
		return // it is behind another
	}
	for i := first; i <= last; i++ {
		if distance < c.nearest[i] {
			c.nearest[i] = distance
		}
	}
}

// Avoid adds a remembered site that was seen in the direction away. Nothing will show it again, so
// it gets more room: for its unseen back, and for the swing of a robot that turns about its middle.
func (c *Compass) Avoid(site *scene.Site, away scene.Point) {
	switch middle := site.Middle(); {
	case middle.X < -3*float64(c.halfWidth):
		return
	case middle.Dot(middle) > 2*alongside*alongside:
		c.Block(site)
		return
	}
	// The outline of a pit or a black thing, which has no height, is less well known than a solid one's.
	drift, unseenDepth := 0.04, 0.25 // metres
	if site.Top == 0 {
		drift, unseenDepth = 0.14, 0.5
	}
	step := scene.Point{}.Plus(away, unseenDepth/max(away.Range(), 0.01))
	for _, shift := range [...]scene.Point{{}, step} {
		part := scene.Site{X: site.X + shift.X, Right: site.Right + shift.Y - drift, Left: site.Left + shift.Y + drift}
		c.Block(&part)
		part.X += float64(c.halfWidth)
		c.Block(&part)
		c.limitTurn(part.Nearest())
	}
}

// limitTurn keeps the robot from turning towards a point alongside it until there is room to spare.
// The point is measured from the robot's middle.
func (c *Compass) limitTurn(p scene.Point) {
	room, squared := float64(c.halfWidth)+spare, p.Dot(p)
	if squared > alongside*alongside || p.X < -spare/2 || math.Abs(p.Y) < float64(c.halfWidth) {
		return
	}
	// The turn ends where the robot's path would touch a circle of that room round the point.
	tangent := math.Sqrt(max(squared-room*room, 1e-6))
	turn := index(math.Abs(p.Y), max(p.X, 0.001)) - index(room, tangent)
	if turn = max(turn, -10); p.Y > 0 {
		c.leftmost = min(c.leftmost, turn)
	} else {
		c.rightmost = max(c.rightmost, -turn)
	}
}

// index returns the element for the bearing of a point with a positive x. Its arctangent is a
// ratio of polynomials, good to a fifth of a degree.
func index(y, x float64) int {
	const b = 0.596227
	side := math.Abs(y)
	bearing := 90 * y * (b*x + side) / (x*x + side*(2*b*x+side))
	return min(max(int(bearing+widest+0.5), 0), bearings-1)
}

// Sweep widens what was blocked by the robot's own width. free is the exact figure for straight on.
func (c *Compass) Sweep(free float64) {
	for i, distance := range &c.nearest {
		if distance == nothing {
			continue
		}
		c.reach[i] = min(c.reach[i], distance)
		for _, side := range [...]int{-1, 1} {
			// Whatever is at least as near shadows the rest of that side.
			for apart, j := 1, i+side; apart < 90 && uint(j) < bearings && c.nearest[j] > distance &&
				distance*c.sin[apart] < c.halfWidth; apart, j = apart+1, j+side {
				if along := distance * c.cos[apart]; along < c.reach[j] {
					c.reach[j] = along
				}
			}
		}
	}
	c.reach[widest] = float32(free)
}

// Reach returns how far the robot could go on a bearing.
func (c *Compass) Reach(bearing int) float64 { return float64(c.reach[bearing+widest]) }

// Gaps appends the widest gaps to gaps, from right to left. A heading is in one if it is free for
// at least the given distance, and nearly as far as the best heading is or well beyond what is near.
func (c *Compass) Gaps(gaps []Gap, least float64) []Gap {
	const ample = 2.5 // metres
	var best float32
	for _, reach := range &c.reach {
		if reach > best {
			best = reach
		}
	}
	bar := float32(max(least, min(0.75*float64(best), ample)))
	for i := 0; i < bearings; i++ {
		first := i
		for i < bearings && c.reach[i] >= bar {
			i++
		}
		if i > first {
			gaps = keepWidest(gaps, c.gap(first, i-1, bar))
		}
	}
	return gaps
}

// gap measures the opening at the nearer of the things that bound it.
func (c *Compass) gap(first, last int, bar float32) Gap {
	const edgeOfView, widestBerth = 4, 30 // degrees
	g, at := Gap{Right: first - widest, Left: last - widest, berths: [2]int{edgeOfView, edgeOfView}}, bar
	for side, beside := range [...]int{first - 2, last + 2} {
		if beside >= 0 && beside < bearings && c.reach[beside] > 0 {
			at = min(at, c.reach[beside])
			g.berths[side] = int(min(spare/c.reach[beside]*180/math.Pi, widestBerth))
		}
	}
	g.Width, g.Distance = float64(2*c.halfWidth+2*at*c.sin[(last-first+1)/2]), c.Reach(g.Middle())
	return g
}

func keepWidest(gaps []Gap, gap Gap) []Gap {
	if len(gaps) < MaxGaps {
		return append(gaps, gap)
	}
	narrowest := 0
	for i := range gaps {
		if gaps[i].Width < gaps[narrowest].Width {
			narrowest = i
		}
	}
	if gap.Width <= gaps[narrowest].Width {
		return gaps
	}
	return append(append(gaps[:narrowest], gaps[narrowest+1:]...), gap)
}

// Choose returns the bearing in one of the gaps that leads most nearly towards goal. It keeps off
// a gap's edges, and leans to the last choice so as not to dither between two ways round.
func (c *Compass) Choose(gaps []Gap, goal, last int) (bearing int) {
	if goal = min(max(goal, c.rightmost), c.leftmost); c.rightmost > c.leftmost {
		goal = (c.rightmost + c.leftmost) / 2
	}
	least := math.MaxInt
	for _, gap := range gaps {
		right, left := gap.Right+gap.berths[0], gap.Left-gap.berths[1]
		cramped := max(right-left, 0)
		if cramped > 0 {
			right = gap.Right + (gap.Left-gap.Right)*gap.berths[0]/(gap.berths[0]+gap.berths[1])
			left = right
		}
		choice := min(max(goal, right), left)
		if cost := 3*abs(choice-goal) + 2*abs(choice-last) + 2*cramped; cost < least {
			bearing, least = choice, cost
		}
	}
	return bearing
}

// OpenSide returns 1 if there is more room to the left and -1 if to the right, and how far the most
// open bearing is seen to be empty, whether or not the robot would fit.
func (c *Compass) OpenSide(fan *[scene.FanLanes]scene.Lane) (side int, furthest float64) {
	balance := 0.0
	for i := range fan {
		bearing, room := scene.LaneBearing(i), fan[i].Reach
		for j := max(bearing+widest-2, 0); j <= min(bearing+widest+2, bearings-1); j++ {
			room = min(room, float64(c.nearest[j]))
		}
		balance += math.Copysign(min(room, 3), float64(bearing))
		furthest = max(furthest, room*float64(c.cos[abs(bearing)]))
	}
	if balance < 0 {
		return -1, furthest
	}
	return 1, furthest
}

func abs(n int) int { return max(n, -n) }
