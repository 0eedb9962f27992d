// Package clock tells ages that hold when the wall clock jumps.
package clock

import (
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"
)

// Stamp is a moment on one machine. Besides the wall clock, which jumps when a robot first meets a
// time server, it holds the time since boot, which does not and is the same for every process.
type Stamp struct {
	Time   time.Time     `json:"time"`
	Boot   string        `json:"boot,omitzero"` // tells one boot from another; without it, Time is all there is
	Uptime time.Duration `json:"uptime,omitzero"`
}

var thisBoot = sync.OnceValue(bootID)

// Now returns the present moment.
func Now() Stamp {
	return Stamp{Time: time.Now().UTC(), Boot: thisBoot(), Uptime: uptime()}
}

// Sub returns the time from earlier to s: exact within one boot, and by the wall clock otherwise.
func (s Stamp) Sub(earlier Stamp) time.Duration {
	if s.Boot != "" && s.Boot == earlier.Boot {
		return s.Uptime - earlier.Uptime
	}
	return s.Time.Sub(earlier.Time)
}

// Add returns the moment d after s.
func (s Stamp) Add(d time.Duration) Stamp {
	return Stamp{Time: s.Time.Add(d), Boot: s.Boot, Uptime: s.Uptime + d}
}

// Age is how long ago something happened. In JSON it is a number of seconds.
type Age time.Duration

// AgeAt returns the age at now of an earlier stamp of this machine's. However wrong the wall clock
// is after a restart, what happened before it is at least as old as the boot.
func AgeAt(now, then Stamp) Age {
	var least time.Duration
	if then.Boot != "" && then.Boot != now.Boot {
		least = now.Uptime
	}
	return Age(max(now.Sub(then), least))
}

// String gives the age as a person would: "0.1 s", "38 s", "52 min", "1 h 12 min", "3 days".
func (a Age) String() string {
	const day = 24 * time.Hour
	switch d := time.Duration(a); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d >= 2*day:
		return fmt.Sprintf("%d days", d/day)
	case d%time.Hour < time.Minute:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// MarshalJSON implements [encoding/json.Marshaler], to the millisecond.
func (a Age) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Duration(a).Milliseconds())/1000, 'f', -1, 64), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (a *Age) UnmarshalJSON(data []byte) error {
	const longest = 100 * 365 * 24 * 3600 // seconds; sums of such ages do not overflow
	seconds, err := strconv.ParseFloat(string(data), 64)
	if err != nil || seconds < 0 {
		return fmt.Errorf("an age is a number of seconds, not %.20s", data)
	}
	*a = Age(time.Duration(math.Round(min(seconds, longest)*1000)) * time.Millisecond)
	return nil
}
