package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Measure implements [Sensor]. A tile's nearest surface is too near by as much as the noise, which
// grows with depth, so that a far wall would seem to come on slowly. The mean of the inverse depths
// up a line has no such bias.
func (c *Camera) Measure(h *Hit) (at geom.Vec2, deviation float64) {
	const rows = 24
	low, high := c.Heights(h.At)
	low, high = max(low, float64(h.Ground+h.Bottom)), min(high, float64(h.Ground+h.Top))
	window := float32((2*h.Scatter + h.Radius) / h.Depth)
	var sum, count float32
	for row := range rows {
		u, v, z, inView := c.Project(h.At.Up(low + (high-low)*(float64(row)+1)/(rows+1)))
		if !inView {
			continue
		}
		expected := float32(z / c.Frame.Unit)
		for _, reading := range c.Frame.Pix[v*c.Frame.Stride+u-1:][:3] {
			if excess := expected/float32(reading) - 1; excess < window && excess > -window {
				sum, count = sum+excess, count+1
			}
		}
	}
	if count < rows {
		return h.At, 2 * h.Deviation()
	}
	// The errors of pixels side by side go together.
	return c.Base.At.Add(h.At.Sub(c.Base.At).Scale(float64(count / (count + sum)))), 2 * h.Deviation() / math.Sqrt(float64(count)/4)
}
