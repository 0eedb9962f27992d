package places

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// visit is the robot's stay on one sheet. The zero value is on none.
type visit struct {
	*sheet
	toSheet geom.Pose // from the grid's coordinates
	outward geom.Pose // likewise, by the robot's last word
	base    geom.Pose // in the grid's coordinates
	chart   summarize.Chart
	doubt   float64

	travel   float64 // metres, with turns and doubt counted in
	located  float64 // the travel at the last map pose
	odometer []reading
	// horizon is the Unix second before which nothing that was seen still counts.
	horizon uint32

	ballots map[point]*ballot
	flips   map[point]flip
	recognition
	trial  trial
	streak streak
}

// reading is the travel up to a Unix second.
type reading struct {
	time   uint32
	travel float64
}

// locate finds the robot's sheet and its pose on that, and reports whether they are known.
func (m *Map) locate(local *summarize.LocalMap) bool {
	v := &m.visit
	info, reported, leapt := infoOf(local), local.Outward.Then(local.Base), v.sheet != nil && v.hasLeapt(local)
	switch {
	case v.sheet == nil || !v.isLike(info) || leapt && !v.Lasts():
		m.enter(m.sheetFor(info), local)
	case leapt:
		m.leap(local)
	}
	step := v.base.StepTo(local.Base)
	v.travel += step.At.Len() + turnTravel*math.Abs(step.Heading.Angle())
	if !v.Lasts() {
		v.travel += (local.Doubt - v.doubt) / travelSlack
	}
	if local.MapPoses != v.chart.MapPoses {
		v.located = v.travel
	}
	v.base, v.outward, v.chart, v.doubt = local.Base, local.Outward, local.Chart, local.Doubt
	v.readOdometer(unix(local.Time))

	robot := v.align(local, v.toSheet.Then(local.Base).Towards(reported, poseGain))
	if exceeds(reported.StepTo(robot), mostShift, mostTurn) {
		robot = robot.Towards(reported, 0.5)
	}
	v.toSheet = robot.Then(local.Base.Inverse())
	return v.isLocated()
}

// infoOf describes the sheet that a local map belongs on.
func infoOf(local *summarize.LocalMap) SheetInfo {
	info := SheetInfo{Frame: local.Frame}
	if info.Lasts() {
		info.Map, info.StandIn = local.MapName, local.Origin == depth.Recording || local.Origin == depth.Simulator
	}
	return info
}

// hasLeapt reports whether the robot's pose has jumped against the grid since the last local map.
func (v *visit) hasLeapt(local *summarize.LocalMap) bool {
	return local.Resets != v.chart.Resets || v.hasMoved(local, leapDistance, leapAngle)
}

// hasMoved reports whether it has done so by more than some metres or radians.
func (v *visit) hasMoved(local *summarize.LocalMap, metres, radians float64) bool {
	return exceeds(v.outward.Then(local.Base).StepTo(local.Outward.Then(local.Base)), metres, radians)
}

func exceeds(step geom.Pose, metres, radians float64) bool {
	return step.At.Len() > metres || math.Abs(step.Heading.Angle()) > radians
}

func (v *visit) isLocated() bool {
	return v.sheet != nil && (!v.Lasts() || v.travel-v.located < unlocated)
}

// isLike reports whether another sheet could stand in for s.
func (s *SheetInfo) isLike(other SheetInfo) bool {
	other.Number = s.Number
	return other == *s
}

// sheetFor returns the sheet of a description that was last used, if that still holds, or else a new one.
func (m *Map) sheetFor(info SheetInfo) *sheet {
	for _, s := range slices.Backward(m.sheets) {
		if s.Lasts() && s.isLike(info) {
			return s
		}
	}
	return m.begin(info)
}

// enter begins a visit.
func (m *Map) enter(s *sheet, local *summarize.LocalMap) {
	m.visit.abandon()
	for _, other := range slices.Clone(m.sheets) {
		if other != s && (!other.Lasts() || len(other.tiles) == 0) {
			m.discard(other)
		}
	}
	m.sheets = append(slices.DeleteFunc(m.sheets, func(other *sheet) bool { return other == s }), s)
	m.trail, m.indexChanged = m.trail[:0], true
	m.visit = visit{
		sheet: s, toSheet: local.Outward, outward: local.Outward, base: local.Base, chart: local.Chart, doubt: local.Doubt,
		ballots: make(map[point]*ballot), flips: make(map[point]flip), recognition: recognition{sure: len(s.tiles) == 0},
	}
	if len(s.tiles) > 0 {
		m.visit.trial = m.newTrial()
	}
}

// abandon takes back what has been written too lately to be sure of, as it may be the wrong pose's doing.
func (v *visit) abandon() {
	for p := range v.ballots {
		v.closeBallot(p)
	}
	for p, f := range v.flips {
		if v.settle(p); !f.recorded && v.tile(p) != nil {
			c, _ := v.edit(p)
			*c = f.was
			v.outdate(p)
		}
	}
}

func (v *visit) readOdometer(now uint32) {
	const step = 0.5 // metres
	if v.Lasts() {
		return
	}
	if n := len(v.odometer); n == 0 || v.travel-v.odometer[n-1].travel > step {
		v.odometer = append(v.odometer, reading{now, v.travel})
	}
	for len(v.odometer) > 1 && v.travel-v.odometer[0].travel > travelLife {
		v.odometer = slices.Delete(v.odometer, 0, 1)
		v.horizon = v.odometer[0].time
	}
}

// drift returns the metres by which what was seen at a time may have shifted since.
func (v *visit) drift(seen uint32) float64 {
	for _, r := range slices.Backward(v.odometer) {
		if r.time <= seen {
			return travelSlack * (v.travel - r.travel)
		}
	}
	return travelSlack * travelLife * float64(min(len(v.odometer), 1))
}

// cell returns a cell of the sheet, unless it is beyond the horizon.
func (v *visit) cell(p point) cell {
	if c := v.at(p); c.seen >= v.horizon {
		return c
	}
	return cell{}
}

// before returns a cell as it was before any late flip.
func (v *visit) before(p point) cell {
	c := v.cell(p)
	if c.flags&flipped != 0 {
		return v.flips[p].was
	}
	return c
}

// isOld reports whether a cell was seen on an earlier visit, and so says something that the robot's pose does not.
func (v *visit) isOld(c *cell, now uint32) bool {
	return c.flags&revisited != 0 || c.seen+visitGap < now || !v.sure
}
