#!/bin/sh
# Checks and times the CUDA back end on a real GPU. `make gpu-bundle` packs this beside
# prebuilt binaries, and docs/devices.md describes it. PYTHON names a Python with PyTorch.
exec "${PYTHON:-python3}" "$(dirname "$0")/gpucheck/gpu_check.py" "$@"
