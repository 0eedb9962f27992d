# Settings of the depthwatch service. After a change: systemctl restart depthwatch
#
# Every key:      /usr/share/doc/depthwatch/docs/settings.md
# Fuller samples: /usr/share/doc/depthwatch/examples/
# Anyone can read this file. Put passwords in /etc/depthwatch/environment, with mode 0600.

# The robot's name. A person's hooks find the service by it: /run/depthwatch/ENTITY.sock
entity: robot

# Where the frames come from: ros2, realsense, nats, ws://HOST:9090, rtsp://HOST/PATH or gocv:DEVICE.
# To try the service without a camera, use sim.
source: realsense

# For an agent on another machine, or a fleet.
# redis: redis://hub.local:6379
