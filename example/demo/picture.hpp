#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace demo {

/// Eight-bit red, green and blue, row by row.
struct Picture {
  static constexpr int channels = 3;

  int width = 0;
  int height = 0;
  std::vector<unsigned char> samples;

  [[nodiscard]] std::size_t index(int x, int y, int channel) const {
    return (static_cast<std::size_t>(y) * width + x) * channels + channel;
  }
};

/// Both throw std::runtime_error naming the file and the cause.
Picture read_picture(const std::string& path);
void write_png(const std::string& path, const Picture& picture);

}  // namespace demo
