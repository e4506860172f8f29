! orthobatch.h for Fortran 2003. Compile it with your program. Arrays are passed as addresses, so that a
! device's memory can be too: c_loc(a), or c_null_ptr for one that is not wanted.
module orthobatch
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: orthobatch_success = 0, orthobatch_invalid_argument, orthobatch_not_built, &
                  orthobatch_finalized, orthobatch_failed
    enumerator :: orthobatch_float = 0, orthobatch_double, orthobatch_complex_float, orthobatch_complex_double
    enumerator :: orthobatch_status_ok = 0, orthobatch_status_non_finite_input, &
                  orthobatch_status_not_converged, orthobatch_status_overflow
    enumerator :: orthobatch_vectors_none = 0, orthobatch_vectors_all, orthobatch_vectors_thin
    enumerator :: orthobatch_method_auto = 0, orthobatch_method_jacobi, &
                  orthobatch_method_divide_and_conquer, orthobatch_method_bidiagonal_qr
    enumerator :: orthobatch_side_left = 0, orthobatch_side_right
    enumerator :: orthobatch_op_none = 0, orthobatch_op_adjoint
  end enum

  interface
    integer(c_int) function orthobatch_create_host(handle) bind(c)
      import
      type(c_ptr), intent(out) :: handle
    end function

    integer(c_int) function orthobatch_create_device(handle, stream) bind(c)
      import
      type(c_ptr), intent(out) :: handle
      type(c_ptr), value :: stream
    end function

    integer(c_int) function orthobatch_synchronize(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function orthobatch_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function orthobatch_finalize() bind(c)
      import
    end function

    integer(c_int) function orthobatch_svd(handle, scalar, method, job_u, job_vh, batch, m, n, a, lda, &
        stride_a, u, ldu, stride_u, s, stride_s, vh, ldvh, stride_vh, status) bind(c)
      import
      type(c_ptr), value :: handle, a, u, s, vh, status
      integer(c_int), value :: scalar, method, job_u, job_vh
      integer(c_int64_t), value :: batch, m, n, lda, stride_a, ldu, stride_u, stride_s, ldvh, stride_vh
    end function

    integer(c_int) function orthobatch_qr(handle, scalar, batch, m, n, a, lda, stride_a, tau, stride_tau, &
        status) bind(c)
      import
      type(c_ptr), value :: handle, a, tau, status
      integer(c_int), value :: scalar
      integer(c_int64_t), value :: batch, m, n, lda, stride_a, stride_tau
    end function

    integer(c_int) function orthobatch_form_q(handle, scalar, batch, m, n, columns, qr, ldqr, stride_qr, &
        tau, stride_tau, q, ldq, stride_q) bind(c)
      import
      type(c_ptr), value :: handle, qr, tau, q
      integer(c_int), value :: scalar
      integer(c_int64_t), value :: batch, m, n, columns, ldqr, stride_qr, stride_tau, ldq, stride_q
    end function

    integer(c_int) function orthobatch_apply_q(handle, scalar, side, op, batch, m, n, vectors, qr, ldqr, &
        stride_qr, tau, stride_tau, c, ldc, stride_c) bind(c)
      import
      type(c_ptr), value :: handle, qr, tau, c
      integer(c_int), value :: scalar, side, op
      integer(c_int64_t), value :: batch, m, n, vectors, ldqr, stride_qr, stride_tau, ldc, stride_c
    end function

    integer(c_int) function orthobatch_lstsq(handle, scalar, batch, m, n, vectors, a, lda, stride_a, b, ldb, &
        stride_b, x, ldx, stride_x, rcond, damping, scale_columns, rank, status) bind(c)
      import
      type(c_ptr), value :: handle, a, b, x, rank, status
      integer(c_int), value :: scalar, scale_columns
      integer(c_int64_t), value :: batch, m, n, vectors, lda, stride_a, ldb, stride_b, ldx, stride_x
      real(c_double), value :: rcond, damping
    end function
  end interface

contains

  ! The text of orthobatch_last_error.
  function orthobatch_error_message() result(message)
    character(len=:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    interface
      type(c_ptr) function last_error_address() bind(c, name="orthobatch_last_error")
        import
      end function

      integer(c_size_t) function length_of(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
      end function
    end interface

    call c_f_pointer(last_error_address(), letters, [length_of(last_error_address())])
    allocate (character(len=size(letters)) :: message)
    message = transfer(letters, message)
  end function
end module
