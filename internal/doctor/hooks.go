package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/hooks/install"
)

func (e *exam) checkHooks(ctx context.Context) {
	const check = "hooks"
	installations, err := install.Find(e.Project)
	if err != nil {
		e.problem(check, err.Error(), "")
	} else if len(installations) == 0 {
		e.note(check, "none are installed for this project or this user", "where the agent runs: `depthwatch install claude` or `depthwatch install openclaw`")
	}
	for _, installation := range installations {
		reinstall := "depthwatch install " + installation.Target.String()
		if installation.Obstacle != "" {
			e.problem(check, installation.File+": "+installation.Obstacle, reinstall)
		} else if slowest, err := install.RoundTrip(ctx, installation.Command); err != nil {
			e.problem(check, installation.File+": "+err.Error(), reinstall)
		} else {
			e.ok(check, "%s: a rule came back after a compaction; the slowest event took %s", installation.File, slowest.Round(time.Millisecond))
		}
		missing := slices.DeleteFunc(claude.Events(), func(event string) bool { return slices.Contains(installation.Events, event) })
		if installation.Target.Host == install.Claude && len(missing) > 0 {
			e.note(check, installation.File+" has no hook for "+strings.Join(missing, ", "), reinstall)
		}
	}
}
