#include "picture.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>

#include <memory>
#include <stdexcept>

namespace demo {

Picture read_picture(const std::string& path) {
  Picture picture;
  const std::unique_ptr<unsigned char, decltype(&stbi_image_free)> samples(
      stbi_load(path.c_str(), &picture.width, &picture.height, nullptr, Picture::channels), stbi_image_free);
  if (!samples) throw std::runtime_error("cannot read the image '" + path + "': " + stbi_failure_reason());
  if (picture.width == 0 || picture.height == 0)
    throw std::runtime_error("the image '" + path + "' has no pixels");
  picture.samples.assign(samples.get(), samples.get() + picture.index(0, picture.height, 0));
  return picture;
}

void write_png(const std::string& path, const Picture& picture) {
  if (stbi_write_png(path.c_str(), picture.width, picture.height, Picture::channels, picture.samples.data(),
                     0) == 0) {
    throw std::runtime_error("cannot write '" + path + "'");
  }
}

}  // namespace demo
