package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
)

// MaxThings is the most that a scene holds: the nearest solid ones, and then drops and voids.
const (
	MaxThings = maxSolid + 5
	maxSolid  = 11
)

// group is a set of sites that may be a thing.
type group struct {
	sites       []int32
	nearest     int32
	distance    float64 // squared, of the nearest site
	right, left Point
	top         int32
	isWall      bool
}

func (g *group) length() float64 { return g.right.To(g.left) }

// findThings groups the sites, and keeps the nearest groups that the pixels bear out.
func (s *Scene) findThings(blocker measurement) {
	c := &s.chart
	c.groups, c.members, c.loose = c.groups[:0], c.members[:0], squares{}
	s.eachGroup(&c.occupied, s.takeWalls)
	s.eachGroup(&c.loose, func(sites []int32) { c.groups = append(c.groups, s.outline(sites)) })
	s.mendWalls()

	s.Things = s.Things[:0]
	if s.Way.Until == AtObstacle {
		site := s.siteOf(blocker.cell)
		g := s.takeGroup(slices.IndexFunc(c.groups, func(g group) bool { return slices.Contains(g.sites, site) }))
		if s.mayBeSwell(&s.Sites[g.top]) {
			s.Way.Until = AtSight
		} else {
			s.addSolid(&g, &blocker)
		}
	}
	for len(s.Things) < maxSolid && len(c.groups) > 0 {
		nearest := 0
		for i := range c.groups {
			if c.groups[i].distance < c.groups[nearest].distance {
				nearest = i
			}
		}
		g := s.takeGroup(nearest)
		if g.distance > s.Range*s.Range {
			break
		}
		s.addSolid(&g, nil)
	}
}

func (s *Scene) takeGroup(i int) group {
	groups := s.chart.groups
	g := groups[i]
	groups[i] = groups[len(groups)-1]
	s.chart.groups = groups[:len(groups)-1]
	return g
}

// Unlisted calls visit with the sites of the things that were too many to measure.
func (s *Scene) Unlisted(visit func(*Site)) {
	for i := range s.chart.groups {
		if sites := s.chart.groups[i].sites; len(sites) > 1 { // a lone site may be speckle
			for _, site := range sites {
				visit(&s.Sites[site])
			}
		}
	}
}

// rank orders a site among others: by distance, by the bearings of its ends, and by height.
type rank struct{ near, right, left, top keyed }

func (s *Scene) rank(i int) {
	site, origin := &s.Sites[i], &s.Camera.Origin
	x, right, left := math.Abs(site.X-origin.X)+0.001, site.Right-origin.Y, site.Left-origin.Y
	y := max(int64(1000*site.Right), -int64(1000*site.Left), 0)
	per := 1e6 / (x + math.Abs(right+left)/2) // gives a figure that rises with the bearing
	s.ranks[i] = rank{
		near:  key(int64(1e4*site.X*site.X)+y*y/100, i),
		right: key(int64(right*per), i), left: key(int64(left*per), i), top: key(int64(1000*site.Top), i),
	}
}

// outline finds a group's extremes.
func (s *Scene) outline(sites []int32) group {
	best := s.ranks[sites[0]]
	for _, i := range sites[1:] {
		r := &s.ranks[i]
		best = rank{min(best.near, r.near), min(best.right, r.right), max(best.left, r.left), max(best.top, r.top)}
	}
	right, left := &s.Sites[best.right.index()], &s.Sites[best.left.index()]
	return group{
		sites: sites, nearest: best.near.index(), distance: best.near.metres() / 10, top: best.top.index(),
		right: Point{X: right.X, Y: right.Right}, left: Point{X: left.X, Y: left.Left},
	}
}

// leftOf reports whether the camera sees p to the left of q.
func (s *Scene) leftOf(p, q Point) bool {
	return cross(q.Plus(s.Camera.Origin, -1), p.Plus(s.Camera.Origin, -1)) > 0
}

func cross(p, q Point) float64 { return p.X*q.Y - p.Y*q.X }

