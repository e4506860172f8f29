# Sourced by the stages that need Debian sid, for its Kokkos 5 and ROCm. Sets `sid` to a root that holds them,
# with a fresh copy of the project at /orthobatch.
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
sid=${ORTHOBATCH_SID_ROOT:-/var/tmp/orthobatch-sid}

in_sid() {
  as_root chroot "$sid" /usr/bin/env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
    GLIBC_TUNABLES="${GLIBC_TUNABLES:-}" "$@"
}

if [ ! -e "$sid/bootstrapped" ]; then
  install_packages debootstrap
  as_root debootstrap --variant=minbase sid "$sid" >/dev/null
  as_root touch "$sid/bootstrapped"
fi
in_sid apt-get install -y -qq --no-install-recommends g++ cmake ninja-build libkokkos-dev libgtest-dev \
  libgmock-dev libbenchmark-dev libblas-dev hipcc libamdhip64-dev >/dev/null

as_root rm -rf "$sid/orthobatch"
as_root mkdir "$sid/orthobatch"
tar -C "$root" --exclude=./build --exclude='./.*' -c . | as_root tar -C "$sid/orthobatch" -x
