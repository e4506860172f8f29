#pragma once

namespace orthobatch::detail {

struct LaunchShape {
  int teams;
  int groups;
  int lanes;
  int scratch_bytes;
};

}  // namespace orthobatch::detail
