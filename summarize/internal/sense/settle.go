package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// settle implements [judge]. The kernel knows one plane, so on a slope a hit is measured again from
// the ground under it.
func (c *Camera) settle(h *Hit) bool {
	from := h.At.Up(float64(h.Bottom+h.Top) / 2).Sub(c.Origin)
	z := from.Dot(c.Axis)
	h.Depth, h.Scatter = z, c.noise.scatter(z)
	// What a stereo camera reads where its right imager does not look is a false match, but that
	// doubt must not clear the way.
	if from.Dot(c.Right)-c.frustum.left*z < narrowestBaseline && math.Abs(h.At.Y) > c.robot.Width {
		return false
	}
	// Far off, noise carries a lane on through the foot of a wall.
	if free := &c.seen.Free[h.Sector]; h.Range > trustedRange && h.Slices&Standing != 0 && h.Slices > Standing {
		free.To = min(free.To, float32(h.Range-h.Scatter/2))
	}
	ground, slopes := 0.0, false
	if h.Range > c.fan.rampFrom && c.fan.rampTo >= rampRun(h.Range) {
		ground, slopes = c.rampUnder(h)
	}
	if slopes {
		h.Ground, h.Bottom, h.Top = float32(ground), h.Bottom-float32(ground), h.Top-float32(ground)
	}
	// Far off, the slow errors of a stereo floor may rise above the band, and more so on a slope.
	if lane := &c.fan.lanes[h.Sector]; h.Range > trustedRange && (slopes || lane.slopes && lane.seen > h.Range) {
		sure := float64(h.Top) > 2*c.band.bottom(z)
		if !sure && float64(h.Top) > c.band.bottom(z) && !h.Faint && math.Abs(h.At.Y) < c.robot.Width/2 {
			c.doubtful = min(c.doubtful, h.At.X)
		}
		return sure
	} else if h.Faint && !c.floor.Guessed && float64(h.Top) < swell*h.Range*(h.Range-1) {
		return false
	}
	h.Faint = h.Faint || c.isTooLow(float64(h.Top), z)
	return !slopes || float64(h.Top) > c.band.bottom(z)+c.band.base
}

// rampRun returns how far a lane must have shown floor to speak for the ground at a distance.
func rampRun(distance float64) float64 { return min(distance+hiddenRun, trustedRange) }

// rampUnder returns the height of the ground under a hit, if that is on a ramp. One lane may lag behind a ramp, or
// take a low thing for one. So its face must have been measured, or else it must be wider than such things.
func (c *Camera) rampUnder(h *Hit) (height float64, ok bool) {
	lanes, run := (*[geom.Sectors]lane)(c.fan.lanes), rampRun(h.Range)
	rampAt := func(aside int) (float64, bool) {
		if lane := &lanes[geom.Wrap(int(h.Sector)+aside)]; lane.rises && lane.seen >= run {
			return lane.rampAt(h.Range, c.band.base/4)
		}
		return 0, false
	}
	for _, aside := range [...]int{0, -1, 1} {
		if l := &lanes[geom.Wrap(int(h.Sector)+aside)]; c.slopes[uphill].found && l.leaves > 0 && l.towards == uphill && l.seen > h.Range {
			return l.groundAt(h.Range), true
		}
	}
	wide := int(geom.Clamp(hiddenRun/(h.Range*geom.SectorAngle)+1, 2, geom.Ahead/4))
	for _, side := range [...]int{-1, 1} {
		// The lanes beside it may end at the same low thing, over which the hit is seen.
		aside := wide
		for aside < geom.Ahead/4 && lanes[geom.Wrap(int(h.Sector)+side*aside)].seen < run {
			aside++
		}
		if height, ok = rampAt(side * aside); !ok {
			height, ok = rampAt(side * (aside + 1))
		}
		if ok {
			break
		}
	}
	if !ok {
		return 0, false
	}
	for _, aside := range [...]int{0, -1, 1} {
		if own, isRamp := rampAt(aside); isRamp {
			return own, true
		}
	}
	// Beside a ramp, the floor is seen to be level.
	own := &c.fan.lanes[h.Sector]
	return height, own.slopes || own.seen < h.Range
}
