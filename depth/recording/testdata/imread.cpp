// Reads a folder's images with OpenCV on one thread, and prints the seconds that imread alone took.
#include <chrono>
#include <cstdio>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgcodecs.hpp>

int main(int, char** argv) {
  cv::setNumThreads(1);
  std::vector<cv::String> paths;
  cv::glob(argv[1], paths);
  const auto start = std::chrono::steady_clock::now();
  for (const auto& path : paths) {
    if (cv::imread(path, cv::IMREAD_UNCHANGED).type() != CV_16UC1) return 1;
  }
  std::printf("%f", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
