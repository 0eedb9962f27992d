package accuracy

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// CompactionsPerHall is how many compactions are laid over one tour. They may overlap.
const CompactionsPerHall = 25

// Happening is what happened to the world during a compaction.
type Happening string

// The happenings.
const (
	NothingMoved Happening = "nothing moved"
	CameAndWent  Happening = "things came and went"
	PutInTheWay  Happening = "a thing was put in the way"
)

// Compaction is one check of a saved state against a later one.
type Compaction struct {
	Number    int       `json:"number"`
	Happening Happening `json:"happening"`
	From      float64   `json:"from"` // seconds into the tour
	To        float64   `json:"to"`
	// Free is the true metres of way at the end.
	Free float64 `json:"free"`
	// Right is "[x]" where nothing changed, and "[!]" with the thing at its distance where one was put in the way.
	Right bool `json:"right"`
	// Blockages counts the true ones, Told those of them that are in the Meanwhile line with their
	// length to within 1.5 s, and Invented the rest of that line's.
	Blockages int       `json:"blockages"`
	Told      int       `json:"told"`
	Invented  int       `json:"invented"`
	Lengths   []float64 `json:"lengths"` // seconds, of the true ones
	// DrivenRight says that the line gives the way driven to within 5% and half a metre.
	DrivenRight bool   `json:"driven_right"`
	Lines       string `json:"lines"`

	from, to int // frames
	saved    []byte
}

func (c *Compaction) age() clock.Age { return clock.Age(time.Duration(c.to-c.from) * tick) }

// plan draws the compactions of a hall: of every five, two in the still world, two that end before a thing, and one between things.
func (h *hall) plan(d dice, first int) (planned []Compaction) {
	const (
		shortest, longest = 50, 1200 // frames
		settle            = 20       // for which the thing has ended the way within 3 m, or has been gone
	)
	holds := func(to int, test func(hallFrame) bool) bool {
		return !slices.ContainsFunc(h.frames[to-settle:to+1], func(f hallFrame) bool { return !test(f) })
	}
	isEmpty := func(f hallFrame) bool { return f.thing < 0 }
	for len(planned) < CompactionsPerHall {
		c := Compaction{Number: first + len(planned), Happening: [...]Happening{NothingMoved, PutInTheWay, NothingMoved, PutInTheWay, CameAndWent}[len(planned)%5]}
		c.from = settle + d.IntN(len(h.frames))
		if c.to = c.from + shortest + d.IntN(longest-shortest); c.to >= len(h.frames) {
			continue
		}
		switch end := h.frames[c.to]; c.Happening {
		case NothingMoved:
			if c.to >= stillFrames {
				continue
			}
		case CameAndWent:
			if !holds(c.from, isEmpty) || !holds(c.to, isEmpty) || !slices.ContainsFunc(h.frames[c.from:c.to], func(f hallFrame) bool { return !isEmpty(f) }) {
				continue
			}
		case PutInTheWay:
			if !holds(c.to, func(f hallFrame) bool { return f.endsWay && f.free < summarize.Vicinity }) || h.things[end.thing].put <= c.from ||
				// Most such moments find the robot waiting before the thing, where the short way gives it away.
				end.free < h.Options.SlowDistance && !d.chance(0.05) {
				continue
			}
		}
		c.From, c.To = float64(c.from)*tick.Seconds(), float64(c.to)*tick.Seconds()
		c.Free = h.frames[c.to].free
		planned = append(planned, c)
	}
	return planned
}

