package doctor

import "time"

// earliestYear precedes every release. A robot without a clock battery boots long before it.
const earliestYear = 2026

func (e *exam) checkClock() {
	const check = "clock"
	now := time.Now()
	text := now.UTC().Format(time.RFC3339)
	if now.Year() < earliestYear {
		e.problem(check, "it says "+text, "set it, with `timedatectl set-ntp true`: ages stay right, but dates are wrong and TLS fails")
		return
	}
	e.ok(check, "%s; ages do not depend on it", text)
}
