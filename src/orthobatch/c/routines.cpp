// Each routine of orthobatch.h builds a plan, lends it the handle's workspace and runs it.
#include <algorithm>

#include "orthobatch/c/errors.hpp"
#include "orthobatch/c/handles.hpp"
#include "orthobatch/c/pointers.hpp"
#include "orthobatch/qr_plan.hpp"
#include "orthobatch/solve_plan.hpp"
#include "orthobatch/svd_plan.hpp"

using namespace orthobatch;
using namespace orthobatch::detail;

namespace {

/// The constants are cast to the enumerations, and the plans refuse those out of range.
static_assert(Status{ORTHOBATCH_STATUS_OK} == Status::Ok &&
              Status{ORTHOBATCH_STATUS_NON_FINITE_INPUT} == Status::NonFiniteInput &&
              Status{ORTHOBATCH_STATUS_NOT_CONVERGED} == Status::NotConverged &&
              Status{ORTHOBATCH_STATUS_OVERFLOW} == Status::Overflow);
static_assert(SvdVectors{ORTHOBATCH_VECTORS_NONE} == SvdVectors::None &&
              SvdVectors{ORTHOBATCH_VECTORS_ALL} == SvdVectors::All &&
              SvdVectors{ORTHOBATCH_VECTORS_THIN} == SvdVectors::Thin);
static_assert(SvdMethod{ORTHOBATCH_METHOD_AUTO} == SvdMethod::Auto &&
              SvdMethod{ORTHOBATCH_METHOD_JACOBI} == SvdMethod::Jacobi &&
              SvdMethod{ORTHOBATCH_METHOD_DIVIDE_AND_CONQUER} == SvdMethod::DivideAndConquer &&
              SvdMethod{ORTHOBATCH_METHOD_BIDIAGONAL_QR} == SvdMethod::BidiagonalQr);
static_assert(Side{ORTHOBATCH_SIDE_LEFT} == Side::Left && Side{ORTHOBATCH_SIDE_RIGHT} == Side::Right);
static_assert(Op{ORTHOBATCH_OP_NONE} == Op::None && Op{ORTHOBATCH_OP_ADJOINT} == Op::Adjoint);

/// What a routine's body gets, with the scalar and the execution space as types.
template <class Scalar, class Exec>
struct Call : Pointers<Exec> {
  Call(const char* routine, Queue<Exec>& queue, std::int64_t batch)
      : Pointers<Exec>(routine, queue.exec(), batch), routine(routine), queue(queue), exec(queue.exec()) {}

  template <class Plan, class... Arguments>
  Plan plan(const Arguments&... arguments) const {
    Plan made(routine, exec, arguments..., Workspace::Borrowed);
    queue.lend_workspace(made);
    return made;
  }

  static Scalar* typed(void* data) { return static_cast<Scalar*>(data); }
  static const Scalar* typed(const void* data) { return static_cast<const Scalar*>(data); }

  const char* routine;
  Queue<Exec>& queue;
  const Exec& exec;
};

template <class Scalar, class Body>
void run_as(const char* name, const char* routine, orthobatch_queue& queues, std::int64_t batch,
            const Body& body) {
  if constexpr (is_built<Scalar>) {
    queues.visit([&]<class Exec>(Queue<Exec>& queue) { body(Call<Scalar, Exec>(routine, queue, batch)); });
  } else {
    throw CodedError(ORTHOBATCH_NOT_BUILT,
                     std::string("this build has cut ") + name + "; add it to ORTHOBATCH_SCALARS");
  }
}

template <class Body>
int run(const char* routine, orthobatch_handle handle, int scalar, std::int64_t batch, const Body& body) {
  return guarded(routine, [&] {
    require_usable(routine, handle);
    switch (scalar) {
      case ORTHOBATCH_FLOAT:
        return run_as<float>("float", routine, *handle, batch, body);
      case ORTHOBATCH_DOUBLE:
        return run_as<double>("double", routine, *handle, batch, body);
      case ORTHOBATCH_COMPLEX_FLOAT:
        return run_as<Kokkos::complex<float>>("complex_float", routine, *handle, batch, body);
      case ORTHOBATCH_COMPLEX_DOUBLE:
        return run_as<Kokkos::complex<double>>("complex_double", routine, *handle, batch, body);
      default:
        refuse(routine, "scalar is " + std::to_string(scalar) +
                            ", but must be from ORTHOBATCH_FLOAT to ORTHOBATCH_COMPLEX_DOUBLE");
    }
  });
}

}  // namespace

