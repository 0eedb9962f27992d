package natsio

import (
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

const (
	// A glance samples a frame at so many columns and rows.
	glanceColumns, glanceRows = 24, 16
	// A sample has changed when it differs by more than one part in changedSample, and a view when more
	// than one sample in changedView has.
	changedSample, changedView = 5, 20

	// Two sensors are mixed after so many cuts back to the view before, each within mixMemory of the
	// last. A cut between two senders or calibrations counts for namedCut.
	mixedCuts = 8
	namedCut  = 4
	mixMemory = 2500 * time.Millisecond
	// briefView is the most frames that the rarer of two mixed cameras sends in a row.
	briefView = 3
)

// A mixCheck notices two sensors that are published on one subject: the view keeps cutting from one
// to the other and back. Summaries of that would alternate between what is ahead and what is behind.
type mixCheck struct {
	this, other glance // the latest of the present view, and of the one before the last cut
	run, before int    // how many frames each has lasted
	cuts        int
	lastCut     time.Time
}

// A glance is enough of a reading to tell its sensor from another.
type glance struct {
	sender     string
	isScan     bool
	width      int
	intrinsics depth.Intrinsics
	samples    [glanceColumns * glanceRows]uint16
}

func glanceAt(p *payload) glance {
	g := glance{sender: p.sender, isScan: p.isScan, width: p.frame.Width, intrinsics: p.frame.Intrinsics}
	// A short recording in a loop cuts back and forth too.
	if f := &p.frame; !p.isScan && f.Origin != depth.Recording {
		for i := range g.samples {
			g.samples[i] = f.Row((2*(i/glanceColumns) + 1) * f.Height / (2 * glanceRows))[(2*(i%glanceColumns)+1)*f.Width/(2*glanceColumns)]
		}
	}
	return g
}

func (g *glance) namesSame(other *glance) bool {
	return g.sender == other.sender && g.isScan == other.isScan && g.width == other.width && g.intrinsics == other.intrinsics
}

// changes counts the samples that differ. Holes do not count, since they come and go with an emitter.
func (g *glance) changes(other *glance) (count int) {
	for i, a := range g.samples {
		if near, far := min(a, other.samples[i]), max(a, other.samples[i]); near != 0 && far != 0xffff && far-near > near/changedSample {
			count++
		}
	}
	return count
}

// mixed takes the next reading, and reports whether its subject carries two sensors.
func (m *mixCheck) mixed(p *payload, now time.Time) bool {
	if now.Sub(m.lastCut) > mixMemory {
		m.cuts = 0
	}
	next := glanceAt(p)
	changes, renamed := next.changes(&m.this), !next.namesSame(&m.this)
	if renamed || changes > len(next.samples)/changedView {
		switch {
		case renamed && next.namesSame(&m.other):
			m.cuts, m.lastCut = m.cuts+namedCut, now
		case next.namesSame(&m.other) && 4*next.changes(&m.other) < changes && min(m.run, m.before) <= briefView:
			m.cuts, m.lastCut = m.cuts+1, now
		case m.cuts < mixedCuts: // a camera that moves fast changes its view with every frame
			m.cuts = 0
		}
		m.other, m.before, m.run = m.this, m.run, 0
	}
	m.this = next
	m.run++
	return m.cuts >= mixedCuts
}
