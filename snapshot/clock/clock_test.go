package clock_test

import (
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

func TestAgeInWords(t *testing.T) {
	for age, want := range map[time.Duration]string{
		120 * time.Millisecond: "0.1 s", 38 * time.Second: "38 s", 52 * time.Minute: "52 min",
		time.Hour: "1 h", 72 * time.Minute: "1 h 12 min", 80 * time.Hour: "3 days",
	} {
		if got := clock.Age(age).String(); got != want {
			t.Errorf("%s: got %q, want %q", age, got, want)
		}
	}
}