int orthobatch_svd(orthobatch_handle handle, int scalar, int method, int job_u, int job_vh, int64_t batch,
                   int64_t m, int64_t n, const void* a, int64_t lda, int64_t stride_a, void* u, int64_t ldu,
                   int64_t stride_u, void* s, int64_t stride_s, void* vh, int64_t ldvh, int64_t stride_vh,
                   int* status) {
  const SvdRequest request{batch,
                           m,
                           n,
                           SvdVectors{job_u},
                           SvdVectors{job_vh},
                           {.method = SvdMethod{method}, .interleaved = false}};
  const int64_t thin = std::min(m, n);
  const int64_t u_columns = request.left == SvdVectors::All ? m : thin;
  const int64_t vh_rows = request.right == SvdVectors::All ? n : thin;
  return run("svd", handle, scalar, batch, [&]<class Scalar, class Exec>(const Call<Scalar, Exec>& call) {
    const auto plan = call.template plan<PlannedSvd<Scalar, Exec>>(request);
    SvdArguments arguments =
        describe_svd(call.matrices("a", call.typed(a), m, n, lda, stride_a), none,
                     call.vectors("s", static_cast<RealOf<Scalar>*>(s), thin, stride_s), none, none);
    if (request.left != SvdVectors::None)
      arguments.u = describe("U", call.matrices("u", call.typed(u), m, u_columns, ldu, stride_u), true);
    if (request.right != SvdVectors::None)
      arguments.vh = describe("Vh", call.matrices("vh", call.typed(vh), vh_rows, n, ldvh, stride_vh), true);
    call.template with_optional<Status>("status", status, [&](const auto& statuses) {
      arguments.status = describe("status", statuses, true);
    });
    plan.enqueue(call.exec, arguments, {});
  });
}

int orthobatch_qr(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n, void* a,
                  int64_t lda, int64_t stride_a, void* tau, int64_t stride_tau, int* status) {
  const QrRequest request{QrRoutine::Factor, batch, m, n};
  return run("qr", handle, scalar, batch, [&]<class Scalar, class Exec>(const Call<Scalar, Exec>& call) {
    const auto plan = call.template plan<PlannedQr<QrRoutine::Factor, Scalar, Exec>>(
        request, QrOptions{.interleaved = false});
    const auto matrices = call.matrices("a", call.typed(a), m, n, lda, stride_a);
    const auto taus = call.vectors("tau", call.typed(tau), std::min(m, n), stride_tau);
    call.template with_optional<Status>("status", status, [&](const auto& statuses) {
      plan.enqueue(call.exec, matrices, none, taus, none, statuses);
    });
  });
}

int orthobatch_form_q(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n,
                      int64_t columns, const void* qr, int64_t ldqr, int64_t stride_qr, const void* tau,
                      int64_t stride_tau, void* q, int64_t ldq, int64_t stride_q) {
  const QrRequest request{QrRoutine::Form, batch, m, n, columns};
  return run("form_q", handle, scalar, batch, [&]<class Scalar, class Exec>(const Call<Scalar, Exec>& call) {
    const auto plan = call.template plan<PlannedQr<QrRoutine::Form, Scalar, Exec>>(
        request, QrOptions{.interleaved = false});
    plan.enqueue(call.exec, call.matrices("qr", call.typed(qr), m, n, ldqr, stride_qr),
                 call.matrices("q", call.typed(q), m, columns, ldq, stride_q),
                 call.vectors("tau", call.typed(tau), std::min(m, n), stride_tau), none, none);
  });
}

int orthobatch_apply_q(orthobatch_handle handle, int scalar, int side, int op, int64_t batch, int64_t m,
                       int64_t n, int64_t vectors, const void* qr, int64_t ldqr, int64_t stride_qr,
                       const void* tau, int64_t stride_tau, void* c, int64_t ldc, int64_t stride_c) {
  const QrRequest request{QrRoutine::Apply, batch, m, n, vectors, Side{side}, Op{op}};
  const bool left = request.side == Side::Left;
  return run("apply_q", handle, scalar, batch, [&]<class Scalar, class Exec>(const Call<Scalar, Exec>& call) {
    const auto plan = call.template plan<PlannedQr<QrRoutine::Apply, Scalar, Exec>>(
        request, QrOptions{.interleaved = false});
    plan.enqueue(call.exec, call.matrices("qr", call.typed(qr), m, n, ldqr, stride_qr),
                 call.matrices("c", call.typed(c), left ? m : vectors, left ? vectors : m, ldc, stride_c),
                 call.vectors("tau", call.typed(tau), std::min(m, n), stride_tau), none, none);
  });
}

int orthobatch_lstsq(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n,
                     int64_t vectors, const void* a, int64_t lda, int64_t stride_a, const void* b,
                     int64_t ldb, int64_t stride_b, void* x, int64_t ldx, int64_t stride_x, double rcond,
                     double damping, int scale_columns, int* rank, int* status) {
  const SolveRequest request = lstsq_request(batch, m, n, vectors, {rcond, damping, scale_columns != 0});
  return run("lstsq", handle, scalar, batch, [&]<class Scalar, class Exec>(const Call<Scalar, Exec>& call) {
    const auto plan = call.template plan<PlannedSolve<Solver::Lstsq, Scalar, Exec>>(request);
    const auto matrices = call.matrices("a", call.typed(a), m, n, lda, stride_a);
    const auto given = call.matrices("b", call.typed(b), m, vectors, ldb, stride_b);
    const auto solutions = call.matrices("x", call.typed(x), n, vectors, ldx, stride_x);
    call.template with_optional<int>("rank", rank, [&](const auto& ranks) {
      call.template with_optional<Status>("status", status, [&](const auto& statuses) {
        plan.enqueue(call.exec, matrices, solutions, given, none, ranks, statuses);
      });
    });
  });
}
