package testenv

import "encoding/json"

// Status returns what `depthwatch status --json` gives the user. State is live.State: naming it here would make the
// tests of the packages below it import themselves.
func Status[State any](u *User) (state State) {
	u.tb.Helper()
	if printed := u.Try("", "status", "--json"); json.Unmarshal([]byte(printed.Stdout), &state) != nil {
		u.tb.Fatalf("status gave %+v", printed)
	}
	return state
}

// Await returns the first [Status] of which something holds.
func Await[State any](u *User, what string, holds func(State) bool) (state State) {
	u.tb.Helper()
	held := false
	defer func() {
		if !held {
			u.tb.Logf("the last state was %+v", state)
		}
	}()
	Eventually(u.tb, what, func() bool {
		state = Status[State](u)
		held = holds(state)
		return held
	})
	return state
}
