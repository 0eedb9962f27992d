package compare

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// recentSnapshot is the age from which every saved value bears its own, so that none is read as current.
const recentSnapshot = clock.Age(10 * time.Minute)

// String returns the item as a line of the block, without its bullet:
//
//	[!] Obstacle status: was obstacle 2.0 m ahead; now obstacle 0.8 m ahead (0.1 s ago)
func (i Item) String() string { return i.Verdict.Mark() + " " + i.Label + ": " + i.Text }

// words leaves out what the block says elsewhere, since tokens count: an age that is a recent
// snapshot's, and a stand-in that is named already.
func (i Item) words(snapshotAge clock.Age, named string) string {
	var was, now, source string
	both := i.Was != nil && i.Now != nil
	if both && live.StandIn(i.Was.Origin) != live.StandIn(i.Now.Origin) {
		named = ""
	}
	if i.Now != nil {
		source = brackets(i.Now.Age.String()+" ago", i.Now.claim(), unless(named, live.StandIn(i.Now.Origin)))
		now = i.Now.Text + source
		named = live.StandIn(i.Now.Origin)
	}
	if i.Was != nil {
		age := i.Was.Age.String() + " ago"
		if both && snapshotAge < recentSnapshot && i.Was.Age-snapshotAge < clock.Age(time.Second) {
			age = ""
		}
		was = "was " + i.Was.Text + brackets(age, i.Was.claim(), unless(named, live.StandIn(i.Was.Origin)))
	}

	var text string
	fresh := i.Now != nil && i.Now.Confirms
	switch {
	case i.Verdict == Confirmed && both:
		text = i.Now.Text + ", same now" + source
	case i.Verdict == Changed && fresh:
		text = cmp.Or(was, "was not known") + "; now " + now
	case fresh:
		text = now
	case both && i.Was.Text != i.Now.Text:
		text = was + "; last reported " + now
	case i.Why == "":
		text = cmp.Or(now, was, "not reported")
	default:
		text = cmp.Or(now, was, "unknown")
	}
	return text + i.caveat()
}

func (i Item) caveat() string {
	switch {
	case i.Why == "":
		return ""
	case i.Now != nil && i.Now.Confirms:
		return "; cannot be fully checked: " + i.Why
	}
	return "; cannot be checked: " + i.Why
}

func unless(said, text string) string {
	if text == said {
		return ""
	}
	return text
}

// String returns the text with its age and source.
func (r *Reading) String() string {
	return r.Text + brackets(r.Age.String()+" ago", r.claim(), live.StandIn(r.Origin))
}

func (r *Reading) claim() string {
	if r.ByAgent {
		return "the agent's own word"
	}
	return ""
}

// brackets returns " (a, b)" of the remarks that are not empty, or nothing.
func brackets(remarks ...string) string {
	if remarks = slices.DeleteFunc(remarks, func(s string) bool { return s == "" }); len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, ", ") + ")"
}
