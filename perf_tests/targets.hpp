#pragma once

#include <array>

#include "cases.hpp"

namespace orthobatch::perf {

/// The longest time that we accept on an H100, for random column-major input.
struct Target {
  Job job;
  int rows;
  int columns;
  int batch;
  std::array<double, 4> ms;  ///< For float, double, complex<float> and complex<double>.
};

inline constexpr Target targets[] = {
    {Job::Values, 2, 2, 262144, {0.0277, 0.0355, 0.059, 0.0748}},
    {Job::Values, 3, 3, 262144, {0.117, 0.181, 0.294, 0.475}},
    {Job::Values, 4, 4, 262144, {0.126, 0.196, 0.269, 0.422}},
    {Job::Values, 8, 8, 262144, {0.383, 0.717, 0.931, 1.51}},
    {Job::Values, 12, 12, 16384, {0.121, 0.228, 0.284, 0.517}},
    {Job::Values, 16, 16, 16384, {0.195, 0.451, 0.577, 1.05}},
    {Job::Values, 24, 24, 16384, {0.641, 0.917, 1.52, 2.99}},
    {Job::Values, 32, 32, 16384, {1.16, 1.74, 3.33, 6.67}},
    {Job::Values, 48, 48, 4096, {1.2, 2.01, 3.18, 5.19}},
    {Job::Values, 64, 16, 16384, {0.43, 0.749, 0.623, 1.15}},
    {Job::Values, 64, 64, 4096, {2.68, 4.56, 7.08, 12.7}},
    {Job::Values, 96, 96, 1024, {2.7, 4.34, 4.01, 7.5}},
    {Job::Values, 128, 128, 1024, {5.94, 9.82, 9.2, 16.3}},
    {Job::Values, 256, 256, 256, {11.7, 16.2, 16.8, 33.1}},
    {Job::Values, 512, 512, 64, {19.1, 27.4, 32.8, 54.7}},
    {Job::Values, 256, 32, 4096, {0.787, 1.09, 1.14, 2.89}},
    {Job::Values, 1023, 32, 1024, {0.559, 0.83, 0.812, 2.2}},
    {Job::Values, 10000, 32, 128, {0.909, 1.02, 1.78, 2.02}},
    {Job::Vectors, 2, 2, 262144, {0.0335, 0.0428, 0.0726, 0.0885}},
    {Job::Vectors, 3, 3, 262144, {0.126, 0.201, 0.324, 0.519}},
    {Job::Vectors, 4, 4, 262144, {0.141, 0.2, 0.302, 0.473}},
    {Job::Vectors, 8, 8, 262144, {0.419, 0.786, 1.09, 1.8}},
    {Job::Vectors, 12, 12, 16384, {0.137, 0.272, 0.342, 0.643}},
    {Job::Vectors, 16, 16, 16384, {0.228, 0.579, 0.748, 1.39}},
    {Job::Vectors, 24, 24, 16384, {0.74, 1.28, 1.98, 4.16}},
    {Job::Vectors, 32, 32, 16384, {1.53, 4.1, 4.74, 9.92}},
    {Job::Vectors, 48, 48, 4096, {1.47, 3.85, 4.26, 8.58}},
    {Job::Vectors, 64, 16, 16384, {0.62, 1.1, 0.94, 1.72}},
    {Job::Vectors, 64, 64, 4096, {3.65, 9.33, 10.1, 19}},
    {Job::Vectors, 96, 96, 1024, {3.31, 5.74, 5.81, 10.8}},
    {Job::Vectors, 128, 128, 1024, {6.54, 10.8, 10.6, 20.4}},
    {Job::Vectors, 256, 256, 256, {13.3, 18.8, 20.6, 37.6}},
    {Job::Vectors, 512, 512, 64, {23.2, 34.1, 42.5, 62.8}},
    {Job::Vectors, 256, 32, 4096, {1.24, 2.53, 2.41, 4.22}},
    {Job::Vectors, 1023, 32, 1024, {1.04, 1.42, 1.8, 3.22}},
    {Job::Vectors, 10000, 32, 128, {0.921, 1.03, 1.84, 2.05}},
    {Job::Qr, 4, 4, 262144, {0.0246, 0.0388, 0.0401, 0.0663}},
    {Job::Qr, 8, 8, 262144, {0.0706, 0.133, 0.133, 0.251}},
    {Job::Qr, 16, 16, 16384, {0.0232, 0.0384, 0.0384, 0.0688}},
    {Job::Qr, 16, 16, 131072, {0.13, 0.251, 0.251, 0.494}},
    {Job::Qr, 32, 32, 16384, {0.103, 0.161, 0.353, 0.52}},
    {Job::Qr, 32, 32, 131072, {0.789, 1.23, 2.64, 3.65}},
    {Job::Qr, 64, 16, 16384, {0.0992, 0.127, 0.133, 0.249}},
    {Job::Qr, 64, 64, 4096, {0.368, 0.459, 0.462, 0.778}},
    {Job::Qr, 128, 128, 1024, {0.561, 0.707, 0.715, 1.07}},
    {Job::Qr, 256, 32, 4096, {0.315, 0.475, 0.514, 1.05}},
    {Job::Qr, 256, 256, 256, {1.19, 1.34, 1.52, 2.1}},
    {Job::Qr, 512, 512, 64, {2.36, 2.7, 3.03, 4.03}},
    {Job::Qr, 1023, 32, 16, {0.0872, 0.0995, 0.0996, 0.24}},
    {Job::Qr, 1023, 32, 1024, {0.472, 0.726, 0.718, 1.9}},
    {Job::Qr, 10000, 32, 128, {0.821, 0.622, 0.755, 1.08}},
    {Job::Qr, 100000, 32, 1, {0.154, 0.169, 0.191, 0.26}},
};

/// The factors on those times for another layout, and on the time of `qr` for `form_q` and `apply_q`.
inline constexpr double svd_layout_allowance = 1.25;
inline constexpr double qr_layout_allowance = 1.5;
inline constexpr double product_allowance = 1.5;

/// The factors on the time of random input for a matrix of low rank, and on any time for one more row or
/// column.
inline constexpr double low_rank_allowance = 1.5;
inline constexpr double step_allowance = 1.8;

/// The factor on a uniform plan's time for a varying batch, a one-shot call or the C interface.
inline constexpr double interface_allowance = 1.5;

}  // namespace orthobatch::perf
