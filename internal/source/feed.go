package source

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
)

// A Feed is an open source that runs at its own pace.
type Feed struct {
	depth.Source
	// Sensors gives the health of each sensor that it carries, by name. The main camera's is empty.
	Sensors map[string]func() depth.Health
	// Clock dates its readings. Without one, their times are not this machine's.
	Clock *depth.Clock
}

// Feeds are all the sources of one robot.
type Feeds []Feed

// Close closes them all.
func (f Feeds) Close() error { return closeAll(f) }

func (f Feeds) carry(sensor string) bool {
	return slices.ContainsFunc(f, func(feed Feed) bool { return feed.Sensors[sensor] != nil })
}

func closeAll[T io.Closer](all []T) error {
	var failures []error
	for _, one := range all {
		failures = append(failures, one.Close())
	}
	return errors.Join(failures...)
}

// mailbox is what a source has that embeds a [depth.Mailbox].
type mailbox interface {
	Clock() *depth.Clock
	SensorHealth(name string) depth.Health
}

// feed wraps a source that carries the sensors with these names.
func (s Spec) feed(source depth.LiveSource, names ...string) Feed {
	feed := Feed{Source: source, Sensors: make(map[string]func() depth.Health)}
	box, ok := source.(mailbox)
	if !ok {
		feed.Sensors[""] = source.Health
		return feed
	}
	for _, name := range names {
		feed.Sensors[name] = func() depth.Health { return box.SensorHealth(name) }
	}
	if feed.Clock = box.Clock(); s.Settings.UseSimTime {
		feed.Clock.Simulate()
	}
	return feed
}

// Live opens the sources of the main camera and of every further sensor. The first feed is conn's, with
// the robot reports and the sensors that come over NATS. With a nil conn, those are left out.
func (s Spec) Live(conn *natsio.Conn) (feeds Feeds, err error) {
	defer func() {
		if err != nil {
			feeds, err = nil, errors.Join(err, feeds.Close())
		}
	}()
	switch {
	case s.Name() == "":
		return nil, fmt.Errorf("no source: name one, on the command line or as the setting `source`: %s", Kinds)
	case len(s.Args) > 1 && !configs.IsRecording(s.Name()):
		return nil, errors.New("one source at a time: quote a pipeline that holds spaces")
	}
	if conn != nil {
		feed, err := s.openNATS(conn)
		if err != nil {
			return nil, err
		}
		feeds = append(feeds, feed)
	}
	carried := append(s.sharing(), "")
	for name, sensor := range s.Settings.Sensors.All() {
		switch {
		case sensor.Source == NATS, slices.Contains(carried, name), feeds.carry(name):
		case isRecorded(sensor) && configs.IsRecording(s.Name()):
			carried = append(carried, name)
		default:
			feed, err := s.openFurther(name)
			if err != nil {
				return feeds, fmt.Errorf("sensors.%s: %w", name, err)
			}
			feeds = append(feeds, feed)
		}
	}
	if s.Name() == NATS {
		return feeds, nil
	}
	main := s.Camera
	if main == nil {
		if main, err = s.open(); err != nil {
			return feeds, err
		}
	}
	return append(feeds, s.feed(main, carried...)), nil
}

// openFurther opens a sensor's own source. Other sensors of the same robot's ROS share the connection.
func (s Spec) openFurther(name string) (Feed, error) {
	first := s.Settings.Sensors[name]
	own := s.Of(first)
	if isROS(first.Source) {
		if first.Camera.Topic == "" {
			return Feed{}, errors.New("give its camera.topic")
		}
		own.Settings.Sensors = maps.Clone(s.Settings.Sensors)
		maps.DeleteFunc(own.Settings.Sensors, func(_ string, other *configs.Sensor) bool { return other == first || other.Source != first.Source })
	}
	source, err := own.open()
	if err != nil {
		return Feed{}, err
	}
	feed := s.feed(source, own.sharing()...)
	feed.Source, feed.Sensors[name] = named{source, name}, source.Health
	return feed, nil
}

// OverNATS names the sensors whose readings come over NATS. The main camera's name is empty.
func (s Spec) OverNATS() (names []string) {
	if s.Name() == NATS {
		names = append(s.sharing(), "")
	}
	for name, sensor := range s.Settings.Sensors.All() {
		if sensor.Source == NATS {
			names = append(names, name)
		}
	}
	return names
}

func (s Spec) openNATS(conn *natsio.Conn) (Feed, error) {
	calibrations := make(map[string]depth.Calibration)
	for _, name := range s.OverNATS() {
		spec := s
		if name != "" {
			spec = s.Of(s.Settings.Sensors[name])
		}
		var err error
		if calibrations[name], err = spec.calibration(); err != nil {
			return Feed{}, err
		}
	}
	source, err := conn.OpenSensors(calibrations)
	if err != nil {
		return Feed{}, err
	}
	return s.feed(source, s.OverNATS()...), nil
}
