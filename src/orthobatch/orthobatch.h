/* Orthobatch's C interface, in C99.
 *
 * A batch of matrices is column-major: entry (i, j) of matrix b is data[i + j * ld + b * stride], counted in
 * scalars, with ld >= max(1, rows). Entry i of vector b is data[i + b * stride]. An input may have stride 0.
 * k is min(m, n). A complex scalar is its real and its imaginary part, aligned to the size of both.
 *
 * A routine enqueues its work on the handle's stream and returns. Every array lies in memory that the handle
 * can reach, `status` and `rank` too. Those two hold an int for each matrix, and may be NULL.
 */
#ifndef ORTHOBATCH_ORTHOBATCH_H
#define ORTHOBATCH_ORTHOBATCH_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What every function returns. */
enum {
  ORTHOBATCH_SUCCESS = 0,
  ORTHOBATCH_INVALID_ARGUMENT = 1, /* Nothing was written. */
  ORTHOBATCH_NOT_BUILT = 2,        /* This build lacks the scalar, or a GPU back end. */
  ORTHOBATCH_FINALIZED = 3,        /* Kokkos has ended, and can't start again in this process. */
  ORTHOBATCH_FAILED = 4            /* No memory, no device, or an error of its runtime. */
};

/* `scalar`. Singular values have its real type. */
enum {
  ORTHOBATCH_FLOAT = 0,
  ORTHOBATCH_DOUBLE = 1,
  ORTHOBATCH_COMPLEX_FLOAT = 2,
  ORTHOBATCH_COMPLEX_DOUBLE = 3
};

/* How one matrix ended. */
enum {
  ORTHOBATCH_STATUS_OK = 0,
  ORTHOBATCH_STATUS_NON_FINITE_INPUT = 1, /* Its results are NaN. */
  ORTHOBATCH_STATUS_NOT_CONVERGED = 2,    /* They are the last iterate, or NaN if `status` is NULL. */
  ORTHOBATCH_STATUS_OVERFLOW = 3          /* One is too large to represent, and is infinite. */
};

/* `job_u` and `job_vh`. */
enum { ORTHOBATCH_VECTORS_NONE = 0, ORTHOBATCH_VECTORS_ALL = 1, ORTHOBATCH_VECTORS_THIN = 2 };

/* `method`. */
enum {
  ORTHOBATCH_METHOD_AUTO = 0,
  ORTHOBATCH_METHOD_JACOBI = 1,
  ORTHOBATCH_METHOD_DIVIDE_AND_CONQUER = 2,
  ORTHOBATCH_METHOD_BIDIAGONAL_QR = 3
};

/* `side` and `op`. */
enum { ORTHOBATCH_SIDE_LEFT = 0, ORTHOBATCH_SIDE_RIGHT = 1 };
enum { ORTHOBATCH_OP_NONE = 0, ORTHOBATCH_OP_ADJOINT = 1 };

/* A stream and a workspace, for one thread at a time. A call that has to enlarge the workspace waits for the
 * stream. */
typedef struct orthobatch_queue* orthobatch_handle;

/* The message of the calling thread's last error, valid until its next one. Empty before the first. */
const char* orthobatch_last_error(void);

/* Both start Kokkos if the program hasn't, on a GPU with the calling thread's current device.
 * `stream` is a cudaStream_t or a hipStream_t of that device, or NULL for its default stream. It must outlive
 * the handle. */
int orthobatch_create_host(orthobatch_handle* handle);
int orthobatch_create_device(orthobatch_handle* handle, void* stream);

/* Waits for what is enqueued on the handle's stream. */
int orthobatch_synchronize(orthobatch_handle handle);

/* Waits likewise, and frees the handle. It takes NULL. */
int orthobatch_destroy(orthobatch_handle handle);

/* Ends Kokkos if a handle started it, which otherwise happens at exit. Handles can then only be destroyed. */
int orthobatch_finalize(void);

/* A = U diag(S) Vh, with S descending. A is m x n and only read.
 * U is m x k (thin) or m x m (all), and Vh is k x n or n x n. A side without a job ignores its arguments. */
int orthobatch_svd(orthobatch_handle handle, int scalar, int method, int job_u, int job_vh, int64_t batch,
                   int64_t m, int64_t n, const void* a, int64_t lda, int64_t stride_a, void* u, int64_t ldu,
                   int64_t stride_u, void* s, int64_t stride_s, void* vh, int64_t ldvh, int64_t stride_vh,
                   int* status);

/* A = Q R, in place and in the format of LAPACK's geqrf. tau has k entries. */
int orthobatch_qr(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n, void* a,
                  int64_t lda, int64_t stride_a, void* tau, int64_t stride_tau, int* status);

/* The first columns of Q, from the factors of an m x n matrix. k <= columns <= m, and q may be qr. */
int orthobatch_form_q(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n,
                      int64_t columns, const void* qr, int64_t ldqr, int64_t stride_qr, const void* tau,
                      int64_t stride_tau, void* q, int64_t ldq, int64_t stride_q);

/* C <- op(Q) C from the left, where C is m x vectors, or C <- C op(Q) from the right, where it is
 * vectors x m. */
int orthobatch_apply_q(orthobatch_handle handle, int scalar, int side, int op, int64_t batch, int64_t m,
                       int64_t n, int64_t vectors, const void* qr, int64_t ldqr, int64_t stride_qr,
                       const void* tau, int64_t stride_tau, void* c, int64_t ldc, int64_t stride_c);

/* The X (n x vectors) of least norm that minimises |A X - B|^2 + damping^2 |X|^2. A and B are only read.
 * Singular values up to rcond times the largest count as zero, and a negative rcond is max(m, n) eps.
 * With scale_columns not 0, the rank is decided on A with unit columns. */
int orthobatch_lstsq(orthobatch_handle handle, int scalar, int64_t batch, int64_t m, int64_t n,
                     int64_t vectors, const void* a, int64_t lda, int64_t stride_a, const void* b,
                     int64_t ldb, int64_t stride_b, void* x, int64_t ldx, int64_t stride_x, double rcond,
                     double damping, int scale_columns, int* rank, int* status);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
