"""The C interface through ctypes. Usage: from_python.py PATH/liborthobatch.so"""

import sys
from ctypes import CDLL, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from math import isclose

DOUBLE = 1
METHOD_AUTO = 0
VECTORS_NONE = 0

library = CDLL(sys.argv[1])
library.orthobatch_last_error.restype = c_char_p
matrices = [c_void_p, c_int64, c_int64]
library.orthobatch_svd.argtypes = (
    [c_void_p] + 4 * [c_int] + 3 * [c_int64] + 2 * matrices + [c_void_p, c_int64] + matrices + [c_void_p]
)


def require(code: int) -> None:
    if code != 0:
        raise RuntimeError(library.orthobatch_last_error().decode())


# Two column-major matrices of 2 x 2.
a = (c_double * 8)(3, 4, 0, 0, 0, 2, -7, 0)
s = (c_double * 4)()
handle = c_void_p()
require(library.orthobatch_create_host(byref(handle)))
require(
    library.orthobatch_svd(
        handle, DOUBLE, METHOD_AUTO, VECTORS_NONE, VECTORS_NONE, 2, 2, 2, a, 2, 4, None, 0, 0, s, 2, None, 0, 0, None
    )
)
require(library.orthobatch_synchronize(handle))
require(library.orthobatch_destroy(handle))

print("S =", list(s))
sys.exit(0 if all(isclose(value, expected, abs_tol=1e-14) for value, expected in zip(s, (5, 0, 7, 2))) else 1)
