#!/bin/sh
# Compiles the kernels to the fatbin named by $1: machine code for sm_80 and sm_90, and PTX
# for later chips. A spill to local memory, like any other warning, is an error.
exec "${NVCC:-nvcc}" -fatbin -std=c++17 -O3 -lineinfo --no-compress -Werror all-warnings \
	-Xptxas --warn-on-spills,--warn-on-local-memory-usage,--warning-as-error \
	-gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' \
	-o "$1" "$(dirname "$0")/module.cu"
