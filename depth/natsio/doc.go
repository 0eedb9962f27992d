// Package natsio carries depth frames, robot reports and summaries over NATS, and embeds a server
// for a robot that has none.
//
// Each entity has four subjects:
//
//	depthwatch.ENTITY.frames   one frame a message: raw pixels with headers, or a serialised ROS 2 Image
//	depthwatch.ENTITY.camera   a serialised ROS 2 CameraInfo
//	depthwatch.ENTITY.robot    robot reports, in JSON
//	depthwatch.ENTITY.summary  every summary, in JSON
//
// The sidecar calls [Host] and every other program [Connect].
package natsio
