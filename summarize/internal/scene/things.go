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
}

func (g *group) length() float64 { return g.right.To(g.left) }

// findThings groups the sites, and keeps the nearest groups that the pixels bear out.
func (s *Scene) findThings(blocker measurement) {
	c := &s.chart
	s.connectSites()
	c.groups = c.groups[:0]
	s.eachGroup(s.splitAtCorners)
	s.mendWalls()
	c.groups = c.groups[:0]
	s.eachGroup(func(sites []int32) { c.groups = append(c.groups, s.outline(sites)) })

	s.Things = s.Things[:0]
	if s.Way.Until == AtObstacle {
		root := s.Sites[s.siteOf(blocker.cell)].group
		g := s.takeGroup(slices.IndexFunc(c.groups, func(g group) bool { return s.Sites[g.nearest].group == root }))
		s.addSolid(&g, &blocker)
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

// outline finds a group's extremes.
func (s *Scene) outline(sites []int32) group {
	first := &s.Sites[sites[0]]
	g := group{sites: sites, distance: math.Inf(1), top: sites[0], right: first.Middle(), left: first.Middle()}
	for _, i := range sites {
		site := &s.Sites[i]
		if p := site.Nearest(); p.Dot(p) < g.distance {
			g.nearest, g.distance = i, p.Dot(p)
		}
		if p := (Point{X: site.X, Y: site.Right}); s.leftOf(g.right, p) {
			g.right = p
		}
		if p := (Point{X: site.X, Y: site.Left}); s.leftOf(p, g.left) {
			g.left = p
		}
		if site.Top > s.Sites[g.top].Top {
			g.top = i
		}
	}
	return g
}

// leftOf reports whether the camera sees p to the left of q.
func (s *Scene) leftOf(p, q Point) bool {
	return cross(q.Plus(s.Camera.Origin, -1), p.Plus(s.Camera.Origin, -1)) > 0
}

func cross(p, q Point) float64 { return p.X*q.Y - p.Y*q.X }

// behind returns how far p lies beyond the line through a group's ends, times the group's length.
func (g *group) behind(p Point) float64 { return cross(p.Plus(g.right, -1), g.left.Plus(g.right, -1)) }

// wallLength is the least length of a wall, in metres.
const wallLength = 1.2

// splitAtCorners parts the walls of a room where they meet, and records the parts as groups.
func (s *Scene) splitAtCorners(sites []int32) {
	g := s.outline(sites)
	if length := g.length(); length > wallLength {
		corner, depth := Point{}, 0.0
		for _, i := range sites {
			if p := s.Sites[i].Middle(); g.behind(p) > depth {
				corner, depth = p, g.behind(p)
			}
		}
		if depth/length > 0.3+0.06*corner.Range() {
			right := 0
			for i, site := range sites {
				if s.leftOf(corner, s.Sites[site].Middle()) {
					sites[i], sites[right] = sites[right], site
					right++
				}
			}
			if right > 0 && right < len(sites) {
				s.splitAtCorners(sites[:right])
				s.splitAtCorners(sites[right:])
				return
			}
		}
	}
	root := slices.Min(sites)
	for _, i := range sites {
		s.Sites[i].group = root
	}
	s.chart.groups = append(s.chart.groups, g)
}

// mendWalls joins the pieces of a wall that something hides in part, or that is seen so obliquely
// that its cells fall apart on the chart. A doorway, which is seen through, keeps two walls apart.
func (s *Scene) mendWalls() {
	const leastLength, leastHeight = 0.5, 0.3 // metres
	groups := s.chart.groups
	for i := range groups {
		wall := &groups[i]
		top := s.Sites[wall.top].Top
		if wall.sites == nil || top < leastHeight || wall.length() < leastLength {
			continue
		}
		for grown := true; grown; {
			grown = false
			for j := range groups {
				if piece := &groups[j]; j != i && piece.sites != nil && s.extendWall(wall, piece) {
					s.join(wall.nearest, piece.nearest)
					piece.sites, grown = nil, true
				}
			}
		}
	}
}

// extendWall stretches a wall over a piece that continues it, and reports whether it did.
func (s *Scene) extendWall(wall, piece *group) bool {
	whole := group{right: wall.right, left: wall.left}
	if s.leftOf(whole.right, piece.right) {
		whole.right = piece.right
	}
	if s.leftOf(piece.left, whole.left) {
		whole.left = piece.left
	}
	length := whole.length()
	for _, p := range [...]Point{piece.right, piece.left, wall.right, wall.left} {
		if math.Abs(whole.behind(p)) > (0.08+0.012*p.Dot(p))*length {
			return false
		}
	}
	from, to := wall.left, piece.right
	if s.leftOf(wall.right, piece.right) {
		from, to = piece.left, wall.right
	}
	if s.leftOf(to, from) {
		site := &s.Sites[piece.top]
		for _, share := range [...]float64{0.25, 0.5, 0.75} {
			between := from.Plus(to.Plus(from, -1), share)
			between.Z = (site.Bottom + site.Top) / 2
			if sight := s.Camera.Look(between); sight == camera.Empty || sight == camera.OutOfView && from.To(to) > s.Width {
				return false
			}
		}
	}
	wall.right, wall.left = whole.right, whole.left
	return true
}

// addSolid measures a group and makes it a thing, unless it is noise. blocker is given for the
// group that ends the way.
func (s *Scene) addSolid(g *group, blocker *measurement) {
	top := &s.Sites[g.top]
	if blocker == nil && top.Top < s.farRoughness(top.X) {
		return
	}
	nearest, site, ok := s.nearestPoint(g)
	if blocker != nil {
		// On a face that is square to the robot, the nearest point is wherever noise puts it.
		site = &s.Sites[s.siteOf(blocker.cell)]
		if !ok || blocker.Range() < nearest.Range() {
			nearest = blocker.Point
		}
	} else if !ok {
		return
	}
	thing := Thing{
		Nearest: nearest, Right: g.right, Left: g.left, Height: s.heightAt(top),
		Sites: g.sites, EndsWay: blocker != nil,
	}
	thing.InTheWay = thing.EndsWay || s.reachesIntoWay(g.sites)
	thing.Shape = s.shape(g, site, thing.Height)
	s.Things = append(s.Things, thing)
}

// nearestPoint measures a group's nearest site. Should that be speckle beside a real thing, it
// leaves the site out of the group and tries the next.
func (s *Scene) nearestPoint(g *group) (Point, *Site, bool) {
	const tries = 4
	for try := range tries {
		site := &s.Sites[g.nearest]
		if m, ok := s.measure(site.nearCell, math.Inf(1)); ok {
			return Point{X: m.X, Y: site.Nearest().Y}, site, true
		}
		if len(g.sites) == 1 || try == tries-1 {
			break
		}
		g.sites[slices.Index(g.sites, g.nearest)] = g.sites[0]
		*g = s.outline(g.sites[1:])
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
	const lowest, tall, clearance = 0.3, 1.0, 0.15 // metres
	above, below := s.cellPoint(s.Sites[g.top].topCell), near.Middle()
	above.Z, below.Z = height+clearance/2, near.Bottom-clearance
	cropped := !s.Camera.InView(above)
	switch {
	case s.FloorKnown() && near.Bottom > lowest && s.seenUnder(below):
		return Overhang
	case s.FloorKnown() && height < lowest && !cropped:
		return Low
	case (height > tall || cropped) && s.isWallLike(g):
		return Wall
	}
	return Object
}

// seenUnder reports whether there is open space at p and on the way down from it.
func (s *Scene) seenUnder(p Point) bool {
	if s.Camera.Look(p) != camera.Empty {
		return false
	}
	p.Z *= 0.6
	return s.Camera.Look(p) != camera.Occupied
}

// isWallLike reports whether a group is straight, and either long or as wide as the view.
func (s *Scene) isWallLike(g *group) bool {
	length := g.length()
	view := float64(s.Camera.Width) / s.Camera.Fx * math.Sqrt(g.distance)
	if length < clamp(0.75*view, wallLength/3, wallLength) {
		return false
	}
	astray := 0
	for _, i := range g.sites {
		if p := s.Sites[i].Middle(); math.Abs(g.behind(p)) > (0.2+0.012*p.Dot(p))*length {
			astray++
		}
	}
	return 4*astray < len(g.sites)
}

func (s *Scene) sortThings() {
	slices.SortFunc(s.Things, func(a, b Thing) int { return cmp.Compare(a.Nearest.Dot(a.Nearest), b.Nearest.Dot(b.Nearest)) })
}
