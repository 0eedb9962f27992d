"""repeat_bag.py IN OUT TIMES writes a RealSense bag whose frames are those of another, TIMES over."""
import struct
import sys

import rosbag
from genpy import Duration

with rosbag.Bag(sys.argv[1]) as source, rosbag.Bag(sys.argv[2], 'w', 'lz4') as target:
    messages = list(source.read_messages(raw=True))
    frames = [at for topic, _, at in messages if topic.endswith('/image/data')]
    lap = frames[-1] - frames[0] + Duration(1 / 30)
    number = 0
    for i in range(int(sys.argv[3])):
        for topic, (name, data, *rest), at in messages:
            if topic.endswith('/image/data'):  # the SDK goes by the header's number and stamp
                number += 1
                data = struct.pack('<3I', number, (at + lap * i).secs + 1, (at + lap * i).nsecs) + data[12:]
            if i == 0 or '/image/' in topic:
                target.write(topic, (name, data, *rest), at + lap * i, raw=True)
