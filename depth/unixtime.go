package depth

import (
	"fmt"
	"math"
	"time"
)

// maxUnixTime is in the year 2128. The present in milliseconds lies far beyond it.
const maxUnixTime = 5e9

// UnixTime is a stamp as it is sent: seconds since 1970, with a fraction. Zero is none.
type UnixTime float64

// UnixTimeOf returns t to the microsecond, or none for a time that is zero or before 1970.
func UnixTimeOf(t time.Time) UnixTime { return UnixTime(max(t.UnixMicro(), 0)) / 1e6 }

// Time returns the moment, or the zero time for none.
func (u UnixTime) Time() time.Time {
	if u == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(float64(u) * 1e6)))
}

// Validate refuses what cannot be seconds.
func (u UnixTime) Validate() error {
	if !(u >= 0 && u <= maxUnixTime) {
		return fmt.Errorf("%g: give Unix seconds with a fraction, not milliseconds or nanoseconds", float64(u))
	}
	return nil
}
