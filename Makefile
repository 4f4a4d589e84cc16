# `make` builds bin/tanto, with the CUDA back end if it finds nvcc. See docs/development.md.

GO ?= go
PREFIX ?= $(HOME)/.local
# Where `make toolkit`, `make tools` and `make peer` install.
CACHE ?= $(HOME)/.cache/tanto
CUDA_HOME ?= $(patsubst %/bin/nvcc,%,$(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc $(CACHE)/cuda/bin/nvcc)))
TOOLS := $(CACHE)/tools/bin
export TANTO_PYTHON ?= $(wildcard $(TOOLS)/python)
NODE_PACKAGES := $(CACHE)/npm/node_modules
PEER_PYTHON ?= $(CACHE)/peer/bin/python
# A pairs file for the test of ONNX exports, which otherwise takes injected bugs.
export TANTO_REAL_BUGS ?= $(abspath $(wildcard ../shared/fixjs/test.jsonl.gz))
export TANTO_PEER_PYTHON ?= $(wildcard $(PEER_PYTHON))

# The CUDA back end is for x86-64 Linux. `make CUDA_HOME=` leaves it out.
ifeq ($(shell uname -sm),Linux x86_64)
CUDA_INCLUDE := $(if $(CUDA_HOME),$(patsubst %/cuda.h,%,$(firstword $(wildcard \
	$(CUDA_HOME)/include/cuda.h $(CUDA_HOME)/targets/x86_64-linux/include/cuda.h))))
endif

# A module of its own, which ./... leaves out.
EXAMPLE_MODELS := docs/examples/models

