package floor

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const (
	// Watchers are spread over the whole image, to notice when the scene changes.
	watchers = 64
	// Followers are spread over the floor that the last search found.
	followers = 160
)

// probes are the few samples of each frame that are read between searches. Each costs a cache line.
type probes struct {
	offsets [watchers + followers]int32
	samples [watchers + followers]sample

	laneStore [followers]uint8
	inLane    []uint8 // the followers that lie straight ahead

	previous [watchers]float64 // each watcher's w in the frame before
	searched [watchers]float64 // and in the frame last searched
}

func (p *probes) place(probe int, g *grid, cell int) {
	p.offsets[probe], p.samples[probe] = g.offsets[cell], g.cells[cell].sample
}

// scatter returns the nth of a sequence of shares, from 0 to 1, that never bunch or fall into a pattern.
func scatter(n int) float64 {
	_, share := math.Modf(0.5 + float64(n)*math.Phi)
	return share
}

// arrange places the watchers on a grid's cells, and leaves the followers idle.
func (p *probes) arrange(g *grid) {
	*p = probes{}
	for i := range p.offsets {
		p.offsets[i] = masked
	}
	for i := range watchers {
		p.place(i, g, (2*i+1)*rows/(2*watchers)*columns+int(scatter(i)*columns))
	}
}

// cover spreads the followers evenly over a surface's cells, save that far ones get fewer.
func (p *probes) cover(s *search, on *candidate) {
	probe, passed, share := 0, 0.0, on.trust/followers
	next := scatter(0) * share
	p.inLane = p.laneStore[:0]
	for i, label := range &s.labels {
		if label != on.label {
			continue
		}
		for passed += s.cells[i].trust; probe < followers && passed >= next; {
			p.place(watchers+probe, &s.grid, i)
			if on.isAhead(&s.cells[i].sample, s.cells[i].w) {
				p.inLane = append(p.inLane, uint8(watchers+probe))
			}
			probe++
			next = (float64(probe) + scatter(probe)) * share
		}
	}
}

// read takes every probe's sample of a frame.
func (p *probes) read(pix []uint16, unit float64, sparse bool) {
	// Loads that wait on nothing overlap their cache misses.
	var runs [watchers + followers][run]uint16
	for i := range runs {
		runs[i] = pixels(pix, p.offsets[i])
	}
	for i := range p.previous {
		p.previous[i] = p.samples[i].w
	}
	for i := range runs {
		p.samples[i].w = inverseDepth(&runs[i], unit, sparse)
	}
}

// noteSearch makes the present frame the one that changed compares with.
func (p *probes) noteSearch() {
	for i := range p.searched {
		p.searched[i] = p.samples[i].w
	}
}

// changed reports whether enough of the scene is new since the last search to be worth another.
func (p *probes) changed() bool {
	const ratio = 1.15
	count := 0
	for i, before := range &p.searched {
		if now := p.samples[i].w; now != 0 && (before == 0 || before > now*ratio || now > before*ratio) {
			count++
		}
	}
	return count > watchers/4
}

// watching returns how many watchers lie in a band.
func (p *probes) watching(b band) (count int) {
	for i := range watchers {
		count += geom.Bit(p.liesIn(i, &b))
	}
	return count
}

// ahead returns how many of the followers in the lane lie in a band.
func (p *probes) ahead(b band) (count int) {
	for _, i := range p.inLane {
		count += geom.Bit(p.liesIn(int(i), &b))
	}
	return count
}

// liesIn reports whether a probe has a reading in a band.
func (p *probes) liesIn(probe int, b *band) bool {
	return p.samples[probe].w != 0 && b.holds(&p.samples[probe])
}

// fit returns the equations of the followers in a band, and their support for its plane.
func (p *probes) fit(b *band) (fit equations, support float64) {
	for i := watchers; i < len(p.samples); i++ {
		support += fit.addRobustly(&p.samples[i], b)
	}
	return fit, support
}

// snugness returns the factor that fits a band to the followers' own scatter. On a good floor that
// keeps the fit from creeping down a small step as the robot nears it.
func (p *probes) snugness(b band) float64 {
	const (
		perMean = 5.5 // half-widths for each mean distance from the plane: 4.4 standard deviations
		least   = 0.7
	)
	sum, count := 0.0, 1.0
	for i := watchers; i < len(p.samples); i++ {
		sum, count = sum+min(math.Abs(b.above(&p.samples[i])), 1), count+1
	}
	return min(max(perMean*sum/count, least), fitWidth)
}

// sawBefore reports whether the frame before showed a level, apart from the floor that was being
// followed, where this frame shows it. The camera cannot then have changed its height.
func (p *probes) sawBefore(level, floor band) bool {
	now, before := 0, 0
	for i, w := range &p.previous {
		if s := p.samples[i]; s.w != 0 && level.holds(&s) {
			now++
			if s.w = w; w != 0 && math.Abs(level.above(&s)) < 2 && !floor.holds(&s) {
				before++
			}
		}
	}
	return before >= max(2, now/4)
}
