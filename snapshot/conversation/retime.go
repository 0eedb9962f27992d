package conversation

import (
	"reflect"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
)

// A wall clock that moves more than this against the time since boot has been set.
const clockJump = 3 * time.Second

// Refresh makes a record that was just read true of now. If the wall clock has been set since the
// last reading, within one boot, every time in the record moves with it, so that ages and order hold.
func (c *Record) Refresh(now clock.Stamp) {
	if c.Clock.Time.IsZero() || c.Clock.Boot != now.Boot || Retime(c, now.Time.Sub(c.Clock.Time)-now.Sub(c.Clock)) {
		c.Clock = now
	}
	if c.Compactions.owed {
		c.Due, c.Compactions.owed = &Due{Occasion: AfterCompaction}, false
	}
}

// Retime adds the jump of a wall clock to every time that is set in a value, and reports whether it
// was enough to matter. It goes by reflection, so that a field added later cannot be forgotten.
func Retime[T any](value *T, jump time.Duration) bool {
	if jump.Abs() <= clockJump {
		return false
	}
	retime(reflect.ValueOf(value), jump)
	return true
}

func retime(value reflect.Value, jump time.Duration) {
	switch value.Kind() {
	case reflect.Pointer:
		retime(value.Elem(), jump)
	case reflect.Slice:
		for i := range value.Len() {
			retime(value.Index(i), jump)
		}
	case reflect.Struct:
		if t, ok := value.Addr().Interface().(*time.Time); ok && !t.IsZero() {
			*t = t.Add(jump)
		}
		for _, field := range value.Fields() {
			if field.CanSet() {
				retime(field, jump)
			}
		}
	}
}
