# A RealSense D435 on this computer's USB, read through librealsense2.
#
#   depthwatch run --config d435.yaml
#
# Only one program can hold the camera. If the ROS driver does, use realsense-ros2.yaml.

# With several cameras, name one: realsense:SERIAL
source: realsense

# Intrinsics and depth unit come from the camera. USB 2 offers less: try 640x480 at 15.
realsense:
  width: 848
  height: 480
  fps: 30

# The floor is found in the frames. `depthwatch doctor` prints the mount that it finds, to paste here.
