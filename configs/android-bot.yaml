# android-bot, a tour robot whose base speaks rosbridge.
#
#   depthwatch run --config android-bot.yaml --mount HEIGHT,PITCH[,ROLL]

entity: android_bot

# For a sidecar on the base itself. Elsewhere, give the base's address here or after `run`.
source: ws://127.0.0.1:9090

# PLEASE MEASURE. The depth camera faces up, so it sees no floor from which to find its mount, and
# depthwatch will not start without one. Uncomment these lines and fill them in.
#
# mount:
#   height:   # of the lens above the floor, in metres
#   pitch:    # degrees, positive down: -90 faces straight up
#   roll:     # degrees, positive with the right side down
camera:
  needs_mount: true

# The base's lidar is what sees the way ahead. tf says where it sits; on a base that publishes no tf, add
# its mount (the height of its beams) and its offset (from the middle of the front edge) here.
sensors:
  lidar:
    camera:
      topic: /scan

stop_distance: 0.2 # metres
slow_distance: 0.8 # metres

rosbridge:
  image: /upcamera/depth/image_raw
  camera_info: /upcamera/depth/camera_info
  throttle: 500ms
  encoding: json # what the robot's own app uses
  pose: /robot_pose # geometry_msgs/Pose2D
  status:
    topic: /robot_status
    waypoint: current_goal_name
    status: nav_status
    names:
      600: idle
      601: moving
      602: cancelled
      603: arrived
      604: failed
      605: standby
    # current_goal_name is where the robot is going. It is the waypoint only once it is there.
    arrived: [arrived]
