"""Writes test bags and arrays into a folder with the rosbags library and NumPy."""
import sys
from pathlib import Path

import numpy
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

import scene


def fill(writer, ros1):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    connections = {}

    def new(name, **fields):
        return store.types[name.replace('/', '/msg/')](**fields)

    def write(topic, message, n):
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
        serialise = store.serialize_ros1 if ros1 else store.serialize_cdr
        writer.write(connections[topic], (n + 1) * 10**9, serialise(message, message.__msgtype__))

    def picture(name, data, **fields):
        return new(name, header=header, data=numpy.frombuffer(data, numpy.uint8), **fields)

    header = new('std_msgs/Header', stamp=new('builtin_interfaces/Time', sec=0, nanosec=0), frame_id='camera', **({'seq': 0} if ros1 else {}))
    matrices = dict(d=numpy.zeros(5), k=numpy.array(scene.K), r=numpy.zeros(9), p=numpy.zeros(12))
    info = new('sensor_msgs/CameraInfo', header=header, height=scene.HEIGHT, width=scene.WIDTH, distortion_model='plumb_bob', binning_x=0, binning_y=0,
               roi=new('sensor_msgs/RegionOfInterest', x_offset=0, y_offset=0, height=0, width=0, do_rectify=False),
               **{key.upper() if ros1 else key: value for key, value in matrices.items()})
    still = new('geometry_msgs/Vector3', x=0, y=0, z=0)
    twist = new('geometry_msgs/TwistWithCovariance', twist=new('geometry_msgs/Twist', linear=still, angular=still), covariance=numpy.zeros(36))
    for n in range(scene.FRAMES):
        pose = new('geometry_msgs/Pose', position=new('geometry_msgs/Point', x=n, y=2, z=0), orientation=new('geometry_msgs/Quaternion', **scene.YAW))
        uncertain = new('geometry_msgs/PoseWithCovariance', pose=pose, covariance=numpy.zeros(36))
        write('/pose/planar', new('geometry_msgs/Pose2D', x=n, y=2, theta=scene.THETA), n)
        write('/pose/stamped', new('geometry_msgs/PoseStamped', header=header, pose=pose), n)
        write('/pose/covariance', new('geometry_msgs/PoseWithCovarianceStamped', header=header, pose=uncertain), n)
        write('/pose/odometry', new('nav_msgs/Odometry', header=header, child_frame_id='base_link', pose=uncertain, twist=twist), n)
        for name in scene.RAW:
            write(f'/depth/{name}', picture('sensor_msgs/Image', **scene.image(name, n)), n)
        write('/depth/png/compressedDepth', picture('sensor_msgs/CompressedImage', **scene.compressed_depth(n)), n)
        write('/depth/camera_info', info, n)


folder = Path(sys.argv[1])
for compression in (None, *rosbag1.Writer.CompressionFormat):
    writer = rosbag1.Writer(folder / f'{compression.name if compression else "plain"}.bag')
    if compression:
        writer.set_compression(compression)
    with writer:
        fill(writer, ros1=True)

for storage in rosbag2.StoragePlugin:
    for mode in rosbag2.CompressionMode:
        if (storage.name, mode.name) != ('SQLITE3', 'STORAGE'):
            writer = rosbag2.Writer(folder / f'{storage.name}-{mode.name}', version=9, storage_plugin=storage)
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
            with writer:
                fill(writer, ros1=False)

arrays = Path(sys.argv[2])
for n, convert in enumerate([
    lambda a: a.astype('<u2'),
    lambda a: numpy.asfortranarray(a.astype('>i4')),
    lambda a: (a / 1000).astype('f4')[..., None],
    lambda a: a / 1000,
]):
    numpy.save(arrays / str(n), convert(numpy.array(scene.pixels(n)).reshape(scene.HEIGHT, scene.WIDTH)))
