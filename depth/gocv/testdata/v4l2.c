// Preloaded, this makes a plain file answer as a V4L2 camera of 64x48 whose every frame is the
// file's contents. The variable MOCK_FORMATS lists its pixel formats, such as "Z16 GREY". With
// MOCK_TIME, every frame has that many seconds for its timestamp.

#define _GNU_SOURCE
#include <errno.h>
#include <linux/videodev2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WIDTH = 64, HEIGHT = 48, SIZE = 2 * WIDTH * HEIGHT };

static __u32 current;

// Like a driver, it keeps its own format when asked for one that it lacks.
static __u32 nearest(__u32 wanted) {
  const char *formats = getenv("MOCK_FORMATS");
  for (size_t i = 0; i + 4 <= strlen(formats); i += 4)
    if (memcmp(formats + i, &wanted, 4) == 0) return wanted;
  memcpy(&wanted, formats, 4);
  return wanted;
}

int ioctl(int fd, unsigned long request, void *argument) {
  struct stat file;
  if (_IOC_TYPE(request) != 'V' || fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
    return syscall(SYS_ioctl, fd, request, argument);

  struct v4l2_format *format = argument;
  struct v4l2_buffer *buffer = argument;
  switch ((unsigned)request) {
  case VIDIOC_QUERYCAP:
    ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    return 0;
  case VIDIOC_S_FMT:
    current = format->fmt.pix.pixelformat; // falls through
  case VIDIOC_G_FMT:
    current = nearest(current);
    format->fmt.pix = (struct v4l2_pix_format){
        .width = WIDTH, .height = HEIGHT, .pixelformat = current, .bytesperline = 2 * WIDTH, .sizeimage = SIZE};
    return 0;
  case VIDIOC_DQBUF:
    if (getenv("MOCK_TIME")) buffer->timestamp.tv_sec = atoi(getenv("MOCK_TIME"));
    usleep(20000); // falls through
  case VIDIOC_QUERYBUF:
    buffer->length = buffer->bytesused = SIZE;
    buffer->m.offset = 0;
    return 0;
  case VIDIOC_REQBUFS:
  case VIDIOC_QBUF:
  case VIDIOC_STREAMON:
  case VIDIOC_STREAMOFF:
    return 0;
  }
  errno = EINVAL;
  return -1;
}
