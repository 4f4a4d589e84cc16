// Every CUDA kernel, as one module. ../internal/call/arguments.h says what each computes,
// and ../internal/cuda/launch.go gives their grids. Dense products go to cuBLAS.
#include "common.cuh"
#include "segments.cu"
#include "linear.cu"
#include "dropout.cu"
#include "batch_norm.cu"
#include "layer_norm.cu"
#include "attention.cu"
#include "pointwise.cu"
#include "gru.cu"
#include "softmax.cu"
#include "optimizer.cu"
#include "peak.cu"
