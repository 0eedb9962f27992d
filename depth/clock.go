package depth

import (
	"sync"
	"time"
)

// The thresholds by which a [Clock] tells a late reading from a clock that is off.
const (
	// jitter is the lag up to which a reading counts as prompt.
	jitter = 250 * time.Millisecond
	// maxDrift is how fast two clocks may part, in seconds a second: twice NTP's limit.
	maxDrift = 0.001
	// standstill is how long a stamp must be repeated for its sender to be frozen.
	standstill = time.Second

	// A step of the sender's clock is believed once at least leastProof readings have kept to it, for
	// shortTrial where no queue could have caused it, and for longTrial where one hardly could.
	leastProof = 3
	shortTrial = 2 * time.Second
	longTrial  = 10 * time.Second

	// A topic that is more than otherClock behind another from its start is on another clock. So is one
	// that stays more than DefaultMaxLag behind it for longTrial, with no queue growing or draining.
	otherClock = time.Minute

	// maxTopics bounds a clock's memory. Further topics are dated by their arrival.
	maxTopics = 256
)

// Capture is when a reading was taken, as a [Clock] works it out.
type Capture struct {
	// Time is the reading's arrival less its Lag, on this machine's clock.
	Time time.Time
	// Lag is how much longer the reading took than its sender's promptest.
	Lag time.Duration
	// Queued is the part of Lag that a new connection may get rid of.
	Queued time.Duration
	// Frozen says that the topic's stamps stand still.
	Frozen bool
	// Slept says that the reading may have waited while this process was stopped or suspended.
	Slept bool
}

// Clock dates the readings of one sender. It uses only the differences between the sender's stamps and
// their arrivals, so the two clocks need not agree. Its zero value is ready, and safe for concurrent use.
//
// A reading that takes longer than the promptest is late, until something shows that the clock has
// changed instead: the stamps ran backwards, a new connection did not bring them forward, they fell
// behind during an outage, or they agree with this machine's. In doubt it is late.
type Clock struct {
	mu        sync.Mutex
	origin    time.Time // of the local times below
	topics    map[string]*topic
	slowness  float64       // how far a simulation's clock may fall behind, in seconds a second
	connected time.Duration // when the connection was last made anew
	redials   int
	pauses    pauses
}

// A topic is one series of stamps. A delay is an arrival less its stamp: the transit and the clocks' difference.
type topic struct {
	small            bool // its readings take no time to send
	stamp            time.Time
	spacing          time.Duration // between the last two stamps that advanced
	heard, advanced  time.Duration // when the last reading came, and the last with a new stamp
	prompt           time.Duration // when the last prompt one came
	floor            time.Duration // the least delay, as of heard
	lag              time.Duration // over floor, of the last reading with a new stamp
	step             step
	behindSince      time.Duration // since when other topics have been far ahead of it
	behind, separate bool          // they are; and that is because it is on another clock
	redials          int           // the clock's, at the last reading
	unqueued         time.Duration // the lag that its last new connection began with
	dated            time.Time     // the last capture
}

// A step is a sudden rise in the delay, which may be the sender's clock's doing.
type step struct {
	suspected    bool
	floor        time.Duration // what the topic's would be
	since, trial time.Duration // a trial of zero never ends: nothing speaks for the step yet
	proof        int
}

// Date returns the capture of a reading that was stamped by the sender and has arrived. A topic is any
// name for readings whose stamps come in order. A zero stamp, in Go's sense or Unix's, is none.
func (c *Clock) Date(name string, stamp, arrived time.Time) Capture {
	return c.date(name, stamp, arrived, false)
}

func (c *Clock) date(name string, stamp, arrived time.Time, small bool) Capture {
	c.mu.Lock()
	defer c.mu.Unlock()
	var capture Capture
	if t := c.topic(name, stamp, arrived); t != nil {
		t.small = small
		capture = c.measure(t, stamp, arrived)
	}
	if waited := c.pauses.waited(arrived); waited > 0 {
		capture.Lag, capture.Slept = max(capture.Lag, waited), true
	}
	capture.Time = arrived.Add(-capture.Lag)
	return capture
}

// Reconnected says that a new connection is about to be made, so that nothing which comes from now on
// has waited in the old one.
func (c *Clock) Reconnected() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connected = c.local(time.Now())
	c.redials++
}

// Reset forgets the sender's clock, for stamps that start anew with each connection.
func (c *Clock) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.topics)
}

// Simulate says that the sender's clock runs at any pace. Its stamps then pair its readings and show
// when it is frozen, but show no backlog.
func (c *Clock) Simulate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slowness = 1
}

func (c *Clock) local(t time.Time) time.Duration {
	if c.origin.IsZero() {
		c.origin = t
	}
	return t.Sub(c.origin)
}

func (c *Clock) delay(stamp, arrived time.Time) time.Duration {
	return c.local(arrived) - time.Duration(stamp.UnixNano())
}

// topic returns the topic of that name, or nil for a reading that has to be dated by its arrival.
func (c *Clock) topic(name string, stamp, arrived time.Time) *topic {
	if !stamp.After(time.Unix(0, 0)) || stamp.Unix() > maxUnixTime {
		return nil
	}
	t := c.topics[name]
	if t == nil && len(c.topics) < maxTopics {
		if c.topics == nil {
			c.topics = make(map[string]*topic)
		}
		now := c.local(arrived)
		t = &topic{stamp: stamp, heard: now, advanced: now, prompt: now, floor: c.delay(stamp, arrived), redials: c.redials}
		c.topics[name] = t
	}
	return t
}

