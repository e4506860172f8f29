# Sourced by the other scripts.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Keeps Open MPI to shared memory and the loopback interface, which also spares it a search for networks.
mpi_on_one_machine=(OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs the Debian packages that are missing. Other systems bring their own (docs/building.md).
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Usage: configure_preset PRESET [PACKAGE...]. Sets `build` to the build folder. Each Kokkos_ROOT gets a folder of
# its own, because CMake never looks for Kokkos twice.
configure_preset() {
  local preset=$1
  local packages=(g++ cmake ninja-build libgtest-dev libgmock-dev libbenchmark-dev libboost-context-dev
    libopenblas-dev liblapacke-dev libstb-dev "${@:2}")
  local options=(-DBUILD_TESTING=ON -DORTHOBATCH_WARNINGS_AS_ERRORS="${CI:-OFF}")
  # Debian's Matplotlib is for Debian's Python, whatever else is on the path.
  if command -v apt-get >/dev/null; then options+=(-DPython3_EXECUTABLE=/usr/bin/python3); fi
  build=$root/build/$preset
  if [ -z "${Kokkos_ROOT:-}" ]; then
    packages+=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev)
  elif [ -d "$Kokkos_ROOT" ]; then
    Kokkos_ROOT=$(realpath "$Kokkos_ROOT")
    if grep -qsx '#define KOKKOS_ENABLE_HIP' "$Kokkos_ROOT"/include/{,*/}KokkosCore_config.h; then preset=hip; fi
    build+=-$(cksum <<<"$Kokkos_ROOT" | cut -d' ' -f1)
  else
    echo "Kokkos_ROOT is '$Kokkos_ROOT', which is not a folder." >&2
    exit 1
  fi
  install_packages "${packages[@]}"
  cmake -S "$root" -B "$build" --preset "$preset" --log-level=WARNING "${options[@]}" >&2
}

# Configures a preset and builds the targets that follow, or all.
build_targets() {
  # Only the whole test suite needs these.
  if [ $# = 1 ]; then configure_preset "$1" gfortran libopenmpi-dev openmpi-bin python3-matplotlib; else configure_preset "$1"; fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ${2:+--target "${@:2}"} >&2
}
