//go:build ignore

// The speed baseline: the fastest obstacle pipeline we could write on OpenCV, on one thread.
// It does less than depthwatch must: the floor is given and fixed, and there is no speckle rule,
// drop, gap, tracking or wording. It also times one plain read of each frame, the physical limit.
//
// `depthwatch bench opencv` builds and runs it. By hand:
//
//   g++ -O3 -march=native $(pkg-config --cflags opencv4) opencv.cpp -o opencv -lopencv_core -lopencv_imgproc
//   ./opencv FRAMES.z16 WIDTH HEIGHT FOCAL_PX CAMERA_HEIGHT_M PITCH_DEG ROLL_DEG LOOPS
//
// FRAMES.z16 holds little-endian 16-bit millimetre frames, back to back.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

// Microseconds a frame in the fastest of the passes over all frames.
template <class Work>
double fastest(const std::vector<cv::Mat>& frames, int loops, Work work) {
  double best = INFINITY;
  for (int i = 0; i < loops; i++) {
    auto start = std::chrono::steady_clock::now();
    for (auto& frame : frames) work(frame);
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count() / frames.size());
  }
  return best;
}

int main(int argc, char** argv) {
  if (argc != 9) return std::fputs("usage: see the head of opencv.cpp\n", stderr), 64;
  const int width = std::atoi(argv[2]), height = std::atoi(argv[3]), loops = std::atoi(argv[8]);
  const double focal = std::atof(argv[4]), mount = std::atof(argv[5]);
  const double pitch = std::atof(argv[6]) * M_PI / 180, roll = std::atof(argv[7]) * M_PI / 180;
  cv::setNumThreads(0);

  std::vector<cv::Mat> frames;
  std::ifstream in(argv[1], std::ios::binary);
  for (cv::Mat m(height, width, CV_16U); in.read(m.ptr<char>(), 2L * width * height);) frames.push_back(m.clone());
  if (frames.empty()) return std::fputs("no whole frame in the file\n", stderr), 1;

  // A pixel is an obstacle when its depth puts it between 6 cm and 1.5 m above the floor.
  cv::Mat nearest(height, width, CV_16U, cv::Scalar(200)), farthest(height, width, CV_16U);
  for (int v = 0; v < height; v++)
    for (int u = 0; u < width; u++) {
      double down = std::sin(pitch) + std::cos(pitch) / focal *
          (std::sin(roll) * (u - width / 2.0) + std::cos(roll) * (v - height / 2.0));
      farthest.at<uint16_t>(v, u) = 1000 * std::min(6.0, std::abs((mount - (down > 0 ? 0.06 : 1.5)) / down));
    }

  cv::Mat mask, kept(height, width, CV_16U), scan, small, labels, stats, centres;
  double pipeline = fastest(frames, loops, [&](const cv::Mat& frame) {
    cv::inRange(frame, nearest, farthest, mask);
    kept.setTo(65535);
    frame.copyTo(kept, mask);
    kept.row(0).copyTo(scan);
    for (int v = 1; v < height; v++) cv::min(scan, kept.row(v), scan);
    cv::resize(mask, small, {width / 4, height / 4}, 0, 0, cv::INTER_NEAREST);
    cv::connectedComponentsWithStats(small, labels, stats, centres);
  });

  volatile uint64_t sink;
  double read = fastest(frames, loops, [&](const cv::Mat& frame) {
    uint64_t sum = 0;
    auto* words = frame.ptr<uint64_t>();
    for (size_t i = 0, n = frame.total() / 4; i < n; i++) sum |= words[i];
    sink = sum;
  });
  std::printf("{\"frames\":%zu,\"opencv_us\":%.1f,\"read_us\":%.1f}\n", frames.size(), pipeline, read);
}
