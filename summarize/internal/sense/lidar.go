package sense

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const (
	beamBlocks = leastBlocks  // what one beam counts for, beside a camera's blocks
	beamWidth  = LeastScatter // metres that a scan's plane is thick, and that its ranges spread
)

// Lidar reads one planar lidar's scans. It says nothing about the floor, or about other heights.
type Lidar struct {
	robot   Robot
	height  float64
	bins    *bins
	patches []patch
	// nearest holds each sector's least range: +Inf for nothing within range, and zero for no reading.
	nearest [geom.Sectors]float64
	seen    Observation
}

// NewLidar returns a lidar that has read no scan.
func NewLidar(robot Robot) *Lidar {
	l := &Lidar{robot: robot}
	l.bins = newBins(&l.robot)
	l.seen.Hits = make([]Hit, 0, MaxHits)
	return l
}

// Observe interprets a valid scan. base is the place under the lidar and the way that it faces, and
// mount its height and tilt, as for a camera that looks along its x axis.
func (l *Lidar) Observe(scan *depth.Scan, base geom.Pose, mount floor.Plane) *Observation {
	l.height, l.seen.Origin, l.bins.origin = mount.Height, base.At, base.At
	clear(l.nearest[:])
	clear(l.seen.Free[:])
	l.patches = slices.Grow(l.patches[:0], len(scan.Ranges))
	tooNear := false
	beam, turn := geom.Heading(scan.AngleMin), geom.Pose{Heading: geom.Heading(scan.AngleStep)}
	// A beam of a coarse scan speaks for the sectors up to the next.
	spread := int(math.Round(math.Abs(scan.AngleStep) / geom.SectorAngle / 2))
	for _, reading := range scan.Ranges {
		forward, left, up := mount.Level(floor.Vector{X: -beam.Y, Z: beam.X})
		direction, distance := base.Turn(geom.Vec2{X: forward, Y: left}), float64(reading)
		beam = turn.Turn(beam)
		switch {
		case math.IsInf(distance, -1):
			p := base.At.Add(direction.Scale(scan.RangeMin))
			tooNear = tooNear || p.X > LeastScatter && math.Abs(p.Y) < l.robot.Width/2
			distance = 0
		case math.IsInf(distance, 1):
			distance = scan.RangeMax
		case distance >= scan.RangeMin && distance <= scan.RangeMax && distance > 0:
			offset, height := direction.Scale(distance), mount.Height+(up-mount.Height)*distance
			if l.robot.isBody(offset.Add(base.At)) {
				distance = 0
			} else if height > l.robot.Step && height < l.robot.Height && distance < scan.RangeMax {
				l.patches = append(l.patches, patch{
					offset: offset, radius: distance * math.Abs(scan.AngleStep) / 2, bottom: height - beamWidth, top: height + beamWidth, blocks: beamBlocks,
				})
			}
		default:
			distance = 0
		}
		middle := geom.SectorOf(geom.Bearing(direction, direction.Len()))
		for sector := middle - min(spread, geom.Ahead); sector <= middle+min(spread, geom.Ahead); sector++ {
			nearest := &l.nearest[geom.Wrap(sector)]
			if l.seen.Free[geom.Wrap(sector)].InView = true; distance > 0 && (*nearest == 0 || distance < *nearest) {
				*nearest = distance
			}
		}
	}
	for sector, nearest := range &l.nearest {
		l.seen.Free[sector].To = float32(min(nearest, l.robot.Range))
	}
	l.bins.add(l.patches)
	l.bins.emit(&l.seen, 0, l)
	if l.seen.Way.Sight = l.sight(); tooNear {
		l.seen.Way = Way{Until: Void}
	}
	return &l.seen
}

// settle implements [judge].
func (l *Lidar) settle(h *Hit) bool {
	h.Depth, h.Scatter = h.Range, LeastScatter+beamWidth*h.Range/2
	return true
}

// sight returns how far the beams vouch for the way. A run of sectors without a reading could hide a
// dark thing, from where it is wide enough for one.
func (l *Lidar) sight() float64 {
	headings, way := geom.Headings(), &l.seen.Way
	sight, run := way.Free, 0
	for sector := geom.Ahead / 2; sector <= geom.Ahead*3/2; sector++ {
		if l.nearest[sector] > 0 {
			if sector == geom.Ahead && way.Until == Range {
				sight = min(sight, l.seen.Origin.X+l.nearest[sector])
			}
			run = 0
			continue
		}
		run++
		p := l.seen.Origin.Add(headings[sector-run/2].Scale(darkHeight / (float64(run) * geom.SectorAngle)))
		if math.Abs(p.Y) < l.robot.Width/2 && l.seen.Free[sector].InView || sector == geom.Ahead && !l.seen.Free[sector].InView {
			sight = min(sight, p.X)
		}
	}
	if !l.seen.Free[geom.Ahead].InView {
		return 0
	}
	return max(sight, 0)
}

// Observation implements [Sensor].
func (l *Lidar) Observation() *Observation { return &l.seen }

// Heights implements [Sensor].
func (l *Lidar) Heights(geom.Vec2) (low, high float64) {
	return l.height - beamWidth, l.height + beamWidth
}

// Measure implements [Sensor].
func (l *Lidar) Measure(h *Hit) (at geom.Vec2, deviation float64) {
	return h.At, h.Deviation()
}

// Look implements [Sensor].
func (l *Lidar) Look(p geom.Vec3) Sight {
	if math.Abs(p.Z-l.height) > beamWidth {
		return OutOfView
	}
	offset := p.Flat().Sub(l.seen.Origin)
	distance := offset.Len()
	sector, sight := geom.SectorOf(geom.Bearing(offset, distance)), Empty
	// A thin thing that has drifted is in the next sector.
	for _, other := range [...]int{sector - 1, sector, sector + 1} {
		if nearest := l.nearest[geom.Wrap(other)]; other == sector || nearest > 0 {
			sight = min(sight, compare(nearest, distance, misplacement+LeastScatter+beamWidth*distance))
		}
	}
	return sight
}

// Revisit implements [Sensor]. It speaks only for what stood in the scan's plane.
func (l *Lidar) Revisit(p geom.Vec2, column *Column, _ float64) (empty, shown uint16) {
	// A camera may have put the top of a thing too high, and a beam that skims it says nothing.
	skim := 2 * misplacement
	if float64(column.Top-column.Bottom) < 3*beamWidth && math.Abs(float64(column.Top+column.Bottom)/2-l.height) < beamWidth {
		skim = 0 // it is this lidar's own
	}
	if column.Kind != Solid || l.height < float64(column.Bottom) || l.height > float64(column.Top)-skim {
		return 0, 0
	}
	// Only the run that the plane cuts is the thing that the beam would have met.
	cut := slicesBetween(l.height, l.height, l.bins.perSlice)
	for rest := column.Slices; rest != 0; {
		run := lowestRun(rest)
		if rest &^= run; run&cut == 0 {
			continue
		}
		switch l.Look(p.Up(l.height)) {
		case Empty:
			// What a camera saw may jut out over a surface that the beam meets a little behind it.
			if behind := p.Add(p.Sub(l.seen.Origin).Unit().Scale(jut - skim)); skim == 0 || column.Sheer || l.Look(behind.Up(l.height)) == Empty {
				return run, 0
			}
		case Occupied:
			return 0, run
		}
	}
	return 0, 0
}
