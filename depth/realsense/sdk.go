package realsense

import (
	"fmt"

	"github.com/ebitengine/purego"

	"github.com/depthwatch/depthwatch/depth/internal/dynlib"
)

// A handle points to one of the library's objects.
type handle uintptr

// Values of the C enumerations.
const (
	streamDepth     = 1 // rs2_stream
	formatZ16       = 1 // rs2_format
	infoSerial      = 1 // rs2_camera_info
	playbackStopped = 3 // rs2_playback_status
	anyIndex        = -1
)

// intrinsics is rs2_intrinsics.
type intrinsics struct {
	width, height    int32
	ppx, ppy, fx, fy float32
	model            int32
	coefficients     [5]float32
}

// sdk is the part of librealsense2's C interface that depth needs. A last argument e receives an error.
type sdk struct {
	apiVersion    func(e *handle) int32
	createContext func(version int32, e *handle) handle
	queryDevices  func(context handle, e *handle) handle
	deviceCount   func(list handle, e *handle) int32
	createDevice  func(list handle, index int32, e *handle) handle
	deviceInfo    func(device handle, info int32, e *handle) string

	createConfig func(e *handle) handle
	enableDevice func(config handle, serial string, e *handle)
	enableFile   func(config handle, path string, repeat int32, e *handle)
	enableStream func(config handle, stream, index, width, height, format, fps int32, e *handle)

	createPipeline func(context handle, e *handle) handle
	start          func(pipeline, config handle, e *handle) handle
	stop           func(pipeline handle, e *handle)
	profileDevice  func(profile handle, e *handle) handle
	playbackStatus func(device handle, e *handle) int32
	pollForFrames  func(pipeline handle, frames *handle, e *handle) int32

	extractFrame     func(frames handle, index int32, e *handle) handle
	frameData        func(frame handle, e *handle) *byte
	frameSize        func(frame handle, e *handle) int32
	frameStride      func(frame handle, e *handle) int32
	frameUnit        func(frame handle, e *handle) float32
	frameTime        func(frame handle, e *handle) float64 // milliseconds
	frameStream      func(frame handle, e *handle) handle
	streamIntrinsics func(stream handle, out *intrinsics, e *handle)
	modelName        func(model int32) string

	errorMessage func(handle) string

	freeError, releaseFrame, deleteContext, deleteDeviceList  func(handle)
	deleteDevice, deleteConfig, deletePipeline, deleteProfile func(handle)
}

// functions maps C names, without their rs2_, to the fields that call them.
func (s *sdk) functions() map[string]any {
	return map[string]any{
		"get_api_version":  &s.apiVersion,
		"create_context":   &s.createContext,
		"query_devices":    &s.queryDevices,
		"get_device_count": &s.deviceCount,
		"create_device":    &s.createDevice,
		"get_device_info":  &s.deviceInfo,

		"create_config":        &s.createConfig,
		"config_enable_device": &s.enableDevice,
		"config_enable_stream": &s.enableStream,

		"config_enable_device_from_file_repeat_option": &s.enableFile,

		"create_pipeline":                    &s.createPipeline,
		"pipeline_start_with_config":         &s.start,
		"pipeline_stop":                      &s.stop,
		"pipeline_profile_get_device":        &s.profileDevice,
		"playback_device_get_current_status": &s.playbackStatus,
		"pipeline_poll_for_frames":           &s.pollForFrames,

		"extract_frame":               &s.extractFrame,
		"get_frame_data":              &s.frameData,
		"get_frame_data_size":         &s.frameSize,
		"get_frame_stride_in_bytes":   &s.frameStride,
		"depth_frame_get_units":       &s.frameUnit,
		"get_frame_timestamp":         &s.frameTime,
		"get_frame_stream_profile":    &s.frameStream,
		"get_video_stream_intrinsics": &s.streamIntrinsics,
		"distortion_to_string":        &s.modelName,

		"get_error_message":       &s.errorMessage,
		"free_error":              &s.freeError,
		"release_frame":           &s.releaseFrame,
		"delete_context":          &s.deleteContext,
		"delete_device_list":      &s.deleteDeviceList,
		"delete_device":           &s.deleteDevice,
		"delete_config":           &s.deleteConfig,
		"delete_pipeline":         &s.deletePipeline,
		"delete_pipeline_profile": &s.deleteProfile,
	}
}

// load opens the library at path, or else the first that is found. It is never unloaded.
func load(path string) (*sdk, error) {
	paths := []string{path}
	if path == "" {
		paths = dynlib.Paths("/", "librealsense2")
	}
	var cause error
	for _, path := range paths {
		library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return bind(library, path)
		}
		cause = err
	}
	return nil, fmt.Errorf("librealsense2 cannot be loaded (%w): install ros-$ROS_DISTRO-librealsense2, RealSense's package librealsense2 "+
		"or conda-forge's librealsense, or give its path as realsense.library_file", cause)
}

func bind(library uintptr, path string) (*sdk, error) {
	s := new(sdk)
	for name, function := range s.functions() {
		address, err := purego.Dlsym(library, "rs2_"+name)
		if err != nil {
			return nil, fmt.Errorf("%s has no rs2_%s: install a current librealsense2, or give its path as realsense.library_file", path, name)
		}
		purego.RegisterFunc(function, address)
	}
	return s, nil
}

// An sdkError is the library's own message.
type sdkError string

func (e sdkError) Error() string { return string(e) }

// calls collects the first error of a run of calls. After one has failed, the next ones get null
// handles, which the library refuses with errors of their own, so one check at the end is enough.
type calls struct {
	*sdk
	latest handle
	first  error
}

// e is the last argument of each call.
func (c *calls) e() *handle {
	_ = c.err() // kept in first
	return &c.latest
}

func (c *calls) err() error {
	if c.latest != 0 {
		if c.first == nil {
			c.first = sdkError(c.errorMessage(c.latest))
		}
		c.freeError(c.latest)
		c.latest = 0
	}
	return c.first
}
