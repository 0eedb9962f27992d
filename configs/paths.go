package configs

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"
)

// holdsPath reports whether k's value names a file or folder.
func (k key) holdsPath() bool {
	if k.value.Kind() != reflect.String || k.value.String() == "" {
		return false
	}
	name := k.name
	if ofSensor, ok := strings.CutPrefix(name, "sensors."); ok {
		_, name, _ = strings.Cut(ofSensor, ".")
	}
	switch value := k.value.String(); name {
	case "route":
		return true
	case "camera.intrinsics":
		return strings.ContainsFunc(value, unicode.IsLetter)
	case "source":
		return IsRecording(value)
	}
	return strings.HasSuffix(k.name, "_file") || strings.HasSuffix(k.name, "_dir")
}

// resolve makes a path absolute, so that it means the same to a hook in another working directory.
func resolve(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if absolute, err := filepath.Abs(filepath.Join(dir, path)); err == nil {
		return absolute
	}
	return path
}

// IsRecording reports whether a SOURCE is a path, rather than a camera, a transport or the simulator.
func IsRecording(source string) bool {
	switch scheme, _, _ := strings.Cut(source, ":"); scheme {
	case "nats", "sim", "ros2", "realsense", "gocv":
		return false
	}
	return !strings.Contains(source, "://")
}
