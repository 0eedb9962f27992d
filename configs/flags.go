package configs

// Flag is a command-line flag that stands for a key.
type Flag struct {
	Name, Key string
	Usage     string // the word in back quotes names the value
}

// Flags returns the settings that have a flag of their own. Any other is given as --set KEY=VALUE.
func Flags() []Flag {
	return []Flag{
		{"entity", "entity", "the robot's `NAME` (default robot)"},
		{"state-dir", "state_dir", "the private `DIR` that holds what is remembered"},
		{"redis", "redis", "also keep state in the Redis at `URL`"},
		{"nats", "nats.url", "use the NATS server at `URL` instead of the embedded one"},
		{"nats-listen", "nats.listen", "the embedded NATS server's `ADDR` (default 127.0.0.1:4222)"},
		{"http", "http.listen", "the `ADDR` of the HTTP API and the live view (default 127.0.0.1:8640)"},
		{"intrinsics", "camera.intrinsics", "the camera's `fx,fy,cx,cy`, or a calibration file"},
		{"camera", "camera.model", "use the nominal intrinsics of a `MODEL`, such as d435, where there are none"},
		{"depth-unit", "camera.depth_unit", "the `METRES` in one count of depth"},
		{"topic", "camera.topic", "the depth `TOPIC` of a recording that has several"},
		{"pose-topic", "camera.pose_topic", "the pose `TOPIC` of a recording that has several, or none"},
		{"mount", "mount", "the camera's `height,pitch[,roll]` in metres and degrees"},
		{"route", "route", "the route `FILE`: YAML, JSON or CSV"},
	}
}
