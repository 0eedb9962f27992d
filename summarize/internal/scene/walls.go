package scene

import (
	"math"
	"math/bits"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
)

// line is a straight line on the floor, by its unit normal away from the camera and its offset along that.
type line struct{ x, y, offset float64 }

// lineThrough returns the line through two places, which the camera sees from right to left.
func lineThrough(right, left Point) line {
	per := 1 / right.To(left)
	x, y := (left.Y-right.Y)*per, (right.X-left.X)*per
	return line{x, y, x*right.X + y*right.Y}
}

// behind returns how many metres p lies beyond the line.
func (l line) behind(p Point) float64 { return l.x*p.X + l.y*p.Y - l.offset }

// The least length and height of a wall, in metres.
const wallLength, wallHeight = 1.2, 1.0

// isWallLike reports whether a group is straight, upright all along, and either long or as wide as
// the view.
func (s *Scene) isWallLike(g *group) bool {
	const parts, upright = 4, 0.2 // metres of height that each part must show
	length := g.length()
	view := float64(s.Camera.Width) / s.Camera.Fx * math.Sqrt(g.distance)
	if length < clamp(0.75*view, wallLength/3, wallLength) {
		return false
	}
	along := Point{}.Plus(g.left.Plus(g.right, -1), parts/(length*length))
	face, astray, standing := lineThrough(g.right, g.left), 0, 0
	for _, i := range g.sites {
		site := &s.Sites[i]
		p := site.Middle()
		if math.Abs(face.behind(p)) > wallThickness(p) {
			astray++
		} else if site.Top-site.Bottom > upright {
			standing |= 1 << int(clamp(p.Plus(g.right, -1).Dot(along), 0, parts-1))
		}
	}
	return 5*astray < 2*len(g.sites) && bits.OnesCount(uint(standing)) >= parts-1
}

// takeWalls records touching sites as one group, unless there are walls among them. Each wall is
// then a group, and whatever stands against it is left loose, to be grouped again.
func (s *Scene) takeWalls(sites []int32) {
	g := s.outline(sites)
	if g.length() >= wallLength {
		s.cutAtCorners(g)
	} else if !s.partFromSideWall(&g) {
		s.chart.groups = append(s.chart.groups, g)
	}
}

func (s *Scene) cutAtCorners(g group) {
	loose := g.sites
	if s.partFromSideWall(&g) {
		return
	}
	if g.length() >= wallLength {
		if corner, depth := s.deepestCorner(&g, 0); depth > 0.2+0.06*corner.Range() {
			right, left := s.sift(g.sites, func(p Point) bool { return s.leftOf(corner, p) })
			if len(right) > 0 && len(left) > 0 {
				s.cutAtCorners(s.outline(right))
				s.cutAtCorners(s.outline(left))
				return
			}
		}
		if s.isWallLike(&g) {
			loose = s.addWall(&g)
		}
	}
	s.loosen(loose)
}

// loosen leaves sites to be grouped again.
func (s *Scene) loosen(sites []int32) {
	for _, i := range sites {
		s.chart.loose.add(s.Sites[i].square)
	}
}

// addWall records a wall without the sites that stand out before it, which it returns.
func (s *Scene) addWall(g *group) (before []int32) {
	wall, face := *g, lineThrough(g.right, g.left)
	before, rest := s.sift(g.sites, func(p Point) bool { return -face.behind(p) > 1.3*wallThickness(p) })
	if len(before) > 0 {
		wall = s.outline(rest)
	}
	wall.isWall = true
	s.chart.groups = append(s.chart.groups, wall)
	return before
}

// wallThickness returns how far from its line a wall may read at p, in metres.
func wallThickness(p Point) float64 { return 0.15 + 0.012*p.Dot(p) }

// sift sorts sites into those whose middle passes a test, and the rest.
func (s *Scene) sift(sites []int32, passes func(Point) bool) (passed, rest []int32) {
	count := 0
	for i, site := range sites {
		if passes(s.Sites[site].Middle()) {
			sites[i], sites[count] = sites[count], site
			count++
		}
	}
	return sites[:count], sites[count:]
}

// deepestCorner returns the site that lies furthest behind the line through a group's ends, and how
// far, among those that span some metres of height.
func (s *Scene) deepestCorner(g *group, span float64) (corner Point, depth float64) {
	face, deepest := lineThrough(g.right, g.left), &s.Sites[g.sites[0]]
	for _, i := range g.sites {
		if site := &s.Sites[i]; face.behind(site.Middle()) > depth && site.Top-site.Bottom >= span {
			deepest, depth = site, face.behind(site.Middle())
		}
	}
	return deepest.Middle(), depth
}

// mendWalls joins the pieces of a wall that something hides in part, or that is seen so obliquely
// that its cells fall apart on the chart. A doorway, which is seen through, keeps two walls apart.
func (s *Scene) mendWalls() {
	const leastSites, leastLength, leastHeight = 4, 0.5, 0.3 // metres
	groups := s.chart.groups
	for i := range groups {
		wall := &groups[i]
		top := s.Sites[wall.top].Top
		if len(wall.sites) < leastSites || top < leastHeight || wall.length() < leastLength {
			continue
		}
		// The wall's sites are copied to the end of the members, where its pieces can follow them.
		members, start := s.chart.members, len(s.chart.members)
		if start+len(s.Sites) > cap(members)-maxEdgeSites {
			break
		}
		members = append(members, wall.sites...)
		for grown := true; grown; {
			grown = false
			for j := range groups {
				if piece := &groups[j]; j != i && piece.sites != nil && s.extendWall(wall, piece) {
					members = append(members, piece.sites...)
					piece.sites, grown = nil, true
				}
			}
		}
		if len(members)-start > len(wall.sites) {
			whole := s.outline(members[start:])
			whole.isWall = wall.isWall
			*wall, s.chart.members = whole, members
		}
	}
	s.chart.groups = slices.DeleteFunc(groups, func(g group) bool { return g.sites == nil })
}

// extendWall stretches a wall over a piece that continues it, and reports whether it did.
func (s *Scene) extendWall(wall, piece *group) bool {
	// Most pieces are far off the wall's line, by more than a third of their distance along it.
	along, apart := wall.left.Plus(wall.right, -1), piece.right.Plus(wall.right, -1)
	if aside := cross(along, apart); aside*aside > along.Dot(along)*(0.3+0.1*apart.Dot(apart)) {
		return false
	}
	whole := group{right: wall.right, left: wall.left}
	if s.leftOf(whole.right, piece.right) {
		whole.right = piece.right
	}
	if s.leftOf(piece.left, whole.left) {
		whole.left = piece.left
	}
	face := lineThrough(whole.right, whole.left)
	for _, p := range [...]Point{piece.right, piece.left, wall.right, wall.left} {
		if math.Abs(face.behind(p)) > 0.08+0.012*p.Dot(p) {
			return false
		}
	}
	from, to := wall.left, piece.right
	if s.leftOf(wall.right, piece.right) {
		from, to = piece.left, wall.right
	}
	if len(piece.sites) == 1 && from.To(to) > 2*wall.length() {
		return false // speckle, for all that can be told
	}
	const tooNarrow = 0.05 // radians between pieces that cells cannot show to be apart
	if a, b := from.Plus(s.Camera.Origin, -1), to.Plus(s.Camera.Origin, -1); cross(a, b) > tooNarrow*a.Dot(b) {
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
