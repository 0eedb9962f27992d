package configs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const maxSensorName = 32

// Sensor is a further camera or a lidar. Its keys are those that the main camera has at the top level.
type Sensor struct {
	// Source is where its readings come from. When it is empty, that is the main camera's connection or recording.
	Source           string `yaml:"source"`
	summarize.Sensor `yaml:",inline"`
	Camera           Camera `yaml:"camera"`
}

// Sensors holds the further sensors by name.
type Sensors map[string]*Sensor

// All yields the sensors in the order of their names.
func (s Sensors) All() iter.Seq2[string, *Sensor] {
	return func(yield func(string, *Sensor) bool) {
		for _, name := range slices.Sorted(maps.Keys(s)) {
			if !yield(name, s[name]) {
				return
			}
		}
	}
}

// named returns the sensor with that name, which it adds if need be. The name goes into subjects and labels as it is.
func (s *Sensors) named(name string) (*Sensor, error) {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	}
	switch {
	case (*s)[name] != nil:
		return (*s)[name], nil
	case name == "" || len(name) > maxSensorName || strings.ContainsFunc(name, odd):
		return nil, fmt.Errorf("a sensor's name is up to %d letters, digits, - and _, not %.40q", maxSensorName, name)
	case strings.EqualFold(name, live.MainSensor):
		return nil, errors.New("the main camera's keys are at the top level: give this sensor another name")
	case len(*s) == summarize.MaxSensors:
		return nil, fmt.Errorf("there can be %d further sensors at the most", summarize.MaxSensors)
	case *s == nil:
		*s = make(Sensors)
	}
	(*s)[name] = new(Sensor)
	return (*s)[name], nil
}

func (s Sensors) validate() error {
	for name, sensor := range s.All() {
		placed := summarize.DefaultOptions()
		placed.Mount, placed.Offset, placed.Mask = sensor.Mount, sensor.Offset, sensor.Mask
		err := cmp.Or(placed.Validate(), sensor.Camera.validate())
		if sensor.Camera.PoseTopic != "" {
			err = errors.New("camera.pose_topic belongs at the top level, as poses come from the main source")
		}
		if err != nil {
			return fmt.Errorf("sensors.%s: %w", name, err)
		}
	}
	return nil
}
