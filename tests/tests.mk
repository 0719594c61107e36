# Tests and lint. Included by the Makefile at the top.

.PHONY: test quick lint format prepare downloads test-packages test-programs lint-objects

export PYTHONDONTWRITEBYTECODE := 1

TOOLS := build/venv/tools
FRAMEWORKS := build/venv/frameworks
RESULTS := build/results
WORKERS := $(if $(filter 1,$(shell nproc)),1,2)
PYTEST := $(TOOLS)/bin/pytest -q --numprocesses=$(WORKERS) --dist=worksteal

UNIT := build/tests/unit
UNIT_SOURCES := $(call sources_in,tests/unit) $(filter-out src/main.c,$(COMMAND_SOURCES)) \
                $(RUNTIME_SOURCES) probes/tensorflow/protobuf.c probes/base/handles.c \
                probes/base/address_index.c probes/base/slab.c probes/pytorch/growth.c
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

build/objects/unit/%.o: %.c | has-packages
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(SANITIZE) -c $< -o $@

$(UNIT): $(call objects_of,unit,$(UNIT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(COMMAND_LIBRARIES) $(shell pkg-config --libs check) \
	    $(RUNTIME_LIBRARIES) -o $@

test-packages:
	@scripts/packages install build test

build/venv/%/installed: tests/requirements-%.txt | test-packages
	@echo "Installing $< into $(@D)"
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

test-programs: all $(UNIT) device-tests

# Runs the unit tests, and the end-to-end tests that $(1) selects. The tally has the last word.
define run_tests
	@$(MAKE) -s $(PARALLEL) test-programs
	@rm -rf $(RESULTS) && mkdir -p $(RESULTS)
	@status=0; \
	CK_TAP_LOG_FILE_NAME=$(RESULTS)/unit.tap $(UNIT) || status=1; \
	$(PYTEST) --junit-xml=$(RESULTS)/e2e.xml $(1) || status=1; \
	python3 scripts/tally.py $(RESULTS)/unit.tap $(RESULTS)/e2e.xml && exit $$status
endef

test: test-packages $(TOOLS)/installed $(FRAMEWORKS)/installed
	@scripts/packages install browser
	$(call run_tests,)

SLOW := tensorflow or libtensorflow or functions or torch or jax or wheel or browser or slow

quick: test-packages $(TOOLS)/installed
	$(call run_tests,-m 'not ($(SLOW))')

C_FOLDERS := probes report src runtime tests
C_FILES = $(shell find $(C_FOLDERS) -name '*.[ch]' -o -name '*.cc' -o -name '*.cu')
C_SOURCES = $(call sources_in,$(C_FOLDERS))
PYTHON_SOURCES = $(shell find probes report src runtime scripts packaging -name '*.py')

# Only these wait for the frameworks.
TENSORFLOW_USERS := $(call objects_of,lint,tests/bench/libtensorflow.c \
                                           tests/programs/tensorflow_c_api.c)
$(TENSORFLOW_USERS): | $(FRAMEWORKS)/installed
$(TENSORFLOW_USERS): LANGUAGE += -isystem $(FRAMEWORKS)/lib/*/site-packages/tensorflow/include

lint-objects: $(call objects_of,lint,$(C_SOURCES))

build/objects/lint/%.o: %.c .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) 2>$@.log || \
	    { cat $@.log; exit 1; }
	$(COMPILE) -g0 -Werror -c $< -o $@

lint: test-packages $(TOOLS)/installed
	@scripts/packages install lint
	python3 scripts/include_cycles.py $(C_FOLDERS)
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) -s -k $(PARALLEL) lint-objects
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/ruff format --check .
	$(TOOLS)/bin/mypy $(PYTHON_SOURCES)

format: $(TOOLS)/installed
	@clang-format -i $(C_FILES)
	$(TOOLS)/bin/ruff format --quiet .

downloads: $(FRAMEWORKS)/installed $(TOOLS)/installed

# All that CI installs and compiles, at once: pip uses one core, and often waits. apt goes first,
# since it cannot run twice at a time. If pip waited for test-packages, make would start it last.
prepare: cuda-toolkit
	@scripts/packages install build test browser lint wheel
	@$(MAKE) -s -j$$(($$(nproc) + 1)) --old-file=test-packages \
	    downloads test-programs lint-objects wheel-files-$(MANYLINUX)
