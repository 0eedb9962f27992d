package rosbridge

import "time"

const (
	// slowestThrottle is the most time between frames that keeps depth fresh.
	slowestThrottle = 2 * time.Second
	// A new connection, and a try at a higher rate, each wait twice as long as the last, within these
	// limits. Before March 2026, a client that came and went could kill a ROS 2 server for all others.
	leastPatience = 3 * time.Second
	mostPatience  = time.Minute
)

// A pacer fits the rate of frames to the link. It lowers the rate when they begin to queue, and asks
// for a new connection, which drops the server's backlog, only when that has not helped.
type pacer struct {
	wanted, throttle time.Duration // between frames: by the settings, and now
	maxLag           time.Duration

	changed      time.Time     // when the throttle last was
	lagAtChange  time.Duration // the lag then
	slowTransfer time.Duration // how long a frame took to come through when the rate was last lowered
	raised       bool          // that change was to a higher rate
	strained     time.Time     // when a frame was last slow
	raiseAfter   time.Duration
	late, peaked time.Time // since when frames have been late, and when the latest of them came
	peak         time.Duration
	redialled    time.Time
	redialAfter  time.Duration
}

func newPacer(options Options) pacer {
	return pacer{wanted: options.Throttle, throttle: options.Throttle, maxLag: options.MaxLag, raiseAfter: leastPatience, redialAfter: leastPatience}
}

// frame takes how long a frame waited in queues, and how long it then took to come through. It reports
// whether the connection should be made anew.
func (p *pacer) frame(now time.Time, queued, transfer time.Duration) (redial bool) {
	p.adjust(now, queued, transfer)
	if queued <= p.maxLag {
		p.late, p.peak = time.Time{}, 0
		if now.Sub(p.redialled) > 2*mostPatience {
			p.redialAfter = leastPatience
		}
		return false
	}
	if p.late.IsZero() {
		p.late = now
	}
	if queued > p.peak {
		p.peak, p.peaked = queued, now
	}
	// A backlog that shrinks, but slowly, is on a link that will do once it is rid of it.
	draining := p.peak-queued > p.maxLag/2 && now.Sub(p.peaked) > time.Second
	if now.Sub(p.late) < p.redialAfter && (!draining || now.Sub(p.late) < leastPatience) {
		return false
	}
	p.late, p.peak, p.lagAtChange, p.redialled, p.redialAfter = time.Time{}, 0, 0, now, min(2*p.redialAfter, mostPatience)
	return true
}

func (p *pacer) adjust(now time.Time, queued, transfer time.Duration) {
	const (
		leastStep = 100 * time.Millisecond
		headroom  = 1.25 // of the link's capacity over the rate
	)
	needed := time.Duration(headroom * float64(transfer))
	if queued > p.maxLag/4 || needed > max(p.throttle/2, p.wanted) {
		p.strained = now
	}
	switch since := now.Sub(p.changed); {
	// The frames that are on their way were sent at the old rate.
	case queued > p.maxLag/2 && queued > p.lagAtChange && since > max(p.lagAtChange, p.throttle) && p.throttle < slowestThrottle:
		if p.raised {
			p.raiseAfter = min(2*p.raiseAfter, mostPatience)
		}
		p.throttle = min(max(2*p.throttle, leastStep, needed.Round(time.Millisecond)), slowestThrottle)
		p.changed, p.lagAtChange, p.slowTransfer, p.raised = now, queued, transfer, false
	// Frames come through several times faster than they did, so the link has recovered.
	case p.slowTransfer > leastStep && transfer < p.slowTransfer/8 && queued <= p.maxLag/4:
		p.throttle = min(p.throttle, max(p.wanted, 2*needed.Round(time.Millisecond)))
		p.changed, p.lagAtChange, p.slowTransfer, p.raised = now, 0, 0, true
	case p.throttle > p.wanted && min(since, now.Sub(p.strained)) > p.raiseAfter:
		if p.raised {
			p.raiseAfter = leastPatience
		}
		if p.throttle /= 2; p.throttle < max(p.wanted, leastStep) {
			p.throttle = p.wanted
		}
		p.changed, p.lagAtChange, p.raised = now, 0, true
	case queued <= p.maxLag/4:
		p.lagAtChange = 0
	}
}
