#!/usr/bin/env bash
#SBATCH --job-name=orthobatch
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:30:00
#
# Runs a program of perf_tests with a GPU to a rank, and writes orthobatch-<job>.json.
# Usage: sbatch [SLURM OPTION...] scripts/benchmark.sbatch PROGRAM [OPTION...]
set -euo pipefail
if [ ! -f "${1:-}" ] || [ ! -x "$1" ]; then
  echo "'${1:-}' is not a program. Pass one such as build/cuda/perf_tests/orthobatch_benchmark." >&2
  exit 2
fi
export OPENBLAS_NUM_THREADS=1
# Each rank sees all GPUs of its node, and Kokkos picks one by SLURM_LOCALID.
srun --kill-on-bad-exit=1 "$(realpath -- "$1")" "--report=orthobatch-${SLURM_JOB_ID:?start it with sbatch}.json" "${@:2}"
