package ros

import (
	"errors"
	"fmt"
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// ErrFewPoints is returned for a cloud that is too empty to show its camera.
var ErrFewPoints = errors.New("the PointCloud2 has too few points to give the camera's intrinsics")

// Projection is the pinhole camera behind an organised cloud.
type Projection struct {
	Intrinsics depth.Intrinsics
	// AlongX says that the camera looks along the cloud's x, with z up, as a ZED's and Gazebo's do.
	// Otherwise it looks along z, with y down.
	AlongX bool
}

// project fits a pinhole to a grid of the points, in either convention of axes.
func (p *points) project() (Projection, error) {
	const (
		side       = 48   // of the grid of samples
		enough     = 24   // points
		maxScatter = 0.01 // radians, root mean square: 1 cm at 1 m, which a mild lens stays within
	)
	var (
		across, down [2]line // by convention
		count        float64
	)
	for v := 0; v < p.height; v += max(1, p.height/side) {
		for u := 0; u < p.width; u += max(1, p.width/side) {
			point := p.at(u, v)
			x, y, z := point[0], point[1], point[2]
			if size := x*x + y*y + z*z; !(size > 0 && size < math.MaxFloat64) {
				continue
			}
			count++
			across[0].add(float64(u), x/z)
			down[0].add(float64(v), y/z)
			across[1].add(float64(u), -y/x)
			down[1].add(float64(v), -z/x)
		}
	}
	if count < enough || !across[0].spreads(count) || !down[0].spreads(count) {
		return Projection{}, ErrFewPoints
	}
	for convention := range across {
		fx, cx, scatterX := across[convention].solve(count)
		fy, cy, scatterY := down[convention].solve(count)
		if fx > 0 && fy > 0 && math.Hypot(scatterX, scatterY) < maxScatter {
			in := depth.Intrinsics{Width: p.width, Height: p.height, Fx: fx, Fy: fy, Cx: cx, Cy: cy}
			return Projection{Intrinsics: in, AlongX: convention == 1}, nil
		}
	}
	return Projection{}, fmt.Errorf("%w: the PointCloud2's points are not the pixels of a pinhole camera in its own frame; use the depth image", depth.ErrNotDepth)
}

// line holds the sums for a least-squares fit of a ray's slope to its pixel coordinate.
type line struct{ u, uu, s, ss, us float64 }

func (l *line) add(pixel, slope float64) {
	l.u, l.uu = l.u+pixel, l.uu+pixel*pixel
	l.s, l.ss, l.us = l.s+slope, l.ss+slope*slope, l.us+pixel*slope
}

// spreads reports whether the pixels lie in more than one row or column.
func (l *line) spreads(count float64) bool { return l.uu-l.u*l.u/count > count }

// solve returns the focal length and the principal point, to a thousandth of a pixel, and the scatter of the slopes.
func (l *line) solve(count float64) (focal, centre, scatter float64) {
	round := func(pixels float64) float64 { return math.Round(pixels*1000) / 1000 }
	uu, ss, us := l.uu-l.u*l.u/count, l.ss-l.s*l.s/count, l.us-l.u*l.s/count
	focal = uu / us
	return round(focal), round((l.u - focal*l.s) / count), math.Sqrt(math.Abs(ss-us*us/uu) / count)
}

// agree reports whether two fits are of one camera. A lens that distorts a little gives another fit
// whenever other pixels have a reading.
func agree(a, b depth.Intrinsics) bool {
	const tolerance = 0.03 // of the focal length
	worst := max(math.Abs(a.Fx-b.Fx), math.Abs(a.Fy-b.Fy), math.Abs(a.Cx-b.Cx), math.Abs(a.Cy-b.Cy))
	return a.Width == b.Width && a.Height == b.Height && worst < tolerance*b.Fx
}