FATBIN := kernels/internal/cuda/module.fatbin
CUDA_SOURCES := $(wildcard kernels/cuda/*) $(wildcard kernels/internal/call/*.h)
CUDA_BUILD := $(FATBIN) build/link/libcuda.a

ifneq ($(CUDA_INCLUDE),)
# cu finds our cuda.h first, and an empty libcuda in place of the driver. Builds without
# the tag ignore both, and share the build cache by having the same flags.
export CGO_CFLAGS += -O2 -g -Wno-deprecated-declarations '-I$(CURDIR)/kernels/internal/driver/compat' -isystem '$(CUDA_INCLUDE)'
export CGO_LDFLAGS += '-L$(CURDIR)/build/link'
BUILD_TAGS := cuda
BUILD_NEEDS := $(CUDA_BUILD)
endif

.PHONY: all program install dist quickstart test test-race test-race-quick test-asan test-arm64 fuzz test-cuda test-cuda-forward test-cuda-reverse gpu-bundle gpu-check bench lint toolkit tools peer need-toolkit clean
.DELETE_ON_ERROR:

all: $(BUILD_NEEDS)
	$(GO) build -tags '$(BUILD_TAGS)' -o bin/tanto ./cmd/tanto

# A Go module with models of its own; see docs/adding-a-model.md.
MODULE ?= $(EXAMPLE_MODELS)
program: $(BUILD_NEEDS)
	$(GO) -C "$(MODULE)" build -tags '$(BUILD_TAGS)' -o "$(CURDIR)/bin/" .

install: all
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install bin/tanto "$(DESTDIR)$(PREFIX)/bin/tanto"

dist: all
	name=tanto-$$(bin/tanto --version | cut -d ' ' -f 3 | tr -d '()')-$$($(GO) env GOOS)-$$($(GO) env GOARCH) && \
	rm -rf build/$$name && mkdir -p build/$$name/completions && cp -R bin/tanto README.md docs build/$$name && \
	for shell in bash zsh fish; do bin/tanto completion $$shell >build/$$name/completions/tanto.$$shell || exit; done && \
	tar -C build -czf build/$$name.tar.gz $$name && rm -rf build/$$name && echo build/$$name.tar.gz

quickstart: all
	@sh docs/examples/quickstart.sh bin/tanto build/quickstart

# The tag adds a build of the AVX-512 kernels that runs on any processor.
test test-race: export NODE_PATH := $(NODE_PACKAGES)
test test-race test-race-quick: export PATH := $(CACHE)/node/bin:$(PATH):$(TOOLS)
test:
	$(GO) test -tags widelanes ./...
	$(GO) -C $(EXAMPLE_MODELS) test -tags widelanes .
	@echo "Skipped: the CUDA tests. 'make test-cuda' emulates them, and 'make gpu-check' runs them on a GPU."
	@test -n "$(TANTO_PYTHON)" || echo "Skipped: the tests with pyarrow, safetensors, ONNX Runtime, TensorBoard and Triton's client. 'make tools' installs those."
	@test -n "$(TANTO_PEER_PYTHON)" || echo "Skipped: the test of the PyTorch peer. 'make peer' installs it."
	@for program in node npm nvim mpirun chromium; do command -v $$program >/dev/null || echo "Skipped: the tests that need $$program."; done

test-race:
	$(GO) test -race -timeout 30m ./...

# The code that shares memory between goroutines: request batching, the servers, training's loaders, mining and preparing.
RACE_TESTS := Jobs Panic Concurrent Neighbours Example TestServe TestLSP Costly KeepsItsWorker Stalled ResumeEquals SourceTreeAlone EveryPairCounts \
	CheckKeeps StreamedEpoch NotOnThreads MineGoesOn MineReadsLists
test-race-quick:
	$(GO) test -race -run '$(subst $() ,|,$(RACE_TESTS))' ./engine/internal/search ./engine ./slicer ./data ./cmd/tanto/internal/server ./cmd/tanto/cli

# The tag compiles the C kernels with AddressSanitizer, and runs ops singly. The skipped tests count whole launches.
test-asan:
	$(GO) test -tags sanitize -skip 'StaysOnTheDevice|NothingButTheShapes|AllocatesNothing' ./engine/internal/conformance

ARM64_GO := GOOS=linux GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CGO_CFLAGS=-O2 CGO_LDFLAGS= $(GO)
# Emulation is slow, so these are left to `make test`: the largest models, and training on the portable path alone.
ARM64_SKIPPED := TrainingMatches/paper TrainingMatches/edits-context TrainingMatches/tufano TrainingMatches/coconut \
	EachModelsGradient ALinesSearch ABaselines \
	TrainingMatches/./portable TrainingRepeats/./portable TestPadding ATransformersGradient ASteadyStep

# The overlay leaves out the comparison with gorgonia, which is slow to compile.
test-arm64:
	mkdir -p build
	echo '{"Replace": {"engine/internal/conformance/gorgonia_test.go": ""}}' >build/no-gorgonia.json
	$(ARM64_GO) test -vet=off -timeout 30m -overlay build/no-gorgonia.json -exec 'qemu-aarch64 -L /usr/aarch64-linux-gnu' \
		-skip '$(subst $() ,|,$(ARM64_SKIPPED))' ./engine/internal/conformance

FUZZ_TIME ?= 1m
fuzz:
	$(GO) test ./data -run '^$$' -fuzz FuzzArrowFiles -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	$(GO) test ./engine -run '^$$' -fuzz FuzzModelFiles -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s

# DATA adds a prepared folder of real graphs. docs/peers.md lists the BENCH_FLAGS.
bench: all peer
	$(GO) run ./bench/compare -python "$(PEER_PYTHON)" $(if $(DATA),-data "$(DATA)") $(BENCH_FLAGS)

# CUDA

need-toolkit:
	@test -n "$(CUDA_INCLUDE)" || { echo "This needs a CUDA toolkit on x86-64 Linux: set CUDA_HOME, or run 'make toolkit'." >&2; exit 1; }

$(FATBIN): $(CUDA_SOURCES) | need-toolkit
	NVCC="$(CUDA_HOME)/bin/nvcc" sh kernels/cuda/compile.sh $@

build/link/libcuda.a:
	mkdir -p $(@D)
	printf '!<arch>\n' > $@

EMULATOR := build/emulator
EMULATOR_CXX := $(CXX) -std=c++17 -O2 -g -fPIC -Wall -Wno-unknown-pragmas -fno-strict-aliasing -isystem $(CUDA_INCLUDE)
EMULATOR_DRIVER := $(filter-out %/cublas.cc %/nccl.cc,$(wildcard kernels/emulator/*.cc))

# The sanitizer stops a 16-byte load that a GPU would refuse.
$(EMULATOR)/libcuda.so.1: $(CUDA_SOURCES) $(wildcard kernels/emulator/*.*) | need-toolkit
	mkdir -p $(@D)
	$(EMULATOR_CXX) -fsanitize=alignment,bounds -fno-sanitize-recover -include kernels/emulator/instructions.h \
		-shared -Wl,-soname,$(@F) -o $@ $(EMULATOR_DRIVER) -x c++ kernels/cuda/module.cu

$(EMULATOR)/libcublas.so.13: $(EMULATOR)/libcuda.so.1
	$(EMULATOR_CXX) -O3 -shared -o $@ kernels/emulator/cublas.cc $<

$(EMULATOR)/libnccl.so.2: $(EMULATOR)/libcuda.so.1 kernels/internal/nccl/binding.h
	$(EMULATOR_CXX) -isystem "$(CACHE)/nccl/include" -shared -o $@ kernels/emulator/nccl.cc $< -lpthread -lrt

EMULATED := LD_LIBRARY_PATH="$(CURDIR)/$(EMULATOR)" TANTO_TEST_DEVICE=cuda

test-cuda-forward test-cuda-reverse: test-cuda-%: $(CUDA_BUILD) $(EMULATOR)/libcublas.so.13
	$(EMULATED) TANTO_EMULATOR_ORDER=$* $(GO) test -count=1 -tags cuda ./engine/internal/conformance

$(EMULATOR)/check-fragments: kernels/emulator/check/fragments.cc kernels/emulator/fragments.h | need-toolkit
	mkdir -p $(@D)
	$(CXX) -std=c++17 -isystem $(CUDA_INCLUDE) -isystem $(CUDA_INCLUDE)/cccl -isystem "$(CACHE)/cutlass/include" -o $@ $<

test-cuda: $(EMULATOR)/check-fragments test-cuda-forward test-cuda-reverse $(EMULATOR)/libnccl.so.2
	$(EMULATOR)/check-fragments
	TANTO_EMULATOR="$(CURDIR)/$(EMULATOR)" $(GO) test -count=1 -tags cuda -run CUDA ./cmd/tanto/cli
	$(EMULATED) $(GO) -C $(EXAMPLE_MODELS) test -count=1 -tags cuda -run 'PyG|GPU|Resuming' .

BUNDLE := build/tanto-gpu-check
BUNDLE_BYTES := 30000000

# DATA is a prepared folder to train and time on, in place of the built-in sample.
# To save room there is one binary: the conformance tests, which also run as tanto, without the built-in model.
# The data's featurised files are left out too, and gpu-check makes them again.
gpu-bundle: $(CUDA_BUILD)
	rm -rf $(BUNDLE) $(BUNDLE).tar.gz
	mkdir -p $(BUNDLE)/kernels/internal/call $(BUNDLE)/gpucheck $(BUNDLE)/pytorch
	: >build/no-model
	echo '{"Replace": {"engine/internal/builtin/tanto.safetensors": "build/no-model"}}' >build/no-model.json
	$(GO) test -c -vet=off -tags cuda -ldflags '-s -w' -overlay build/no-model.json -o $(BUNDLE)/conformance.test ./engine/internal/conformance
	printf '#!/bin/sh\nTANTO_TEST_MAIN=1 exec "$$(dirname "$$0")/conformance.test" "$$@"\n' >$(BUNDLE)/tanto
	chmod +x $(BUNDLE)/tanto
ifdef DATA
	mkdir $(BUNDLE)/data
	cp "$(DATA)"/train.* "$(DATA)"/valid.* $(BUNDLE)/data/
else
	$(BUNDLE)/tanto sample -o $(BUNDLE)/sample >/dev/null
	$(BUNDLE)/tanto prepare --train $(BUNDLE)/sample/train.jsonl --valid $(BUNDLE)/sample/valid.jsonl -o $(BUNDLE)/data
	rm -r $(BUNDLE)/sample
endif
	rm -f $(BUNDLE)/data/*-*.arrow
	cp bench/gpu-check.sh $(BUNDLE)/gpu-check
	cp bench/gpucheck/*.py $(BUNDLE)/gpucheck/
	cp bench/pytorch/*.py $(BUNDLE)/pytorch/
	cp -R kernels/cuda $(BUNDLE)/kernels/
	cp kernels/internal/call/*.h $(BUNDLE)/kernels/internal/call/
	tar -C build -czf $(BUNDLE).tar.gz $(notdir $(BUNDLE))
	@bytes=$$(wc -c <$(BUNDLE).tar.gz); echo "$(BUNDLE).tar.gz has $$bytes bytes"; \
	test $$bytes -lt $(BUNDLE_BYTES) || { echo "That is over $(BUNDLE_BYTES); give a smaller DATA." >&2; exit 1; }

gpu-check: gpu-bundle
	$(BUNDLE)/gpu-check --out build/gpu-check $(CHECK_FLAGS)

# Development

toolkit:
	test -x "$(CACHE)/cuda/bin/nvcc" || micromamba create -q -y -p "$(CACHE)/cuda" -c conda-forge \
		cuda-version=13.0 cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-cudart-dev_linux-64 cuda-nvvm-impl
	test -e "$(CACHE)/nccl/include/nccl.h" || micromamba create -q -y -p "$(CACHE)/nccl" -c conda-forge --no-deps nccl
	test -e "$(CACHE)/cutlass/include/cute" || micromamba create -q -y -p "$(CACHE)/cutlass" -c conda-forge --no-deps cutlass

tools:
	test -x "$(TOOLS)/tensorboard" || micromamba create -q -y -p "$(CACHE)/tools" -c conda-forge \
		python=3.12 pyarrow safetensors numpy ruff mypy clang-format=22 onnx 'onnxruntime=*=*cpu' tensorboard nvim
	test -d "$(CACHE)/tools/lib/python3.12/site-packages/tritonclient" || micromamba install -q -y -p "$(CACHE)/tools" -c conda-forge \
		tritonclient geventhttpclient
	test -x "$(CACHE)/node/bin/node" || micromamba create -q -y -p "$(CACHE)/node" -c conda-forge nodejs=22
	test -d "$(NODE_PACKAGES)/vitest" || PATH="$(CACHE)/node/bin:$$PATH" npm install --silent --prefix "$(CACHE)/npm" \
		typescript@5.9 @types/node@22 jest@30.2 mocha@11.7 vitest@3.2
	GOBIN="$(TOOLS)" $(GO) install honnef.co/go/tools/cmd/staticcheck@v0.7.0

peer:
	test -x "$(PEER_PYTHON)" || micromamba create -q -y -p "$(CACHE)/peer" -c conda-forge \
		python=3.12 'pytorch=*=cpu_generic*' pytorch_geometric scipy pyarrow safetensors 'libblas=*=*openblas'

sources = $(shell find cmd kernels engine slicer data bench docs $(foreach suffix,$(1),-name '*.$(suffix)' -o) -false)

lint: export PATH := $(TOOLS):$(PATH)
lint: $(CUDA_BUILD)
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted" >&2; exit 1; }
	$(GO) vet -tags widelanes ./...
	$(GO) vet -tags cuda ./...
	$(GO) -C $(EXAMPLE_MODELS) vet -tags widelanes .
	$(GO) vet -tags sanitize ./engine/internal/program ./engine/internal/conformance
	env staticcheck -tags widelanes ./...
	env staticcheck -tags cuda ./...
	cd $(EXAMPLE_MODELS) && env staticcheck -tags widelanes .
	env staticcheck -tags sanitize ./engine/internal/program ./engine/internal/conformance
	env clang-format --dry-run --Werror $(call sources,c h cc cu cuh)
	env ruff check .
	env ruff format --check .
	env mypy --strict --ignore-missing-imports $(filter-out $(wildcard */testdata/*.py */*/*/testdata/*.py),$(call sources,py))

clean:
	rm -rf bin build $(FATBIN)
