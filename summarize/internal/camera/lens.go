package camera

import "github.com/depthwatch/depthwatch/depth"

// Lens maps pixels to rays and back. A ray is a direction at a depth of 1, x right and y down.
// Undoing distortion takes iteration, so a distorting lens is tabulated both ways.
type Lens struct {
	depth.Intrinsics
	perFx, perFy float64
	rays, pixels *table // nil for a pinhole
}

// widest is the longest ray that counts as in view: 68° off the axis.
const widest = 2.5

// NewLens returns the lens of images of the given size.
func NewLens(in depth.Intrinsics, width, height int) Lens {
	in.Width, in.Height = width, height
	lens := Lens{Intrinsics: in, perFx: 1 / in.Fx, perFy: 1 / in.Fy}
	if in.Distortion.Lens == depth.Pinhole ||
		in.Distortion.Lens != depth.Equidistant && in.Distortion.Coefficients == [8]float64{} {
		return lens
	}
	lens.rays = newTable(0, 0, float64(width), float64(height), func(u, v float64) (x, y float64) {
		x, y = in.Ray(u, v)
		if seenX, seenY := (u-in.Cx)*lens.perFx, (v-in.Cy)*lens.perFy; !(x*x+y*y < 4*widest*widest && x*seenX+y*seenY >= 0) {
			return 4 * seenX, 4 * seenY // the model has broken down, far out in a corner
		}
		return x, y
	})
	lens.pixels = newTable(-widest, -widest, widest, widest, lens.searchPixel)
	return lens
}

// Distorts reports whether the lens differs from a pinhole.
func (l *Lens) Distorts() bool { return l.rays != nil }

// Ray returns the ray of pixel (u, v).
func (l *Lens) Ray(u, v float64) (x, y float64) {
	if l.rays != nil {
		return l.rays.at(u, v)
	}
	return (u - l.Cx) * l.perFx, (v - l.Cy) * l.perFy
}

// Pixel is the inverse of [Lens.Ray]. The result may lie outside the image.
func (l *Lens) Pixel(x, y float64) (u, v float64) {
	if l.pixels != nil {
		return l.pixels.at(x, y)
	}
	return x*l.Fx + l.Cx, y*l.Fy + l.Cy
}

// searchPixel inverts Ray by steps that are damped where a wide lens spreads its rays.
func (l *Lens) searchPixel(x, y float64) (u, v float64) {
	damping := 1 / (1 + x*x + y*y)
	u, v = l.Cx, l.Cy
	for range 48 {
		gotX, gotY := l.Ray(u, v)
		u, v = u+(x-gotX)*l.Fx*damping, v+(y-gotY)*l.Fy*damping
	}
	return u, v
}

// table interpolates a smooth map of the plane over a rectangle, and extrapolates beyond it.
type table struct {
	left, top, perX, perY float64
	knots                 [tableSide + 1][tableSide + 1][2]float32
}

const tableSide = 96

func newTable(left, top, right, bottom float64, f func(x, y float64) (float64, float64)) *table {
	t := &table{left: left, top: top, perX: tableSide / (right - left), perY: tableSide / (bottom - top)}
	for j := range t.knots {
		for i := range t.knots[j] {
			a, b := f(left+float64(i)/t.perX, top+float64(j)/t.perY)
			t.knots[j][i] = [2]float32{float32(a), float32(b)}
		}
	}
	return t
}

func (t *table) at(x, y float64) (a, b float64) {
	x, y = (x-t.left)*t.perX, (y-t.top)*t.perY
	i, j := min(max(int(x), 0), tableSide-1), min(max(int(y), 0), tableSide-1)
	s, r := float32(x-float64(i)), float32(y-float64(j))
	blend := func(k int) float64 {
		upper := t.knots[j][i][k] + s*(t.knots[j][i+1][k]-t.knots[j][i][k])
		lower := t.knots[j+1][i][k] + s*(t.knots[j+1][i+1][k]-t.knots[j+1][i][k])
		return float64(upper + r*(lower-upper))
	}
	return blend(0), blend(1)
}
