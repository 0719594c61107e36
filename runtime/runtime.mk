# miniflow and its examples. Included by the Makefile at the top.

EXAMPLE_SOURCES := $(call sources_in,runtime/examples)
DEVICE_SOURCES := $(call sources_in,runtime/cuda)
RUNTIME_SOURCES := $(filter-out $(DEVICE_SOURCES) $(EXAMPLE_SOURCES),$(call sources_in,runtime))
RUNTIME_OBJECTS := $(call objects_of,runtime,$(RUNTIME_SOURCES))
RUNTIME := $(BUILD)/lib/libminiflow.so
EXAMPLES := $(EXAMPLE_SOURCES:runtime/examples/%.c=$(BUILD)/examples/%)
RUNTIME_LIBRARIES := -lm -ldl -pthread

# What lets the compiler vectorise the kernels. None of it changes a result.
VECTORISE := -O3 -fno-math-errno -fno-trapping-math

all: $(RUNTIME) $(EXAMPLES)

# Aligned, or a change to one file moves the small kernels' speed by several percent.
$(BUILD)/objects/runtime/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) $(VECTORISE) -falign-functions=64 -fPIC -fvisibility=hidden -c $< -o $@

define link_runtime
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-z,defs,-Bsymbolic-functions,-soname,$(@F) $^ \
	    $(RUNTIME_LIBRARIES) -o $@
endef

$(RUNTIME): $(RUNTIME_OBJECTS)
	$(link_runtime)

# The report is to name their lines: so with -g, and with no tail calls, which leave no frame.
$(BUILD)/examples/%: runtime/examples/%.c $(RUNTIME)
	@mkdir -p $(@D) $(BUILD)/objects/examples
	$(COMPILE) -g -fno-optimize-sibling-calls -MF $(BUILD)/objects/examples/$*.d $(LDFLAGS) $< \
	    -L$(BUILD)/lib -lminiflow -lm -Wl,-rpath,'$$ORIGIN/../lib' -o $@

include runtime/cuda/cuda.mk
