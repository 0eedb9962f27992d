"""Writes test bags into a folder with ROS 1's own rosbag."""
import shutil
import sys

import rosbag
from genpy import Time
from geometry_msgs.msg import Point, Pose, Pose2D, PoseStamped, PoseWithCovariance, PoseWithCovarianceStamped, Quaternion
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

import scene

for compression in ('none', 'lz4', 'bz2'):
    path = f'{sys.argv[1]}/{compression}.bag'
    with open(path, 'w+b', buffering=0) as file, rosbag.Bag(file, 'w', compression, chunk_threshold=20000) as bag:
        for n in range(scene.FRAMES):
            at = Time(n + 1)
            pose = Pose(Point(n, 2, 0), Quaternion(**scene.YAW))
            bag.write('/pose/planar', Pose2D(n, 2, scene.THETA), at)
            bag.write('/pose/stamped', PoseStamped(pose=pose), at)
            bag.write('/pose/covariance', PoseWithCovarianceStamped(pose=PoseWithCovariance(pose=pose)), at)
            bag.write('/pose/odometry', Odometry(child_frame_id='base_link', pose=PoseWithCovariance(pose=pose)), at)
            for name in scene.RAW:
                bag.write(f'/depth/{name}', Image(**scene.image(name, n)), at)
            bag.write('/depth/png/compressedDepth', CompressedImage(**scene.compressed_depth(n)), at)
            bag.write('/depth/camera_info', CameraInfo(width=scene.WIDTH, height=scene.HEIGHT, K=scene.K), at)
        shutil.copy(path, path + '.active')  # what a power loss would leave
