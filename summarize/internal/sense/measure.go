package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Measure implements [Sensor]. A tile's nearest surface is too near by as much as the noise, which
// grows with depth, so that a far wall would seem to come on slowly. The mean of the inverse depths
// up a line has no such bias.
func (c *Camera) Measure(h *Hit) (at geom.Vec2, deviation float64) {
	const rows = 24
	low, high := c.Heights(h.At)
	low, high = max(low, float64(h.Ground+h.Bottom)), min(high, float64(h.Ground+h.Top))
	inset := (high - low) / (rows + 1)
	u, v, z, _ := c.Project(h.At.Up(low + inset))
	lastU, lastV, lastZ, _ := c.Project(h.At.Up(high - inset))
	// The line is straight in the image, and its inverse depth changes evenly along it.
	pixel := geom.Vec3{X: float64(u) + 0.5, Y: float64(v) + 0.5, Z: c.Frame.Unit / z}
	step := geom.Vec3{X: float64(lastU - u), Y: float64(lastV - v), Z: c.Frame.Unit/lastZ - pixel.Z}.Scale(1.0 / (rows - 1))
	window := (2*h.Scatter + h.Radius) / h.Depth
	sum, count := 0.0, 0
	for range rows {
		if u, v := int(pixel.X), int(pixel.Y); c.Shows(u, v) {
			depths, taken := 0, 0
			for _, reading := range c.Frame.Pix[v*c.Frame.Stride+u-1:][:3] {
				ratio := float64(reading) * pixel.Z
				isOn := geom.Bit(math.Abs(1-ratio) < window*ratio)
				depths, taken = depths+isOn*int(reading), taken+isOn
			}
			sum, count = sum+float64(taken*taken)/(float64(depths)*pixel.Z+geom.Tiny), count+taken
		}
		pixel = pixel.Add(step)
	}
	if count < rows || min(z, lastZ) < depth.TooNear {
		return h.At, 2 * h.Deviation()
	}
	// The errors of pixels side by side go together.
	return c.Base.At.Add(h.At.Sub(c.Base.At).Scale(float64(count) / sum)), 2 * h.Deviation() / math.Sqrt(float64(count)/4)
}
