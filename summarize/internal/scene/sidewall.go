package scene

import "math"

// The sites of a side wall, in metres.
const (
	upright = 0.4 // the height that most of them span
	flat    = 0.1 // how far they may lie from its line
)

// partFromSideWall parts a wall that runs in from the side of the image from someone who stands
// against it and hides the rest, and reports whether the group was that. Too little of such a wall
// may show for its length to tell, but no one thing has an upright, hollow corner.
func (s *Scene) partFromSideWall(g *group) bool {
	const (
		leastSites = 6
		leastRun   = 0.2 // metres
		reach      = 3.5 // metres, beyond which a wall reads too thick
		widest     = 1.0 // metres across the robot's heading, of the wall and the thing together
	)
	end, inner, onRight := g.left, g.right, g.right.Y+g.left.Y < 0
	if onRight {
		end, inner = inner, end
	}
	if len(g.sites) < leastSites || inner.X < end.X || math.Abs(inner.Y-end.Y) > widest || end.Dot(end) > reach*reach ||
		!s.FloorKnown() || g.length() < 2*leastRun || !s.isAtSideOfView(end) || !s.isTall(g) {
		return false
	}
	corner, depth := s.deepestCorner(g, upright)
	if depth < 0.1+0.03*corner.Range() || corner.X-end.X < greater(leastRun, math.Abs(corner.Y-end.Y)) {
		return false
	}
	face := lineThrough(corner, end)
	if onRight {
		face = lineThrough(end, corner)
	}
	before, rest := s.sift(g.sites, func(p Point) bool { return -face.behind(p) > flat })
	if len(before) < 2 || len(rest) < 2 || !s.standsAlong(rest, face) {
		return false
	}
	thing, wall := s.outline(before), s.outline(rest)
	standsOut := max(-face.behind(thing.right), -face.behind(thing.left)) > 2.5*flat
	// The thing may touch the wall, but must not stand before all of it.
	if !standsOut || thing.length() >= wallLength || min(thing.right.To(end), thing.left.To(end)) < leastRun/2 || !s.isTall(&wall) {
		return false
	}
	wall.isWall = true
	s.chart.groups = append(s.chart.groups, wall)
	s.loosen(before)
	return true
}

// standsAlong reports whether sites are a flat, upright face: hardly any lie behind its line, and
// most span some height.
func (s *Scene) standsAlong(sites []int32, face line) bool {
	astray, standing := 0, 0
	for _, i := range sites {
		if site := &s.Sites[i]; face.behind(site.Middle()) > flat {
			astray++
		} else if site.Top-site.Bottom > upright {
			standing++
		}
	}
	return 8*astray < len(sites) && 2*standing > len(sites)
}

// isAtSideOfView reports whether what stands at p could go on beyond the image's left or right edge.
func (s *Scene) isAtSideOfView(p Point) bool {
	const side = 0.38 // of the image's width, from its middle
	p.Z = s.HeightInView(p, 0, s.tolerance.top)
	ray := s.Camera.Optical(p.Plus(s.Camera.Origin, -1))
	return math.Abs(ray.X)*s.Camera.Fx > side*float64(s.Camera.Width)*ray.Z
}

// isTall reports whether a group is as high as a wall, or reaches the top of the view or of the robot.
func (s *Scene) isTall(g *group) bool {
	const spare = 0.15 // metres
	site := &s.Sites[g.top]
	above := site.Middle()
	above.Z = site.Top + spare
	return site.Top > wallHeight || above.Z > s.tolerance.top || !s.Camera.InView(above)
}
