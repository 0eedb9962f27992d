"""The test frames of depth/internal/fixture, in every encoding that a depth topic can have."""
import math
import struct
import zlib

WIDTH, HEIGHT, FRAMES = 33, 20, 4
K = [30.5, 0.0, 16.125, 0.0, 31.25, 9.75, 0.0, 0.0, 1.0]
THETA = 0.5
YAW = {'x': 0.0, 'y': 0.0, 'z': math.sin(THETA / 2), 'w': math.cos(THETA / 2)}
# name: encoding, byte order, struct code, divisor, padding after each row
RAW = {
    'plain': ('16UC1', '<', 'H', None, 0),
    'big': ('mono16', '>', 'H', None, 0),
    'padded': ('16UC1', '<', 'H', None, 6),
    'float': ('32FC1', '<', 'f', 1000, 0),
    'bigfloat': ('32FC1', '>', 'f', 1000, 4),
}


def pixels(n):
    return [0 if i % 7 == 3 else 500 + (i * i * 31 + n * 977) % 4000 for i in range(WIDTH * HEIGHT)]


def rows(n, order, code, divisor):
    values = [(p / divisor if p else math.nan) if divisor else p for p in pixels(n)]
    return [struct.pack(f'{order}{WIDTH}{code}', *values[v * WIDTH:][:WIDTH]) for v in range(HEIGHT)]


def image(name, n):
    """Returns the fields of a sensor_msgs/Image."""
    encoding, order, code, divisor, padding = RAW[name]
    data = b''.join(row + b'\xee' * padding for row in rows(n, order, code, divisor))
    return dict(height=HEIGHT, width=WIDTH, encoding=encoding, is_bigendian=int(order == '>'), step=len(data) // HEIGHT, data=data)


def compressed_depth(n):
    """Returns the fields of a sensor_msgs/CompressedImage."""
    def chunk(kind, content):
        return struct.pack('>I', len(content)) + kind + content + struct.pack('>I', zlib.crc32(kind + content))
    png = (b'\x89PNG\r\n\x1a\n' + chunk(b'IHDR', struct.pack('>2I5B', WIDTH, HEIGHT, 16, 0, 0, 0, 0))
           + chunk(b'IDAT', zlib.compress(b''.join(b'\0' + row for row in rows(n, '>', 'H', None)))) + chunk(b'IEND', b''))
    return dict(format='16UC1; compressedDepth png', data=bytes(12) + png)
