// The entry point of the compiled component. It exists on the default and the default host execution space.
#pragma once

#include <memory>

#include "orthobatch/distributed/request.hpp"

namespace orthobatch::detail {

/// A distributed plan, with its scalar erased.
template <class Exec>
class Factorisation {
 public:
  Factorisation() = default;
  Factorisation(const Factorisation&) = delete;
  Factorisation& operator=(const Factorisation&) = delete;
  virtual ~Factorisation() = default;

  [[nodiscard]] virtual std::int64_t total_rows() const = 0;

  /// Collective. Checks the arguments, and returns when this rank's results are written.
  virtual void run(const Exec& exec, const DistributedArguments& arguments) const = 0;
};

/// Collective. The request's scalar is one that the library is built for.
template <class Exec>
std::unique_ptr<Factorisation<Exec>> plan_distributed(std::string_view routine, const Exec& exec,
                                                      MPI_Comm communicator,
                                                      const DistributedRequest& request);

}  // namespace orthobatch::detail
