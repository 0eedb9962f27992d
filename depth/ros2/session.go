package ros2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros2/internal/cyclone"
)

const (
	// longestWait is how long closing can take.
	longestWait = 100 * time.Millisecond
	// The camera is chosen once no new writer has appeared for settle, or at the latest after mostSettling.
	settle       = 700 * time.Millisecond
	mostSettling = 3 * time.Second
	// patience is how long a sensor may be silent, or late, before something is done about it.
	patience = 3 * time.Second
	// history is how many messages a reader keeps of a topic that is no sensor's. tf's come from many writers.
	history = 100
)

// A session is one stay in a domain. One goroutine does it all: a reader keeps only a sensor's newest
// message, so nothing queues meanwhile.
type session struct {
	participant *cyclone.Participant
	domain      uint32
	options     Options
	mailbox     *depth.Mailbox
	live        *topics.Live

	request topics.Request // its Image is settled by the first frame
	topics  map[string]*topic
	plan    topics.Plan
	missing error // why the plan lacks something
	sample  cyclone.Sample

	undecided, changed time.Time // when the first and the last news came that the plan does not yet allow for
	checked, dropped   time.Time // when the sensors last were, and a backlog
}

func newSession(participant *cyclone.Participant, domain uint32, options Options, calibration depth.Calibration, mailbox *depth.Mailbox) *session {
	mailbox.SetMaxLag(options.MaxLag)
	return &session{
		participant: participant, domain: domain, options: options, mailbox: mailbox, request: options.request(),
		live: topics.NewLive(options.request(), calibration, options.Logger), topics: map[string]*topic{}, checked: time.Now(),
	}
}

func (s *session) run(ctx context.Context) error {
	for ctx.Err() == nil {
		s.participant.Wait(longestWait)
		now := time.Now()
		if s.participant.Discover() {
			s.listTopics()
			s.undecided, s.changed = cmp.Or(s.undecided, now), now
		}
		if !s.undecided.IsZero() {
			if err := s.decide(now); err != nil {
				return fmt.Errorf("ROS 2 domain %d: %w", s.domain, err)
			}
		}
		// Sensors come last, so that what describes them is there first.
		for _, sensors := range []bool{false, true} {
			for _, t := range s.topics {
				if t.isSensor() == sensors {
					s.read(t)
				}
			}
		}
		if now.Sub(s.checked) > patience {
			s.checked = now
			s.checkSensors()
		}
	}
	return ctx.Err()
}

// decide chooses the topics anew, and subscribes to those of the plan and of the survey.
func (s *session) decide(now time.Time) error {
	firsts, surveyed, waiting := s.survey(now)
	settled := !waiting && (now.Sub(s.changed) > settle || now.Sub(s.undecided) > mostSettling)
	if s.request.Image != "" || settled {
		plan, err := topics.Choose(firsts, s.request)
		switch s.missing = err; {
		case err == nil || errors.Is(err, topics.ErrNoTopic):
			s.plan = plan
			s.live.Follow(plan)
		case settled && !errors.Is(err, topics.ErrNoDepth) && !slices.ContainsFunc(surveyed, (*topic).isPicture):
			return redial.Hopeless(err)
		}
	}
	if settled {
		s.undecided = time.Time{}
		s.tellMissing()
	}
	for _, t := range s.topics {
		s.subscribe(t, slices.Contains(surveyed, t))
	}
	return nil
}

func (s *session) checkSensors() {
	for _, sensor := range s.live.Silent() {
		problem := fmt.Errorf("ROS 2 domain %d: nothing publishes %s any more: check that the sensor's driver runs", s.domain, sensor.Topic)
		if s.topics[sensor.Topic] != nil {
			problem = fmt.Errorf("ROS 2 domain %d: nothing comes on %s: check that the sensor's driver runs, and run `depthwatch doctor ros2` for the receive buffer", s.domain, sensor.Topic)
		}
		s.mailbox.Sensor(sensor.Name).SetProblem(problem)
	}
	s.tellMissing()
}

// tellMissing gives the sensors that the plan lacks their problem.
func (s *session) tellMissing() {
	switch {
	case s.participant.Others() == 0:
		s.mailbox.SetProblem(fmt.Errorf("no DDS participant is seen in ROS 2 domain %d: start the robot's nodes, and check ROS_DOMAIN_ID and the variables "+
			"that confine discovery. Under rmw_zenoh or a Fast DDS discovery server none is ever seen: use rosbridge", s.domain))
	case s.missing == nil:
	case !errors.Is(s.missing, topics.ErrNoTopic):
		s.mailbox.SetProblem(fmt.Errorf("ROS 2 domain %d: %w", s.domain, s.missing))
	default:
		s.live.Warn("", s.missing)
		for _, sensor := range s.request.Sensors {
			if s.sensorIndex(topics.Absolute(sensor.Topic)) < 0 {
				s.mailbox.Sensor(sensor.Name).SetProblem(fmt.Errorf("ROS 2 domain %d: nothing publishes %s", s.domain, sensor.Topic))
			}
		}
	}
}
