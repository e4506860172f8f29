! The C interface from Fortran: fits a parabola to each of many series, and then takes the QR and the SVD of
! the matrix that they share.
program from_fortran
  use orthobatch
  implicit none
  integer(c_int64_t), parameter :: series = 50, m = 9, n = 3, one = 1, zero = 0
  real(c_double), target :: a(m, n), b(m, series), x(n, series), qr(m, n), tau(n), q(m, n), r(m, n), s(n)
  integer(c_int), target :: ranks(series), statuses(series)
  real(c_double) :: expected(n, series)
  type(c_ptr) :: handle
  integer :: i, j

  a = reshape([((real(i - 5, c_double)**(j - 1), i=1, int(m)), j=1, int(n))], shape(a))
  expected = reshape([(1.0_c_double, 0.5_c_double*j, -0.25_c_double*j, j=1, int(series))], shape(expected))
  b = matmul(a, expected)
  call require(orthobatch_create_host(handle))

  ! A stride of 0 gives every series the same A.
  call require(orthobatch_lstsq(handle, orthobatch_double, series, m, n, one, c_loc(a), m, zero, c_loc(b), m, m, &
                                c_loc(x), n, n, -1.0_c_double, 0.0_c_double, 0, c_loc(ranks), c_loc(statuses)))

  ! Q, and R as Q^H A.
  qr = a
  r = a
  call require(orthobatch_qr(handle, orthobatch_double, one, m, n, c_loc(qr), m, zero, c_loc(tau), zero, c_null_ptr))
  call require(orthobatch_form_q(handle, orthobatch_double, one, m, n, n, c_loc(qr), m, zero, c_loc(tau), zero, &
                                 c_loc(q), m, zero))
  call require(orthobatch_apply_q(handle, orthobatch_double, orthobatch_side_left, orthobatch_op_adjoint, one, m, &
                                  n, n, c_loc(qr), m, zero, c_loc(tau), zero, c_loc(r), m, zero))
  call require(orthobatch_svd(handle, orthobatch_double, orthobatch_method_auto, orthobatch_vectors_none, &
                              orthobatch_vectors_none, one, m, n, c_loc(a), m, zero, c_null_ptr, zero, zero, &
                              c_loc(s), zero, c_null_ptr, zero, zero, c_null_ptr))
  call require(orthobatch_synchronize(handle))

  print '(a, 3f8.3, a, f6.2)', 'The last parabola is', x(:, series), ', and the condition number ', s(1)/s(n)
  if (any(statuses /= orthobatch_status_ok) .or. any(ranks /= n)) error stop 'a fit failed'
  if (.not. all(abs(x - expected) < 1e-12_c_double)) error stop 'a fit is wrong'
  if (.not. all(abs(matmul(q, r(:n, :)) - a) < 1e-12_c_double)) error stop 'Q R is not A'
  if (.not. abs(norm2(s) - norm2(a)) < 1e-12_c_double) error stop 'S has not the norm of A'

  ! An error is a code and a message.
  if (orthobatch_qr(handle, orthobatch_double, one, m, n, c_loc(qr), m - 1, zero, c_loc(tau), zero, c_null_ptr) &
      /= orthobatch_invalid_argument) error stop 'a short lda passed'
  print '(a)', orthobatch_error_message()
  if (index(orthobatch_error_message(), 'lda is 8') == 0) error stop 'the message is wrong'

  call require(orthobatch_destroy(handle))
  call require(orthobatch_finalize())

contains

  subroutine require(code)
    integer(c_int), intent(in) :: code

    if (code == orthobatch_success) return
    print '(a)', orthobatch_error_message()
    error stop
  end subroutine
end program
