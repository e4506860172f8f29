#include <magma_v2.h>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

/// On Kokkos's stream, so that a fence waits for it.
magma_queue_t queue() {
  static const magma_queue_t shared = [] {
    magma_init();
    magma_queue_t created = nullptr;
    magma_queue_create_from_cuda(Exec().cuda_device(), Exec().cuda_stream(), nullptr, nullptr, &created);
    return created;
  }();
  return shared;
}

enum class Driver { Gesvj, SharedMemory, QrFirst };

template <class Scalar>
class Magma : public Peer<Scalar> {
  using Pointers = Kokkos::View<AnyPointer*>;

 public:
  static bool takes(const Case& timed) { return timed.is_svd(); }

  Magma(const Case& timed, const Matrices& input, Driver driver)
      : Peer<Scalar>(timed, input, SvdVectors::Thin, RightFactor::Plain), driver_(driver) {
    std::int64_t bytes = -1;
    if (driver != Driver::SharedMemory) with_workspace(&bytes);
    work_ = Kokkos::View<char*>("work", std::max<std::int64_t>(bytes, 0));
  }

  bool run() override {
    if (driver_ == Driver::SharedMemory) {
      return call(pick<Scalar>(magma_sgesvj_batched_small_sm, magma_dgesvj_batched_small_sm,
                               magma_cgesvj_batched_small_sm, magma_zgesvj_batched_small_sm));
    }
    if (driver_ == Driver::QrFirst && this->m == this->n) return false;
    auto bytes = static_cast<std::int64_t>(work_.size());
    return with_workspace(&bytes);
  }

 private:
  bool with_workspace(std::int64_t* bytes) {
    const auto plain = pick<Scalar>(magma_sgesvj_expert_batched, magma_dgesvj_expert_batched,
                                    magma_cgesvj_expert_batched, magma_zgesvj_expert_batched);
    const auto qr_first = pick<Scalar>(magma_sgesvj_qr_expert_batched, magma_dgesvj_qr_expert_batched,
                                       magma_cgesvj_qr_expert_batched, magma_zgesvj_qr_expert_batched);
    return call(driver_ == Driver::QrFirst ? qr_first : plain, work_.data(), bytes);
  }

  template <class Routine, class... Work>
  bool call(Routine routine, Work... work) {
    const magma_vec_t job = this->vectors ? MagmaSomeVec : MagmaNoVec;
    return routine(job, job, this->m, this->n, AnyPointer{a_.data()}, this->m, AnyPointer{s_.data()},
                   AnyPointer{u_.data()}, this->m, AnyPointer{v_.data()}, this->n, this->info.data(), work...,
                   this->count, queue()) == 0;
  }

  Driver driver_;
  Pointers a_ = pointers_to(this->count, [this](int matrix) { return this->a(matrix); });
  Pointers s_ = pointers_to(this->count, [this](int matrix) { return this->s(matrix); });
  Pointers u_ = pointers_to(this->count, [this](int matrix) { return this->u(matrix); });
  Pointers v_ = pointers_to(this->count, [this](int matrix) { return this->v(matrix); });
  Kokkos::View<char*> work_;
};

template <class Scalar>
class Geqrf : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr; }

  Geqrf(const Case& timed, const Matrices& input)
      : QrSolver<Scalar>(timed, input), info_("info", timed.batch) {
    magma_int_t bytes = -1;
    call(&bytes);
    work_ = Kokkos::View<char*>("work", std::max(bytes, 0));
  }

  bool run() override {
    auto bytes = static_cast<magma_int_t>(work_.size());
    return call(&bytes);
  }

 private:
  bool call(magma_int_t* bytes) {
    return pick<Scalar>(magma_sgeqrf_batched_work, magma_dgeqrf_batched_work, magma_cgeqrf_batched_work,
                        magma_zgeqrf_batched_work)(this->m, this->n, AnyPointer{a_.data()}, this->m,
                                                   AnyPointer{tau_.data()}, info_.data(), work_.data(), bytes,
                                                   this->count, queue()) == 0;
  }

  Kokkos::View<AnyPointer*> a_ = pointers_to(this->count, [this](int matrix) { return this->a(matrix); });
  Kokkos::View<AnyPointer*> tau_ = pointers_to(this->count, [this](int matrix) { return this->tau(matrix); });
  Kokkos::View<int*> info_;
  Kokkos::View<char*> work_;
};

}  // namespace

void add_magma(std::vector<Library>& libraries) {
  libraries.push_back(library<Magma>("magma_gesvj", Driver::Gesvj));
  libraries.push_back(library<Magma>("magma_small_sm", Driver::SharedMemory));
  libraries.push_back(library<Magma>("magma_gesvj_qr", Driver::QrFirst));
  libraries.push_back(library<Geqrf>("magma_geqrf"));
}

}  // namespace orthobatch::perf
