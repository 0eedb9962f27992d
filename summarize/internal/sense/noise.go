package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
)

// noise is the deviation of a pixel's inverse depth, in 1/m.
type noise float64

// scatter returns how far readings of a surface at depth z spread about it, in metres.
func (n noise) scatter(z float64) float64 { return LeastScatter + floor.Deviations*float64(n)*z*z }

// band is the space that the robot needs above the floor. A reading at depth z is an obstacle from
// base + slope × z up to top.
type band struct {
	base, slope, top float64
	// rough is the slope without the error of the floor's plane, which does not matter from one station to the next.
	rough float64
	grade float64 // the steepest that the ground may seem to be
}

func (b *band) bottom(z float64) float64 { return b.base + b.slope*z }
func (b *band) uneven(z float64) float64 { return b.base + b.rough*z }

func (c *Camera) obstacleBand() band {
	// An error in inverse depth moves a floor point by height × depth × error.
	height := c.Origin.Z
	rough := fittedTilt + min(floorSigmas*height*float64(c.noise), floorNoiseCap)
	b := band{base: c.robot.Step + floorBase, slope: rough, top: c.robot.Height, rough: rough, grade: c.robot.Grade + 2*fittedTilt}
	if c.floor.Guessed {
		// The camera could be anywhere on the robot, so its height counts both up and down.
		return band{base: height - c.robot.Height, top: height + c.robot.Height}
	} else if c.floor.Source != floor.Fitted {
		b.slope, b.grade = fittedTilt+floor.MountTilt, b.grade+floor.MountTilt
	}
	return b
}

// measureNoise follows the noise on some of the probes.
func (c *Camera) measureNoise() {
	const (
		nearest = 0.8 // metres: nearer, the steps of the depth unit outweigh the noise
		edge    = 20  // times the least noise, from which a bend is an edge
		frames  = 8   // over which it is averaged
		// √(π/2) / √6 gives the deviation of a mean of four, and a pixel's own is some 1.6 times that.
		deviationPerBend = 0.82
	)
	// No stereo camera does better than a twentieth of a pixel of disparity over 5 cm.
	least := 1 / c.Fx
	sum, count := 0.0, 1.0
	for row, v := range &c.probes.v {
		for column := -row & 3; column < probeColumns; column += 4 {
			z := float64(c.probes.depth[row][column])
			if z < nearest {
				continue
			}
			if bend, ok := c.bendAt(c.probes.u[column], v); ok && bend < edge*least*z*z {
				sum, count = sum+bend/(z*z), count+1
			}
		}
	}
	measured := noise(max(least, deviationPerBend*sum/count))
	if c.noise == 0 {
		c.noise = measured
	}
	c.noise += (measured - c.noise) / frames
}

// bendAt returns the second difference along the row through a pixel, in metres. On any plane it is
// noise alone. It is taken over means of four pixels, well apart, so that it tells of the blotches
// in a stereo camera's noise as well as of the grain.
func (c *Camera) bendAt(u, v int) (bend float64, ok bool) {
	const span, apart = 4, 8
	if u < apart || u+apart+span > c.Width {
		return 0, false
	}
	row, sum := c.Frame.Row(v)[u-apart:][:2*apart+span], 0
	for i := range span {
		left, middle, right := row[i], row[apart+i], row[2*apart+i]
		if min(left, middle, right) == 0 {
			return 0, false
		}
		sum += int(left) - 2*int(middle) + int(right)
	}
	return math.Abs(float64(sum)) / span * c.Frame.Unit, true
}
