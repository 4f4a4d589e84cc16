#!/bin/sh
# Checks and times the CUDA back end on a real GPU. `make gpu-bundle` packs this beside
# prebuilt binaries; the host needs an NVIDIA driver and cuBLAS, but no Go and no network.
# With --compile, the bundled kernels are first compiled again by this host's nvcc.
set -eu
cd "$(dirname "$0")"

# Many hosts have cuBLAS and NCCL only inside a toolkit, or inside PyTorch's Python packages.
packages=$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))' 2>/dev/null || true)
for folder in /usr/local/cuda/lib64 "$packages"/nvidia/*/lib; do
	if [ -e "$folder/libcublas.so.13" ] || [ -e "$folder/libcublas.so.12" ] || [ -e "$folder/libnccl.so.2" ]; then
		export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder"
	fi
done

if [ "${1:-}" = --compile ]; then
	sh kernels/cuda/compile.sh module.fatbin
	export TANTO_CUDA_MODULE="$PWD/module.fatbin"
fi

./tanto devices --device cuda
TANTO_TEST_DEVICE=cuda ./conformance.test
if [ "$(nvidia-smi -L | grep -c '^GPU')" -ge 2 ] && command -v mpirun >/dev/null; then
	TANTO_TEST_GPUS=2 ./commands.test -test.v -test.run CUDARanksFollow
	mpirun --allow-run-as-root -n 2 --bind-to none ./tanto bench --device cuda --batch 1024
else
	echo "Skipped: training on two GPUs, which needs them and mpirun."
fi
for batch in ${BATCHES:-10 64 512 2048}; do
	for precision in ${PRECISIONS:-fp32 tf32 bf16}; do
		echo
		./tanto bench --device cuda --precision "$precision" --batch "$batch" --nodes "${NODES:-200}"
	done
done
