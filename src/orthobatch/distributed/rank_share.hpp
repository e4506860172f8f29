// One rank's share of a distributed factorisation. Its own rows are its first stack, and each child's rows
// join what is kept of one stack to make the next. R factors go up the tree, and left vectors come down.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "orthobatch/distributed/level.hpp"
#include "orthobatch/distributed/top.hpp"
#include "orthobatch/distributed/transport.hpp"

namespace orthobatch::detail {

/// The batch, the columns and all ranks' rows are not zero.
template <SupportedScalar Scalar, class Exec>
class RankShare {
  using Real = RealOf<Scalar>;
  using Kernels = Chores<Scalar, Exec>;

 public:
  /// Allocates, and sends nothing.
  RankShare(std::string_view routine, const Exec& exec, const Communicator& ranks,
            const DistributedRequest& request, const TreePlace& place)
      : place_(place),
        batch_(request.batch),
        rows_(static_cast<int>(request.rows)),
        columns_(static_cast<int>(request.columns)),
        thin_(static_cast<int>(std::min(place.total_rows, request.columns))),
        scaling_(request.is_svd ? Scaling::WholeMatrix : Scaling::EachColumn),
        transport_(ranks, request.options.transfer, sizeof(Scalar) * batch_ * thin_ * columns_),
        tile_scales_(exec, "scales", batch_, divide_up(rows_, searched_rows), columns_),
        factors_(exec, "scales", batch_, columns_, 1),
        message_(exec, "message", batch_, thin_, columns_),
        results_{message_, {exec, "values", batch_, thin_, 1}, {exec, "status", batch_, 1, 1}} {
    const int vectors = request.left == SvdVectors::None ? 0 : thin_;
    for (int rows = rows_; rows > 0;) {
      const std::size_t index = stacks_.size();
      stacks_.emplace_back(exec, "stack", batch_, rows, columns_);
      vectors_.emplace_back(exec, "vectors", batch_, rows, index > 0 ? vectors : 0);
      const bool is_last = index == place.children.size();
      if (is_last && !place.parent) {
        top_.emplace(routine, exec, request, stacks_.back().operand());
      } else {
        levels_.emplace_back(exec, batch_, stacks_.back().operand(), vectors);
      }
      rows = is_last ? 0 : levels_.back().kept_rows() + place.children[index].rows;
    }
    share_workspace(exec);
  }

  /// Collective. The arguments have been checked.
  void run(const Exec& exec, const DistributedArguments& arguments) const {
    const Kernels chores(exec, batch_);
    const Operand<Scalar> left{arguments.u.reference<Scalar>(), rows_, thin_};
    load_scaled(chores, {arguments.a.reference<const Scalar>(), rows_, columns_});
    ascend(chores);
    if (top_)
      top_->factor(chores, arguments, factors_.operand().data, vectors_of(levels_.size(), left), results_);
    share_results(chores, arguments);
    if (arguments.u.given) descend(chores, left);
  }

 private:
  /// The plans run one after another.
  void share_workspace(const Exec& exec) {
    const auto for_plans = [&](const auto& use) {
      for (Level<Scalar, Exec>& level : levels_) level.for_plans(use);
      if (top_) top_->for_plans(use);
    };
    std::size_t bytes = 0;
    for_plans([&](const auto& plan) { bytes = std::max(bytes, plan.workspace_bytes()); });
    workspace_ = allocate_workspace(exec, bytes);
    for_plans([&](auto& plan) { plan.borrow_workspace(workspace_); });
  }

  /// All ranks take the same scales, so that no R on the way overflows or is rounded to a subnormal. A matrix
  /// that isn't finite on one rank is multiplied by NaN on all.
  void load_scaled(const Kernels& chores, const Operand<const Scalar>& input) const {
    const BatchReference<Real> factors = factors_.operand().data;
    chores.run(FindScales<Scalar>{input.tiled(searched_rows), tile_scales_.operand().data});
    chores.run(JoinScales<Real>{tile_scales_.operand(), factors, Scaling::EachColumn});
    transport_.minimise(chores.exec, factors_.values());
    chores.run(JoinScales<Real>{Operand<Real>{factors.transposed(), 1, columns_}, factors, scaling_});
    if (rows_ > 0)
      chores.run(ApplyScales<Scalar>{input, stacks_.front().operand().tiled(scaled_rows), factors});
  }

  void ascend(const Kernels& chores) const {
    for (std::size_t index = 0; index < place_.children.size(); ++index) {
      const Operand<Scalar> next = stacks_[index + 1].operand();
      const int kept = levels_[index].kept_rows();
      levels_[index].reduce(chores, next.block(0, 0, kept, columns_));
      const auto message = message_.reshaped(next.rows - kept, columns_);
      transport_.receive(chores.exec, message.values(), place_.children[index].rank);
      chores.copy(message.operand(), next.below(kept));
    }
    if (!place_.parent) return;
    const auto message = message_.reshaped(levels_.back().kept_rows(), columns_);
    levels_.back().reduce(chores, message.operand());
    transport_.send(chores.exec, message.values(), *place_.parent);
  }

  void share_results(const Kernels& chores, const DistributedArguments& arguments) const {
    if (arguments.vh.given) {
      transport_.broadcast(chores.exec, results_.right.values(), place_.root);
      chores.copy(results_.right.operand(), {arguments.vh.reference<Scalar>(), thin_, columns_});
    }
    if (arguments.s.given) {
      transport_.broadcast(chores.exec, results_.values.values(), place_.root);
      chores.copy(results_.values.operand(), {arguments.s.reference<Real>(), thin_, 1});
    }
    if (arguments.status.given) {
      transport_.broadcast(chores.exec, results_.status.values(), place_.root);
      chores.run(CopyStatus{results_.status.operand().data, arguments.status.reference<Status>()});
    }
  }

  void descend(const Kernels& chores, const Operand<Scalar>& left) const {
    if (place_.parent) {
      const auto message = message_.reshaped(levels_.back().kept_rows(), thin_);
      transport_.receive(chores.exec, message.values(), *place_.parent);
      levels_.back().expand(chores, message.operand(), vectors_of(levels_.size() - 1, left));
    }
    for (std::size_t index = place_.children.size(); index-- > 0;) {
      const Operand<Scalar> above = vectors_of(index + 1, left);
      const int kept = levels_[index].kept_rows();
      const auto message = message_.reshaped(above.rows - kept, thin_);
      chores.copy(above.below(kept), message.operand());
      transport_.send(chores.exec, message.values(), place_.children[index].rank);
      levels_[index].expand(chores, above.block(0, 0, kept, thin_), vectors_of(index, left));
    }
  }

  /// The left vectors of a stack. Those of the first are the caller's.
  [[nodiscard]] Operand<Scalar> vectors_of(std::size_t stack, const Operand<Scalar>& left) const {
    return stack > 0 || !left.wanted() ? vectors_[stack].operand() : left;
  }

  TreePlace place_;
  std::int64_t batch_;
  int rows_;
  int columns_;
  int thin_;
  Scaling scaling_;
  Transport<Exec> transport_;
  Buffer<Real, Exec> tile_scales_;
  Buffer<Real, Exec> factors_;
  Buffer<Scalar, Exec> message_;
  SharedResults<Scalar, Exec> results_;
  std::vector<Buffer<Scalar, Exec>> stacks_;
  std::vector<Buffer<Scalar, Exec>> vectors_;
  std::vector<Level<Scalar, Exec>> levels_;  ///< One for each stack, but for the root's last.
  std::optional<Top<Scalar, Exec>> top_;
  Bytes<Exec> workspace_;
};

}  // namespace orthobatch::detail