// compact plays a hall's tour through a summarizer and a live state, as the sidecar does, and judges the block of each compaction.
func compact(ctx context.Context, renderer *sim.Renderer, seed uint64, index, count int) ([]Compaction, error) {
	h, d := newHall(seed, index)
	planned := h.plan(d, index*CompactionsPerHall)[:count]
	summarizer, err := summarize.New(h.Options)
	if err != nil {
		return nil, err
	}
	known, now := places.New(h.Options), clock.Stamp{Time: timeOf(0)}
	tracker := live.NewTracker(live.TrackerOptions{ConfirmWithin: 10 * time.Second, Clock: func() clock.Stamp { return now }, Stops: h.Options.Stops}, nil)
	tracker.OutlookFrom(summarizer.Outlook, new(sync.Mutex))
	tracker.Start(live.Pulse{})
	renderer.Reset(h.Camera, h.Noise)
	odometry, onMap := sim.NewReporter(sim.Poses{Odom: true, Drift: 1, Period: time.Second / 27}, h.Noise), localiser{dice: d}
	if h.wanders {
		onMap.keeps = 0.95
	}
	end := slices.MaxFunc(planned, func(a, b Compaction) int { return a.to - b.to }).to
	for number, truth := range h.frames[:end+1] {
		now.Time = timeOf(number)
		reports := odometry.Move(now.Time, truth.base)
		if number%2 == 0 {
			reports = append(slices.Clip(reports), depth.Report{Time: now.Time, Pose: onMap.locate(truth.base)})
		}
		for _, report := range reports {
			summarizer.Report(report)
			report.Time, report.Origin = time.Time{}, ""
			tracker.Report(report, summarizer.Position(), summarizer.Events())
		}
		frame := renderer.Render(h.roomWith(truth.thing), h.body().FrontAt(truth.base))
		frame.Time = now.Time
		summary, err := summarizer.Frame(frame)
		if err != nil {
			return nil, err
		}
		tracker.Sensed(live.Reading{}, summary, append(summarizer.Events(), known.Follow(summarizer)...))
		for i := range planned {
			switch c := &planned[i]; number {
			case c.from:
				c.saved, err = json.Marshal(snapshot.Snapshot{Live: tracker.Live()})
			case c.to:
				err = h.judge(c, tracker.Live(), tracker.Find(compare.Needed(c.age()), nil))
			}
			if err != nil {
				return nil, err
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return planned, nil
}

// judge reads the block's text, as an agent would.
func (h *hall) judge(c *Compaction, now live.State, events []live.Event) error {
	var saved snapshot.Snapshot
	if err := json.Unmarshal(c.saved, &saved); err != nil {
		return err
	}
	saved.Age = c.age()
	c.Lines = block.Recovery("", block.Facts{Saved: &saved, Live: now, Events: events}).CheckLines()
	lines := strings.Split(c.Lines, "\n")
	status, meanwhile, truth := lines[1], lines[len(lines)-1], h.frames[c.to]

	if c.Right = strings.HasPrefix(status, "- [x]"); c.Happening == PutInTheWay {
		// The present is always given, and names the thing whatever the check makes of it.
		changes, _, _ := strings.Cut(status, ". From where it is now")
		if _, after, still := strings.Cut(status, "What changed:"); still {
			changes = after
		}
		c.Right = strings.HasPrefix(status, "- [!]") && slices.ContainsFunc(figures(`([\d.]+) m ahead(?: is new| has moved|;|$)`, changes),
			func(metres float64) bool { return math.Abs(metres-truth.free) < placeMargin+placeShare*truth.free })
	}

	h.judgeBlockages(c, meanwhile)
	driven := truth.driven - h.frames[c.from].driven
	c.DrivenRight = math.Abs(append(figures(`drove ([\d.]+) m`, meanwhile), 0)[0]-driven) < 0.5+0.05*driven
	return nil
}

// figures returns the numbers that a pattern's one group matches.
func figures(pattern, text string) (numbers []float64) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		if number, err := strconv.ParseFloat(match[1], 64); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// judgeBlockages pairs the true stretches inside the stop distance with the lengths that are told, both from the last.
func (h *hall) judgeBlockages(c *Compaction, meanwhile string) {
	const slack, sure = 1.5, 2.5 // seconds by which a length may be out, and from which a blockage must be known
	var told []float64
	for clause := range strings.SplitSeq(meanwhile, "; ") {
		if strings.Contains(clause, "blocked for") {
			listed, _, _ := strings.Cut(clause, " before that")
			told = figures(`([\d.]+) s\b`, listed)
		}
	}
	isBlocked := func(frame int) bool { return h.frames[frame].free < h.Options.StopDistance }
	for end := c.to; end > max(c.from-int(slack/tick.Seconds()), 0); end-- {
		start := end
		for start > 0 && isBlocked(start) {
			start--
		}
		length, at := float64(end-start)*tick.Seconds(), len(told)-1
		// A figure that fits nothing is invented, and does not keep those before it from being paired.
		for length >= sure && at >= 0 && math.Abs(told[at]-length) > slack {
			at--
		}
		// One that need not be told must fit better, or it would take the figure of the one before it.
		isTold := at >= 0 && (length >= sure || length > sure-1 && math.Abs(told[at]-length) <= slack/2)
		if isTold {
			told, c.Invented = told[:at], c.Invented+len(told)-1-at
		}
		if length >= sure && end > c.from {
			c.Blockages, c.Lengths = c.Blockages+1, slices.Insert(c.Lengths, 0, length)
			if isTold {
				c.Told++
			}
		}
		end = start
	}
	c.Invented += len(told)
}

// Compact scores a number of a seed's compactions, on every core. It calls done after each hall, with their number.
func Compact(ctx context.Context, seed uint64, count int, done func(total int)) (*Compactions, error) {
	halls := (count + CompactionsPerHall - 1) / CompactionsPerHall
	each, err := inParallel(ctx, halls, func(renderer *sim.Renderer, i int) ([]Compaction, error) {
		defer done(halls)
		return compact(ctx, renderer, seed, i, min(count-i*CompactionsPerHall, CompactionsPerHall))
	})
	return &Compactions{Seed: seed, All: slices.Concat(each...)}, err
}

// OneCompaction plays the hall of a numbered compaction up to that one.
func OneCompaction(ctx context.Context, seed uint64, number int) (Compaction, error) {
	some, err := compact(ctx, new(sim.Renderer), seed, number/CompactionsPerHall, number%CompactionsPerHall+1)
	if err != nil {
		return Compaction{}, err
	}
	return some[len(some)-1], nil
}

// String returns the compaction, beginning with the flag that shows it, and its check.
func (c Compaction) String() string {
	return fmt.Sprintf("--show %d: %s from %.1f to %.1f s, blocked for %.1f s\n%s", c.Number, c.Happening, c.From, c.To, c.Lengths, c.Lines)
}
