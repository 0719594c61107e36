# make test-portable: the part of trying other systems that is cheap enough for CI. Needs micromamba.

.PHONY: test-portable check-gcc-10

PORTABLE := build/portable
CONDA_oldest := sqlite=3.26 sysroot_linux-$(MACHINE:x86_%=%)=2.17

$(PORTABLE)/oldest/installed:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --override-channels \
	    --channel conda-forge --no-deps $(CONDA_oldest)
	@touch $@

# So that the tests' pip can build from source with no index.
$(PORTABLE)/back-end/installed: pyproject.toml
	python3 -m pip download --quiet --dest $(@D) hatchling
	@touch $@

# The wheel's build tries the rest.
check-gcc-10: $(TOOLCHAIN)/installed
	@$(TOOLCHAIN_PREFIX)gcc $(LANGUAGE) -fsyntax-only -Werror=implicit-function-declaration \
	    $(RUNTIME_SOURCES) $(EXAMPLE_SOURCES)

# It has its frames read by the offsets that it publishes.
NEWEST_PYTHON := $(call pythons_of,$(lastword $(OTHER_PYTHONS)))

PORTABLE_DOWNLOADS := $(TOOLCHAIN)/installed $(PORTABLE)/oldest/installed \
                      $(PORTABLE)/back-end/installed $(NEWEST_PYTHON) $(NEWEST_JAX)/installed
downloads: $(PORTABLE_DOWNLOADS)

test-portable: test-packages $(TOOLS)/installed $(FRAMEWORKS)/installed $(PORTABLE_DOWNLOADS) \
               wheel check-gcc-10
	@$(MAKE) -s $(PARALLEL) all
	$(PYTEST) tests/e2e/packaging/portable/test_*.py
	$(PYTEST) tests/e2e/guest/test_python_code.py tests/e2e/stacks/test_python_stacks.py \
	    -m 'not ($(SLOW))' --python=$(NEWEST_PYTHON)
	$(PYTEST) tests/e2e/compilers tests/e2e/cli/test_doctor.py -m 'jax and not wheel' \
	    --python=$(NEWEST_JAX)/bin/python
