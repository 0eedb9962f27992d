package sidecar

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/internal/terminal"
)

func TestTheLogEndsWithThePresentStateAndDoesNotFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var printed strings.Builder
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
		defer cancel()
		looks := 0
		logChanges(ctx, terminal.Logger(&printed), "depth", func() string {
			if looks++; looks%2 == 0 && looks < 180 {
				return "stale"
			}
			return "fresh"
		})
		lines := strings.Split(strings.TrimSpace(printed.String()), "\n")
		if len(lines) > 20 || !strings.Contains(lines[len(lines)-1], "state=fresh") {
			t.Errorf("the log is\n%s", &printed)
		}
	})
}
