#pragma once

#include "orthobatch/core/seat.hpp"
#include "orthobatch/jacobi/register_layout.hpp"

namespace orthobatch::detail {

template <LaneTeam Team>
struct RegisterSeat : Seat<Team> {
  const RegisterLayout& layout;
};

}  // namespace orthobatch::detail
