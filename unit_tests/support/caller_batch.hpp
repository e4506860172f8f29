// The arguments of one call of `run_each`, in Views.
#pragma once

#include "support/callers.hpp"

namespace orthobatch::testing {

/// The extents of a routine's `first` and `second` arrays.
inline std::array<Shape, 2> extents_of(const EachCall& call, const EachInput& input, Shape a) {
  const auto [m, n] = a;
  const int k = std::min(m, n);
  switch (call.routine) {
    case EachRoutine::Qr:
    case EachRoutine::QrPivoted:
      return {Shape{0, 0}, {k, 1}};
    case EachRoutine::FormQ:
      return {Shape{m, k}, {k, 1}};
    case EachRoutine::ApplyQ: {
      const Matrix& c = input.first.value_or(Matrix());
      return {call.options.side == Side::Left ? Shape{m, c.columns()} : Shape{c.rows(), m}, {k, 1}};
    }
    case EachRoutine::Lstsq:
      if (!input.second) return {Shape{n, m}, {0, 0}};
      return {Shape{n, input.second->columns()}, {m, input.second->columns()}};
    default:
      return {Shape{m, k}, {k, n}};
  }
}

template <class Scalar>
class CallerBatch {
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;

  /// Padding is NaN, which shows if it is read or written.
  static Matrix padded(const Matrix& matrix, Shape slot) {
    return make_matrix(slot.rows, slot.columns, [&](int i, int j) {
      return i < matrix.rows() && j < matrix.columns() ? matrix(i, j)
                                                       : std::numeric_limits<Wide>::quiet_NaN();
    });
  }

  static Shape slot_of(const std::vector<EachInput>& inputs, bool pads) {
    Shape slot{0, 0};
    for (const EachInput& input : inputs)
      slot = {std::max(slot.rows, input.a.rows() + (pads ? 2 : 0)),
              std::max(slot.columns, input.a.columns() + (pads ? 1 : 0))};
    return slot;
  }

 public:
  CallerBatch(const EachCall& call, const std::vector<EachInput>& inputs, bool pads)
      : call(call),
        inputs(inputs),
        count(inputs.size()),
        slot(slot_of(inputs, pads)),
        slots(extents_of(call, inputs[0], slot)),
        a(count, slot.rows, slot.columns, call.layout),
        first(count, slots[0].rows, slots[0].columns, call.layout),
        second(count, slots[1].rows, slots[1].columns, Layout::Padded),
        values(count, call.routine == EachRoutine::Svd ? std::min(slot.rows, slot.columns) : 0, 1,
               call.layout),
        permutation(count, call.routine == EachRoutine::QrPivoted ? slot.columns : 0, 1, call.layout),
        shapes(count, 2, 1, call.layout) {
    std::array<std::vector<Matrix>, 4> given;
    for (const EachInput& input : inputs) {
      const Shape own = &input == inputs.data() && call.first_shape
                            ? *call.first_shape
                            : Shape{input.a.rows(), input.a.columns()};
      given[0].push_back(padded(input.a, slot));
      given[1].push_back(padded(input.first.value_or(Matrix()), slots[0]));
      given[2].push_back(padded(input.second.value_or(Matrix()), slots[1]));
      given[3].push_back(
          make_matrix(2, 1, [&](int i, int) { return Entry(i == 0 ? own.rows : own.columns); }));
    }
    a.write(given[0]);
    first.write(given[1]);
    second.write(given[2]);
    shapes.write(given[3]);
  }

  [[nodiscard]] std::vector<EachResult> read() const {
    const std::vector<std::size_t> all = all_indices(count);
    const std::array slotted{a.read(all), first.read(all), second.read(all), values.read(all),
                             permutation.read(all)};
    const auto ranks = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rank);
    const auto statuses = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), status);
    std::vector<EachResult> results;
    for (std::size_t b = 0; b < count; ++b) {
      const EachInput& input = inputs[b];
      const Shape own{input.a.rows(), input.a.columns()};
      const std::array<Shape, 2> used = extents_of(call, input, own);
      bool right = true;
      const auto cut = [&](int part, Shape shape, bool is_input) {
        const Matrix& whole = slotted[part][b];
        for (int j = 0; j < whole.columns(); ++j) {
          for (int i = j < shape.columns ? shape.rows : 0; i < whole.rows(); ++i)
            right &= is_input ? std::isnan(whole(i, j).real()) : whole(i, j) == Entry(0);
        }
        return make_matrix(std::min(shape.rows, whole.rows()), shape.columns,
                           [&](int i, int j) { return whole(i, j); });
      };
      EachResult result{cut(0, own, true), cut(1, used[0], input.first.has_value()),
                        cut(2, used[1], input.second.has_value())};
      const Matrix listed = cut(3, {std::min(own.rows, own.columns), 1}, false);
      const Matrix order = cut(4, {own.columns, 1}, false);
      for (const Entry& value : listed.entries()) result.values.push_back(value.real());
      for (const Entry& index : order.entries()) result.permutation.push_back(static_cast<int>(index.real()));
      result.rank = ranks(b);
      result.status = statuses(b);
      result.padding_is_right = right;
      results.push_back(result);
    }
    return results;
  }

  const EachCall& call;
  const std::vector<EachInput>& inputs;
  std::size_t count;
  Shape slot;
  std::array<Shape, 2> slots;
  Batch<Scalar, Memory> a;
  Batch<Scalar, Memory> first;
  Batch<Scalar, Memory> second;
  Batch<RealOf<Scalar>, Memory> values;
  Batch<int, Memory> permutation;
  Batch<int, Memory> shapes;
  Kokkos::View<int*> rank{"rank", count};
  Kokkos::View<Status*> status{"status", count};
};

}  // namespace orthobatch::testing
