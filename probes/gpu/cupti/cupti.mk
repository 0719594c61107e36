# What --gpu loads into the job, and the example of CUDA Graphs. Included by the Makefile at the top.

CUPTI_PROBE := $(BUILD)/lib/libgraphbloat-cupti.so
CUPTI_OBJECTS := $(call objects_of,cupti,$(call sources_in,probes/gpu/cupti))

ifneq ($(HAS_CUDA),)
all: $(CUPTI_PROBE) build/examples/cuda_graph
endif

$(BUILD)/objects/cupti/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) $(CUDA_INCLUDES) -fPIC -fvisibility=hidden -c $< -o $@

define link_cupti_probe
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-z,defs,-z,nodelete,-soname,$(@F) $^ $(CUDA_LINK) -lcupti \
	    -ldl -pthread -o $@
endef

$(CUPTI_PROBE): $(CUPTI_OBJECTS)
	$(link_cupti_probe)

# With -g and no tail calls, like the other examples. The host's compiler links it, as nvcc would
# misread CUDA_LINK.
build/objects/examples/cuda_graph.o: runtime/examples/cuda_graph.cu
	@mkdir -p $(@D)
	$(NVCC) $(CUDA_ARCHITECTURES) -O2 -g -Xcompiler -Wall,-Wextra,-fno-optimize-sibling-calls \
	    -c $< -o $@

build/examples/cuda_graph: build/objects/examples/cuda_graph.o
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $< $(CUDA_LINK) -lcudart -o $@

build/objects/lint/probes/gpu/cupti/%.o: LANGUAGE += $(CUDA_INCLUDES)
