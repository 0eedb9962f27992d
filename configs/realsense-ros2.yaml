# A RealSense camera that realsense-ros holds on ROS 2, read over rosbridge.
#
#   ros2 launch realsense2_camera rs_launch.py
#   ros2 launch rosbridge_server rosbridge_websocket_launch.xml
#   depthwatch run --config realsense-ros2.yaml

source: ws://127.0.0.1:9090

rosbridge:
  # Older releases of the driver have one /camera, not two. Over Wi-Fi, add /compressedDepth
  # (from the package compressed_depth_image_transport).
  image: /camera/camera/depth/image_rect_raw
  camera_info: /camera/camera/depth/camera_info
  throttle: 100ms
  encoding: cbor
  # Poses carry remembered obstacles along. For a route's coordinates use the map's, such as /amcl_pose.
  pose: /odom
