#include "support/emulated_team.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <stdexcept>
#include <vector>

namespace orthobatch::testing {

class TeamScheduler {
 public:
  TeamScheduler(int warp_width, int threads)
      : warp_width_(warp_width), threads_(threads), warps_((threads + warp_width - 1) / warp_width) {}

  void run(int lanes, const std::function<void(const EmulatedTeam&)>& body) {
    const int count = static_cast<int>(threads_.size());
    for (int index = 0; index < count; ++index) {
      threads_[index].fiber = boost::context::fiber([&, index](boost::context::fiber&& scheduler) {
        threads_[index].scheduler = std::move(scheduler);
        body(EmulatedTeam(*this, lanes, count / lanes, index));
        ++progress_;
        return std::move(threads_[index].scheduler);
      });
    }
    // The direction changes at a period that no loop of a kernel shares, so each race is run both ways.
    for (unsigned turn = 0; std::ranges::any_of(threads_, [](const Thread& t) { return bool(t.fiber); });
         ++turn) {
      const std::uint64_t before = progress_;
      for (int step = 0; step < count; ++step) {
        Thread& thread = threads_[turn % 7 < 3 ? step : count - 1 - step];
        if (thread.fiber) thread.fiber = std::move(thread.fiber).resume();
      }
      if (progress_ == before) throw std::logic_error("the threads of a team wait at different collectives");
    }
  }

  [[nodiscard]] int warp_width() const { return warp_width_; }

  bool any(int index, bool vote) {
    const std::uint64_t phase = team_.phase;
    if (team_.arrived == 0) votes_[phase % 2] = false;
    votes_[phase % 2] |= vote;
    meet(index, team_, static_cast<int>(threads_.size()));
    return votes_[phase % 2];
  }

  std::uint64_t shuffle(int index, std::uint64_t bits, int distance) {
    const std::size_t side = offer(index, bits);
    return threads_.at(warp_start(index) + (index ^ distance) % warp_width_).offered[side];
  }

  std::uint64_t ballot(int index, bool vote) {
    const std::size_t side = offer(index, vote ? 1 : 0);
    std::uint64_t votes = 0;
    for (int lane = 0; lane < warp_size(index); ++lane)
      votes |= threads_[warp_start(index) + lane].offered[side] << lane;
    return votes;
  }

 private:
  struct Thread {
    boost::context::fiber scheduler;
    boost::context::fiber fiber;
    std::array<std::uint64_t, 2> offered{};
  };

  struct Meeting {
    std::uint64_t phase = 0;
    int arrived = 0;
  };

  [[nodiscard]] int warp_start(int index) const { return index / warp_width_ * warp_width_; }
  [[nodiscard]] int warp_size(int index) const {
    return std::min(warp_width_, static_cast<int>(threads_.size()) - warp_start(index));
  }

  /// Waits until the whole warp has offered a value. Returns the side of `offered` that holds them.
  std::size_t offer(int index, std::uint64_t bits) {
    Meeting& warp = warps_[index / warp_width_];
    const std::size_t side = warp.phase % 2;
    threads_[index].offered[side] = bits;
    meet(index, warp, warp_size(index));
    return side;
  }

  void meet(int index, Meeting& meeting, int members) {
    ++progress_;
    const std::uint64_t phase = meeting.phase;
    if (++meeting.arrived == members) meeting = {phase + 1, 0};
    boost::context::fiber& scheduler = threads_[index].scheduler;
    while (meeting.phase == phase) scheduler = std::move(scheduler).resume();
  }

  int warp_width_;
  std::vector<Thread> threads_;
  std::vector<Meeting> warps_;
  Meeting team_;
  std::array<bool, 2> votes_{};
  std::uint64_t progress_ = 0;
};

int EmulatedTeam::warp_width() const { return scheduler_.warp_width(); }

std::uint64_t EmulatedTeam::ballot(bool vote) const { return scheduler_.ballot(thread_, vote); }

bool EmulatedTeam::any(bool vote) const { return scheduler_.any(thread_, vote); }

std::uint64_t EmulatedTeam::shuffle_bits(std::uint64_t bits, int distance) const {
  return scheduler_.shuffle(thread_, bits, distance);
}

void run_team(int warp_width, int lanes, int groups, const std::function<void(const EmulatedTeam&)>& body) {
  TeamScheduler(warp_width, lanes * groups).run(lanes, body);
}

}  // namespace orthobatch::testing
