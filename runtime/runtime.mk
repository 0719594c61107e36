# miniflow and its examples. Included by the Makefile at the top.

EXAMPLE_SOURCES := $(call sources_in,runtime/examples)
RUNTIME_SOURCES := $(filter-out $(EXAMPLE_SOURCES),$(call sources_in,runtime))
RUNTIME := build/lib/libminiflow.so
EXAMPLES := $(EXAMPLE_SOURCES:runtime/examples/%.c=build/examples/%)
RUNTIME_LIBRARIES := -lm

all: $(RUNTIME) $(EXAMPLES)

build/objects/runtime/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -c $< -o $@

$(RUNTIME): $(call objects_of,runtime,$(RUNTIME_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-z,defs,-soname,$(@F) $^ $(RUNTIME_LIBRARIES) -o $@

# Always with -g: the report is to name their lines.
build/examples/%: runtime/examples/%.c $(RUNTIME)
	@mkdir -p $(@D) build/objects/examples
	$(COMPILE) -g -MF build/objects/examples/$*.d $(LDFLAGS) $< -Lbuild/lib -lminiflow -lm \
	    -Wl,-rpath,'$$ORIGIN/../lib' -o $@
