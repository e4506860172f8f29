// Orthobatch: batched matrix factorisations on Kokkos Views. This header is the whole public interface.
#pragma once

#include "orthobatch/bidiagonal.hpp"
#include "orthobatch/cluster.hpp"
#include "orthobatch/qr.hpp"
#include "orthobatch/qr_plan.hpp"
#include "orthobatch/serial.hpp"
#include "orthobatch/solve.hpp"
#include "orthobatch/svd.hpp"
#include "orthobatch/svd_plan.hpp"
#include "orthobatch/team.hpp"
