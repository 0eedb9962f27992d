# A RealSense camera that realsense-ros holds on ROS 2. In a shell that has sourced ROS's setup.bash:
#
#   ros2 launch realsense2_camera rs_launch.py
#   depthwatch run --config realsense-ros2.yaml
#
# The pose, and the camera's mount, come from tf. Leave the driver's hole_filling_filter off.

source: ros2

ros2:
  # The depth topic is found. Name it if there are several, as with align_depth. Older releases of the
  # driver have one /camera, not two. Over Wi-Fi, add /compressedDepth (from the package
  # compressed_depth_image_transport).
  #
  # image: /camera/camera/depth/image_rect_raw
  max_lag: 1s
