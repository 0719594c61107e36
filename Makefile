# make         builds everything under build/, and installs nothing
# make install installs under PREFIX (/usr/local); `make deb` makes a package instead
# make wheel   makes a wheel for pip, which needs only glibc 2.28
# make demo    shows the main job on an example
# make test    runs all the tests
# make quick   runs the tests that need no framework
# make lint    checks format, style and types
#
# The last four first install what they lack. docs/development.md has the other targets.

# The wheel and the build for another processor each give these, to build in a folder of their own.
BUILD := build
PACKAGE_GROUPS := build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla
# GCC 10 gives this one for designated initialisers, so it is left to lint.
WARNINGS += -Wno-missing-field-initializers
build/objects/lint/%.o: WARNINGS += -Wmissing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -Iprobes/include -Iruntime/include
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

COMMA := ,
sources_in = $(sort $(shell find $(1) -name '*.c'))
objects_of = $(patsubst %.c,$(BUILD)/objects/$(1)/%.o,$(2))

PROBE_SOURCES := $(filter-out probes/gpu/cupti/%,$(call sources_in,probes))
COMMAND_SOURCES := $(call sources_in,src report) probes/spool/job_config.c probes/spool/rank.c
COMMAND_LIBRARIES := -lsqlite3 -lcjson -ldw -lelf -lm -ldl

COMMAND := $(BUILD)/bin/graphbloat
PROBE := $(BUILD)/lib/libgraphbloat.so

.PHONY: all demo clean has-packages
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

all: $(COMMAND) $(PROBE)

has-packages:
	@scripts/packages require $(PACKAGE_GROUPS)

demo:
	@scripts/packages install build
	@$(MAKE) -s $(PARALLEL) all
	$(COMMAND) run -o build/demo.db -- build/examples/lr_decay naive
	$(COMMAND) run -o build/demo-fixed.db --check -- build/examples/lr_decay fixed

clean:
	rm -rf build

$(BUILD)/objects/command/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# -fexceptions, so that cleanups run when a C++ exception passes through a hook.
$(BUILD)/objects/probe/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -fexceptions -fdata-sections $(INLINING) \
	    -include probes/loader/old_glibc.h -c $< -o $@

$(call objects_of,probe,$(PROBE_SOURCES)): probes/loader/old_glibc.h

# What PyTorch's hooks call at every op is optimised as one unit, so that GB_HOT can inline it. The
# whole probe cannot be: GCC would merge its constructors, and pass them no arguments.
HOT_SOURCES := $(filter-out %/observers.c %/self_test.c,$(filter probes/pytorch/%,$(PROBE_SOURCES))) \
               $(addprefix probes/,base/address_index.c base/index.c base/slab.c base/small_vector.c \
                                   holders/stores.c stacks/python.c stacks/python_frames.c)
$(call objects_of,probe,$(HOT_SOURCES)): INLINING := -flto -fno-plt

# A damaged capture can hold any number, and sums of them must stay defined.
$(BUILD)/objects/command/%.o build/objects/unit/report/%.o build/objects/unit/src/%.o: LANGUAGE += -fwrapv

# What these embed.
$(patsubst %,$(BUILD)/objects/%/src/doctor/trial.o,command unit): src/doctor/trials.py
$(patsubst %,$(BUILD)/objects/%/src/attach/channel.o,command unit): src/attach/script.py
$(BUILD)/objects/probe/probes/pytorch/self_test.o: probes/pytorch/self_test.py
HOSTED_PYTHON := $(sort $(wildcard probes/python/*.py \
                                   $(patsubst %/adapter.py,%/*.py,$(wildcard probes/*/adapter.py))))
$(BUILD)/objects/probe/probes/python/sources.o: $(HOSTED_PYTHON)
%/probes/python/sources.o: LANGUAGE += \
    -D'PYTHON_MODULES=$(subst /,$(COMMA),$(patsubst probes/%.py,X(%),$(HOSTED_PYTHON)))'
$(foreach file,store statements,$(patsubst %,$(BUILD)/objects/%/report/store/$(file).o,command unit)): \
    $(wildcard report/store/*.sql)
$(patsubst %,$(BUILD)/objects/%/report/render/html/page.o,command unit): \
    $(addprefix report/render/html/,head.html style.css sort.js flame.js)

$(COMMAND): $(call objects_of,command,$(COMMAND_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(COMMAND_LIBRARIES) -o $@

# Every process of a job loads the probe: this saves it two mappings, and puts the small variables
# on one page.
COMPACT := -Wl,-z,noseparate-code,--sort-section=alignment

include probes/loader/old_glibc.mk

# The hooks must have no symbol version, or they would not bind to TensorFlow's.
$(PROBE): $(call objects_of,probe,$(PROBE_SOURCES)) $(GLIBC_STUBS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -flto -flto-partition=one -shared \
	    -Wl,-z,defs,-z,nodelete,-soname,$(@F) $(COMPACT) $^ -o $@

include scripts/cuda.mk
include probes/gpu/cupti/cupti.mk
include runtime/runtime.mk
include packaging/packaging.mk
include packaging/wheel/wheel.mk
include tests/tests.mk
include tests/fuzz/fuzz.mk
include tests/conda.mk
include tests/bench/bench.mk
include tests/cupti/stand_in.mk
include tests/gpu/gpu.mk
include tests/e2e/packaging/portable/portable.mk
include tests/e2e/packaging/systems/systems.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
