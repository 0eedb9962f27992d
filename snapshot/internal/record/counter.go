package record

import (
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

const (
	// leastTimed is a counter that no count of records reaches: the year 2001 in milliseconds.
	leastTimed = 1e12
	// longestGap keeps a clock that jumps again and again from overflowing the counters.
	longestGap = 365 * 24 * time.Hour
)

// TimedCounter returns the counter of a record that is saved now in a folder that merges with others.
// It is that of the newest record known, plus the milliseconds since that was saved. So machines that
// are cut off from each other count on at one pace, and their records sort by time, whatever their wall
// clocks say. Only the first such counter is taken from a clock: it is start.
func (f *Folder) TimedCounter(newest Ref, start time.Time) uint64 {
	if newest.Counter < leastTimed {
		return uint64(max(start.UnixMilli(), leastTimed))
	}
	var gap time.Duration
	if _, saved, ok := f.Export(newest); ok {
		gap = time.Duration(clock.AgeAt(f.Now(), saved))
	}
	return newest.CounterAfter(gap)
}

// CounterAfter returns the timed counter of a record that is saved a while after r.
func (r Ref) CounterAfter(gap time.Duration) uint64 {
	return r.Counter + uint64(max(min(gap, longestGap).Milliseconds(), 1))
}