// addSolid measures a group and makes it a thing, unless it is noise. blocker is given for the
// group that ends the way.
func (s *Scene) addSolid(g *group, blocker *measurement) {
	top := &s.Sites[g.top]
	if blocker == nil && s.mayBeSwell(top) {
		return
	}
	nearest, site, ok := s.nearestPoint(g)
	if blocker != nil {
		site = &s.Sites[s.siteOf(blocker.cell)]
		if !ok || blocker.Range() < nearest.Range() {
			nearest = blocker.Point
		}
	} else if !ok || nearest.Range() > s.Range {
		return
	}
	thing := Thing{
		Nearest: nearest, Right: g.right, Left: g.left, Height: s.heightAt(top),
		Sites: g.sites, EndsWay: blocker != nil,
	}
	thing.InTheWay = thing.EndsWay || s.reachesIntoWay(g.sites)
	thing.Shape = s.shape(g, site, thing.Height)
	s.Things = append(s.Things, thing)
	for _, i := range g.sites {
		s.Sites[i].believed = true
	}
}

// nearestPoint measures a group's nearest site. Should that be speckle or a ghost beside a real
// thing, it leaves the site out of the group and tries the next.
func (s *Scene) nearestPoint(g *group) (Point, *Site, bool) {
	const few = 8 // sites
	tries, large := 2, len(g.sites) > few
	if large {
		tries = few
	}
	for try := range tries {
		site := &s.Sites[g.nearest]
		m, ok := s.measure(site.nearCell, math.Inf(1))
		last := len(g.sites) == 1 || try == tries-1
		// An oblique wall looks like a smear.
		if ok && !s.isFalseMatch(m) && (large || !s.isSmear(m)) {
			return Point{X: m.X, Y: site.Nearest().Y}, site, true
		}
		if last {
			break
		}
		g.sites[slices.Index(g.sites, g.nearest)] = g.sites[0]
		isWall := g.isWall
		*g = s.outline(g.sites[1:])
		g.isWall = isWall
	}
	// A large thing whose near end is ragged is still there if its middle is.
	for n := len(g.sites) / 2; large && n < min(len(g.sites)/2+few, len(g.sites)); n++ {
		if m, ok := s.measure(s.Sites[g.sites[n]].nearCell, math.Inf(1)); ok && !s.isFalseMatch(m) {
			return s.Sites[g.nearest].Nearest(), &s.Sites[g.nearest], true
		}
	}
	return Point{}, nil, false
}

// reachesIntoWay reports whether any site is in the robot's way beyond its free stretch, inside
// which the pixels have had the last word.
func (s *Scene) reachesIntoWay(sites []int32) bool {
	for _, i := range sites {
		if site := &s.Sites[i]; site.X >= s.Way.Free && site.Within(s.Width/2-0.01*site.X) {
			return true
		}
	}
	return false
}

// shape names a group's geometry. near is the site at which the robot would meet it.
func (s *Scene) shape(g *group, near *Site, height float64) Shape {
	const lowest, clearance = 0.3, 0.15 // metres
	above, below := s.Sites[g.top].Middle(), near.Middle()
	above.Z, below.Z = height+clearance/2, near.Bottom-clearance
	cropped := !s.Camera.InView(above)
	switch {
	case s.FloorKnown() && near.Bottom > lowest && s.Scatter(near.X) < lowest && s.hangs(g, near) && s.seenUnder(below):
		return Overhang
	case s.FloorKnown() && height < lowest && !cropped:
		return Low
	case (height > wallHeight || cropped) && (g.isWall && g.length() > 0.75*wallLength || s.isWallLike(g)):
		return Wall
	}
	return Object
}

// hangs reports whether nothing of a group stands under one of its sites, as near as noise can tell,
// or would stop the robot soon after it: a table's legs may be beside the way, but not a stand's foot.
func (s *Scene) hangs(g *group, near *Site) bool {
	const lower, soon = 0.2, 0.6 // metres
	p, inWay := near.Middle(), near.Within(s.Width/2)
	under := 0.1 + 0.03*p.Dot(p)
	for _, i := range g.sites {
		if site := &s.Sites[i]; site.Bottom < near.Bottom-lower {
			if apart := site.Middle().To(p); apart < under || apart < soon && (!inWay || site.Within(0.4*s.Width)) {
				return false
			}
		}
	}
	return true
}

// seenUnder reports whether there is open space at p and on the way down from it.
func (s *Scene) seenUnder(p Point) bool {
	if s.Camera.Look(p) != camera.Empty {
		return false
	}
	p.Z *= 0.6
	return s.Camera.Look(p) != camera.Occupied
}

func (s *Scene) sortThings() {
	slices.SortFunc(s.Things, func(a, b Thing) int { return cmp.Compare(a.Nearest.Dot(a.Nearest), b.Nearest.Dot(b.Nearest)) })
}
