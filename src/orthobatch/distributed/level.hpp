#pragma once

#include <algorithm>
#include <optional>

#include "orthobatch/distributed/buffer.hpp"
#include "orthobatch/distributed/chores.hpp"
#include "orthobatch/householder/reconstruction.hpp"
#include "orthobatch/qr_plan.hpp"

namespace orthobatch::detail {

/// A node of the tree below its top: a stack of rows on the way up, and its Q on the way down.
/// A stack that is no taller than wide goes up as it is. So the top gets a wide matrix itself, and keeps the
/// accuracy of its small rows.
template <SupportedScalar Scalar, class Exec>
class Level {
 public:
  /// `vectors` is the width of what `expand` gets.
  Level(const Exec& exec, std::int64_t batch, const Operand<Scalar>& stack, int vectors) : stack_(stack) {
    if (stack.rows <= stack.columns) return;
    taus_ = {exec, "tau", batch, stack.columns, 1};
    factor_.emplace(exec, batch, stack.rows, stack.columns, QrOptions{.interleaved = false},
                    Workspace::Borrowed);
    apply_.emplace(exec, batch, stack.rows, stack.columns, Side::Left, Op::None, vectors, QrOptions{},
                   Workspace::Borrowed);
  }

  template <class Use>
  void for_plans(const Use& use) {
    if (factor_) use(*factor_);
    if (apply_) use(*apply_);
  }

  [[nodiscard]] int kept_rows() const { return std::min(stack_.rows, stack_.columns); }

  /// Writes the `kept_rows()` that stand for the stack.
  void reduce(const Chores<Scalar, Exec>& chores, const Operand<Scalar>& kept) const {
    if (!factor_) return chores.copy(stack_, kept);
    factor_->run(chores.exec, view_of<Exec>(stack_, chores.batch), taus_.vectors());
    chores.run(CopyTriangle<Scalar>{stack_.data, kept, false});
  }

  /// Turns the left vectors of the kept rows into those of the stack.
  void expand(const Chores<Scalar, Exec>& chores, const Operand<Scalar>& kept,
              const Operand<Scalar>& whole) const {
    chores.copy(kept, whole);
    if (!apply_) return;
    apply_->run(chores.exec, view_of<Exec>(stack_, chores.batch), taus_.vectors(),
                view_of<Exec>(whole, chores.batch));
  }

 private:
  Operand<Scalar> stack_;
  Buffer<Scalar, Exec> taus_;
  std::optional<QrPlan<Scalar, Exec>> factor_;
  std::optional<ApplyQPlan<Scalar, Exec>> apply_;
};

}  // namespace orthobatch::detail
