# The tests and benchmarks that need a GPU, and a bundle of them. Included by the Makefile at the top.

.PHONY: test-gpu bench-gpu gpu-bundle gpu-programs has-gpu

# An interpreter that has PyTorch for CUDA 13.
PYTHON ?= python3

BUNDLE := build/graphbloat-gpu.tar.gz
BUNDLED_COMMAND := build/bundle/graphbloat
GPU_JOBS := $(addprefix build/tests/gpu/jobs/,launches rival three_ops)
GPU_PROGRAMS := $(GPU_JOBS) build/tests/gpu/ops build/bench/miniflow
GPU_LIBRARIES := $(PROBE) $(RUNTIME) build/lib/libgraphbloat-cupti.so build/lib/libminiflow-cuda.so
GPU_SCRIPTS := $(wildcard tests/gpu/*.py tests/gpu/jobs/*.*) \
               $(addprefix tests/bench/,racing.py frameworks.py)

gpu-programs: all $(GPU_PROGRAMS)

build/tests/gpu/jobs/launches: tests/gpu/jobs/launches.cu
	@mkdir -p $(@D)
	$(NVCC) $(CUDA_ARCHITECTURES) -Werror all-warnings $< -o $@

build/objects/lint/tests/gpu/%.o: LANGUAGE += $(CUDA_INCLUDES)

build/tests/gpu/jobs/rival: tests/gpu/jobs/rival.c
	@mkdir -p $(@D)
	$(COMPILE) $(CUDA_INCLUDES) $< $(CUDA_LINK) -lcudart -lcupti -o $@

build/tests/gpu/jobs/three_ops: tests/gpu/jobs/three_ops.c $(RUNTIME)
	@mkdir -p $(@D)
	$(COMPILE) -g $< -Lbuild/lib -lminiflow -lm -Wl,-rpath,'$$ORIGIN/../../../lib' -o $@

has-gpu:
	@$(PYTHON) tests/gpu/host.py >/dev/null

test-gpu bench-gpu: has-gpu
	@scripts/packages install build
	@$(MAKE) -s cuda-toolkit
	@$(MAKE) -s $(PARALLEL) gpu-programs
	$(PYTHON) tests/gpu/$(if $(filter test-gpu,$@),check,bench).py

# An RPATH also serves the libraries' own needs, and no job inherits it.
$(BUNDLED_COMMAND): $(call objects_of,command,$(COMMAND_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(COMMAND_LIBRARIES) \
	    -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/for-command' -o $@

$(BUNDLE): gpu-programs $(BUNDLED_COMMAND)
	python3 tests/gpu/pack.py $@ $(BUNDLED_COMMAND) LICENSE $(GPU_SCRIPTS) $(GPU_PROGRAMS) \
	    $(GPU_LIBRARIES) build/examples/*

gpu-bundle: cuda-toolkit
	@scripts/packages install build
	@$(MAKE) -s $(PARALLEL) $(BUNDLE)

# What tests/e2e/gpu/test_gpu_bundle.py puts in place of miniflow's device, to rehearse with no GPU.
BRIDGED := cudaGetDeviceCount cudaLaunchKernel cudaMemcpyAsync cudaStreamSynchronize

build/tests/gpu/rehearsal/libminiflow-cuda.so: $(DEVICE_OBJECTS) \
        $(call objects_of,stand-in,$(STAND_IN_SOURCES) tests/gpu/rehearsal/bridge.c) \
        $(STAND_IN_DRIVER)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-z,defs,-Bsymbolic $(BRIDGED:%=-Wl,--wrap=%) $^ -lm -o $@
