// Package natsio carries depth frames, robot reports and summaries over NATS, and embeds a server
// for a robot that has none.
//
// Each entity has these subjects. A further sensor has the first three with its name appended, as in
// depthwatch.ENTITY.frames.rear.
//
//	depthwatch.ENTITY.frames   one frame or scan a message: raw with headers, or a serialised ROS 2 Image or LaserScan
//	depthwatch.ENTITY.camera   a serialised ROS 2 CameraInfo
//	depthwatch.ENTITY.clock    only a Time header: the present on the publisher's clock
//	depthwatch.ENTITY.robot    robot reports, in JSON
//	depthwatch.ENTITY.summary  every summary, in JSON
//
// The sidecar calls [Host] and every other program [Connect].
package natsio
