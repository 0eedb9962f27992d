package recording

import (
	"context"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// posePasses reads tf and the topics of poses some way ahead of the frames, so that a pose or a mount
// that was recorded late is there for its frame. Damage is for the main camera's pass to report.
type posePasses struct {
	player *player
	passes []*pass
	begun  bool
	cursor poseCursor

	waiting []depth.Report // in order of time
	topics  []string       // of each that waits
}

func (p *player) openPoses(ctx context.Context, bag container.Bag, names []string) *posePasses {
	poses := &posePasses{player: p}
	for _, name := range names {
		pass := openPass(ctx, bag, func(t container.Topic) bool {
			return t.Name == name && (t.Type == ros.TFMessageType || ros.NewLocator(t.Type) != nil)
		})
		pass.pull()
		poses.passes = append(poses.passes, pass)
	}
	return poses
}

func (p *posePasses) stop() {
	for _, pass := range p.passes {
		pass.stop()
	}
}

// addUpTo queues the poses for a frame or scan, given when it was captured and when recorded.
func (p *posePasses) addUpTo(captured, recorded time.Time) {
	if !p.begun {
		p.read(func(m container.Message) bool { return topics.IsStatic(m.Topic.Name) })
	}
	p.read(func(m container.Message) bool { return m.Time.Sub(recorded) < maxDelay })
	if !p.begun {
		p.dropOutranked()
	}
	p.begun = true
	p.add(p.cursor.due(p.waiting, captured))
}

// flush queues the rest.
func (p *posePasses) flush() {
	p.read(func(container.Message) bool { return true })
	p.add(len(p.waiting))
}

func (p *posePasses) add(count int) {
	for _, report := range p.waiting[:count] {
		p.player.addPose(report)
	}
	p.waiting, p.topics = p.waiting[count:], p.topics[count:]
}

// read takes the messages that are due, in the order of their recording. It passes over those that cannot be used.
func (p *posePasses) read(due func(container.Message) bool) {
	const maxWaiting = 1 << 14
	for {
		var next *pass
		for _, pass := range p.passes {
			if pass.more && due(pass.message) && (next == nil || pass.message.Time.Before(next.message.Time)) {
				next = pass
			}
		}
		if next == nil {
			return
		}
		m := next.message
		if report, _ := p.player.robot.Read(next.wrap(m), m.Time); report != (depth.Report{}) {
			report.Time = p.player.timeline.follow(m.Topic.Name, report.Time, m.Time)
			at := len(p.waiting)
			for at > 0 && p.waiting[at-1].Time.After(report.Time) {
				at--
			}
			p.waiting, p.topics = slices.Insert(p.waiting, at, report), slices.Insert(p.topics, at, m.Topic.Name)
		}
		p.add(max(0, len(p.waiting)-maxWaiting))
		next.pull()
	}
}

// dropOutranked forgets the poses that a topic gave before tf's first.
func (p *posePasses) dropOutranked() {
	kept := 0
	for i, topic := range p.topics {
		if !p.player.robot.Outranked(topic) {
			p.waiting[kept], p.topics[kept] = p.waiting[i], topic
			kept++
		}
	}
	p.waiting, p.topics = p.waiting[:kept], p.topics[:kept]
}

// A poseCursor tells which poses go before a frame.
type poseCursor struct {
	last time.Time // of the last that did
}

// due returns how many of the waiting poses, which are in order of time, go before a frame. That
// includes one soon after it, so that the frame's own pose can be interpolated.
func (c *poseCursor) due(poses []depth.Report, frame time.Time) int {
	const soon = 120 * time.Millisecond // above the interval of odometry at 10 Hz
	n := 0
	for ; n < len(poses); n++ {
		if at := poses[n].Time; at.After(frame) && (!c.last.Before(frame) || at.Sub(frame) >= soon) {
			break
		}
		c.last = poses[n].Time
	}
	return n
}
