package geom

// Pose is a place and a heading on the floor, and so the transform from its own axes to those that
// it is given in. The zero value is no pose: start from [Origin].
type Pose struct {
	At      Vec2
	Heading Vec2 // of length 1
}

// Origin is the pose that transforms nothing.
func Origin() Pose { return Pose{Heading: Vec2{X: 1}} }

// NewPose returns a pose, with theta in radians.
func NewPose(x, y, theta float64) Pose { return Pose{Vec2{x, y}, Heading(theta)} }

// Turn takes a direction from p's own axes.
func (p Pose) Turn(v Vec2) Vec2 {
	return Vec2{p.Heading.X*v.X - p.Heading.Y*v.Y, p.Heading.Y*v.X + p.Heading.X*v.Y}
}

// Apply takes a place from p's own axes.
func (p Pose) Apply(v Vec2) Vec2 { return p.Turn(v).Add(p.At) }

// Local takes a place to p's own axes.
func (p Pose) Local(v Vec2) Vec2 {
	v = v.Sub(p.At)
	return Vec2{p.Heading.Dot(v), p.Heading.Cross(v)}
}

// Then returns where a step, given on p's own axes, leads from p.
func (p Pose) Then(step Pose) Pose { return Pose{p.Apply(step.At), p.Turn(step.Heading).Unit()} }

// Inverse returns the transform that undoes p.
func (p Pose) Inverse() Pose { return Pose{p.Local(Vec2{}), Vec2{p.Heading.X, -p.Heading.Y}} }

// StepTo returns the step that leads from p to q.
func (p Pose) StepTo(q Pose) Pose { return p.Inverse().Then(q) }

// Towards returns the pose at a share of the way to q. A share above 1 extrapolates.
func (p Pose) Towards(q Pose, share float64) Pose {
	step := p.StepTo(q)
	return p.Then(Pose{step.At.Scale(share), Heading(share * step.Heading.Angle())})
}

// Footprint is the robot's outline. Its origin is the middle of the front edge, as is that of every
// place "around the robot". It is round if it is as long as it is wide.
type Footprint struct {
	Width, Length float64
	Front         float64 // how far the front edge is ahead of the base, on which the robot turns
}

// Base returns the point on which the robot turns.
func (f *Footprint) Base() Vec2 { return Vec2{X: -f.Front} }

// Edge returns the pose of the front edge, given that of the base.
func (f *Footprint) Edge(base Pose) Pose { return Pose{base.Apply(Vec2{X: f.Front}), base.Heading} }

// IsRound reports whether the outline is a circle, and not a rectangle.
func (f *Footprint) IsRound() bool { return f.Length == f.Width }

// Distance returns how far p is outside the outline. It is negative inside.
func (f *Footprint) Distance(p Vec2) float64 {
	p.X += f.Length / 2
	if f.IsRound() {
		return p.Len() - f.Width/2
	}
	x, y := max(p.X, -p.X)-f.Length/2, max(p.Y, -p.Y)-f.Width/2
	return Vec2{max(x, 0), max(y, 0)}.Len() + min(max(x, y), 0)
}

// TurningRadius returns the radius of the circle that the robot sweeps when it turns on the spot.
func (f *Footprint) TurningRadius() float64 {
	furthest := max(f.Front, f.Length-f.Front)
	if f.IsRound() {
		return furthest
	}
	return Vec2{furthest, f.Width / 2}.Len()
}