// leeway is how far a topic's least delay may have risen since its last reading, with no queue. Drift
// is allowed for only while the topic is prompt, or it would in time excuse any backlog.
func (c *Clock) leeway(t *topic, now time.Duration) time.Duration {
	rate := c.slowness
	if t.lag <= jitter {
		rate = max(rate, maxDrift)
	}
	return time.Duration(rate * float64(max(now-t.heard, 0)))
}

func (c *Clock) measure(t *topic, stamp, arrived time.Time) Capture {
	now, delay, advance := c.local(arrived), c.delay(stamp, arrived), stamp.Sub(t.stamp)
	// Stamps that agree with this machine's clock are hardly late by chance.
	agrees := arrived.Sub(stamp).Abs() <= jitter
	redialled := t.redials != c.redials
	if advance != 0 {
		leeway := c.leeway(t, now)
		t.floor, t.step.floor = min(t.floor+leeway, delay), t.step.floor+leeway
		t.suspect(delay, advance, now, agrees)
		if redialled && delay-t.floor > now-c.connected+jitter && c.runsSlow(t, stamp, delay, now) {
			clear(c.topics)
			return Capture{}
		}
		c.try(t, delay, now)
		if advance > 0 {
			t.spacing = advance
		}
		t.stamp, t.heard, t.advanced, t.lag, t.redials = stamp, now, now, delay-t.floor, c.redials
		if t.lag <= jitter {
			t.prompt = now
		}
	}
	lag := max(delay-t.floor, 0) + c.behindOthers(t, now, agrees)
	if advance == 0 {
		return Capture{Lag: lag, Frozen: now-t.advanced >= standstill}
	}

	if t.unqueued = min(t.unqueued, lag); redialled {
		t.unqueued = lag
	}
	capture := Capture{Lag: lag, Queued: lag - t.unqueued}
	if t.step.suspected && t.step.trial == shortTrial {
		capture.Queued = min(capture.Queued, delay-t.step.floor)
	}
	// A better estimate must not put a reading before the one that it followed.
	if overlap := t.dated.Sub(arrived.Add(-lag)); advance > 0 && overlap >= 0 && overlap < jitter {
		capture.Lag = max(lag-overlap-time.Microsecond, 0)
	}
	t.dated = arrived.Add(-capture.Lag)
	return capture
}

// suspect notes a rise in the delay that may be a step, with what speaks for that.
func (t *topic) suspect(delay, advance, now time.Duration, agrees bool) {
	before := t.floor + t.lag // the delay of the last reading
	lag := t.lag
	if t.step.suspected {
		lag = min(lag, max(before-t.step.floor, 0))
	}
	switch sudden := delay-before > jitter; {
	case delay-t.floor <= jitter:
		t.step = step{}
	case sudden:
		t.step = step{suspected: true, floor: delay - lag, since: now}
		// A queue keeps the order, and after a stall goes on where it stopped.
		if advance < 0 {
			t.step.trial = shortTrial
		} else if advance > max(4*t.spacing, standstill) {
			t.step.trial = longTrial
		}
	case agrees && (t.step.trial == 0 || delay-t.step.floor > jitter):
		t.step = step{suspected: true, floor: delay, since: now, trial: longTrial}
	}
}

// runsSlow judges a lag that is longer than the connection has lasted, and so is not the link's. A sudden
// one is a step. A gradual one is a simulation's, whose pace it learns, if the stamps are no dates. Else it
// may be a queue further upstream.
func (c *Clock) runsSlow(t *topic, stamp time.Time, delay, now time.Duration) bool {
	const (
		firstDate = 1e9 // seconds: the year 2001
		margin    = 1.5 // a simulation's pace varies
	)
	sudden := t.step.suspected && delay-t.step.floor <= jitter
	if t.step.suspected {
		t.step.trial = shortTrial
	}
	if sudden || stamp.Unix() >= firstDate {
		return false
	}
	growth := float64(delay-t.floor-jitter) / float64(max(now-t.prompt, jitter))
	c.slowness = min(c.slowness+margin*growth, 1)
	return true
}

// try weighs a reading for or against the suspected step, and takes the step once its trial is over.
func (c *Clock) try(t *topic, delay, now time.Duration) {
	s := &t.step
	if !s.suspected {
		return
	}
	if delay < s.floor-jitter { // a queue is draining
		s.since, s.proof = now, 0
	}
	if s.floor = min(s.floor, delay); delay-s.floor > jitter {
		return
	}
	s.proof++
	rise := s.floor - t.floor
	if s.trial == 0 || s.proof < leastProof || now-s.since < s.trial || s.trial == longTrial && t.mayFillLink(rise) {
		return
	}
	// Topics that have been silent since are taken along. One that has not stepped is set right by its next reading.
	for _, other := range c.topics {
		if other.heard < s.since {
			other.floor += rise
		}
	}
	t.floor, t.step = s.floor, step{}
}

// mayFillLink reports whether the readings are so far apart that each could take that long to send.
func (t *topic) mayFillLink(lag time.Duration) bool { return !t.small && 4*t.spacing > lag }

// behindOthers returns how much longer a topic's promptest readings took than those of any other.
func (c *Clock) behindOthers(t *topic, now time.Duration, agrees bool) time.Duration {
	var behind time.Duration
	for _, other := range c.topics {
		by := t.floor - other.floor - c.leeway(other, now)
		if other != t && other.lag <= jitter && by < otherClock && (by <= DefaultMaxLag || !t.separate) && (by <= jitter || !agrees) {
			behind = max(behind, by)
		}
	}
	if far := behind > DefaultMaxLag && t.lag <= jitter; far != t.behind {
		t.behind, t.behindSince = far, now
	}
	if t.behind && now-t.behindSince >= longTrial && !t.mayFillLink(behind) {
		t.separate = true
	}
	return behind
}
