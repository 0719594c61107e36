# miniflow's CUDA device. Included by runtime/runtime.mk.

DEVICE := build/lib/libminiflow-cuda.so
DEVICE_OBJECTS := $(call objects_of,runtime,$(DEVICE_SOURCES) runtime/core/shape.c)
DEVICE_KERNELS := runtime/cuda/kernels/entries.cu
DEVICE_PARTS := $(DEVICE_OBJECTS) build/objects/runtime/$(DEVICE_KERNELS:.cu=.o)
COMPILE_KERNELS = $(NVCC) -O3 -I. -Iruntime/include -MMD -MP \
                  -Xcompiler -Wall,-Wextra,-fPIC,-fvisibility=hidden \
                  -Xcompiler -fno-exceptions,-fno-threadsafe-statics

ifneq ($(HAS_CUDA),)
all: $(DEVICE)

$(foreach kind,runtime lint,$(call objects_of,$(kind),$(DEVICE_SOURCES))): \
    LANGUAGE += $(CUDA_INCLUDES)

build/objects/runtime/%.o: %.cu | has-packages
	@mkdir -p $(@D)
	$(COMPILE_KERNELS) $(CUDA_ARCHITECTURES) -c $< -o $@

define link_device
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-z,defs,-z,nodelete,-soname,$(@F) $^ $(CUDA_LINK) -lcublas \
	    -lcudart -lm -o $@
endef

$(DEVICE): $(DEVICE_PARTS)
	$(link_device)

# clang-tidy reads the kernels as C, in tests/cuda/kernels.c. Here nvcc has its say.
build/objects/lint/tests/cuda/kernels.o: build/objects/lint/$(DEVICE_KERNELS:.cu=.o)

build/objects/lint/%.o: %.cu
	@mkdir -p $(@D)
	$(COMPILE_KERNELS) --Werror all-warnings -Xcompiler -Werror -arch=sm_90 -c $< -o $@
endif

include tests/cuda/cuda.mk
