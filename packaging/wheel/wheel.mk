# make wheel, and the build behind `pip install .`. pip calls hook.py, which makes wheel-files-SYSTEM.
#
# The libraries go in libexec, since `pip install --target` drops a wheel's lib. auditwheel is not
# used to bundle them, since it would put a Python launcher in the command's place.

MACHINE := $(shell uname -m)
WHEEL_GLIBC := 2.28
MANYLINUX := manylinux_$(subst .,_,$(WHEEL_GLIBC))
TOOLCHAIN := build/wheel/toolchain
TOOLCHAIN_PREFIX := $(TOOLCHAIN)/bin/$(MACHINE)-conda-linux-gnu-
WHEEL := build/graphbloat-$(VERSION)-py3-none-$(MANYLINUX)_$(MACHINE).whl

.PHONY: wheel wheel-files wheel-files-linux wheel-files-$(MANYLINUX)

wheel: wheel-files-$(MANYLINUX)
	MAKEFLAGS= WHEEL_SYSTEM=$(MANYLINUX) python3 -m pip wheel --quiet --no-deps --wheel-dir $(dir $(WHEEL)) .
	@echo "Made $(WHEEL)"

# The oldest compiler and glibc that we support, and the newest libraries.
$(TOOLCHAIN)/installed: packaging/wheel/toolchain
	@scripts/packages install compiler command wheel
	@$< $(@D) $(WHEEL_GLIBC)
	@touch $@

wheel-files-$(MANYLINUX): $(TOOLCHAIN)/installed
	@$(MAKE) $(PARALLEL) wheel-files BUILD=build/wheel/$(MANYLINUX) PACKAGE_GROUPS= \
	    CC=$(TOOLCHAIN_PREFIX)gcc STRIP=$(TOOLCHAIN_PREFIX)strip CFLAGS=-O2 LDFLAGS= \
	    CPPFLAGS='-idirafter $(TOOLCHAIN)/include' BUNDLED=$(TOOLCHAIN)/lib \
	    LICENSES=$(TOOLCHAIN)/licenses

# Where there is apt, a user with no root gets the missing libraries in the wheel.
UNPACKED := build/wheel/linux/packages
wheel-files-linux: export CPPFLAGS += -I$(UNPACKED)/usr/include
wheel-files-linux:
	@missing=$$(scripts/packages list command); \
	if [ -n "$$missing" ] && command -v apt-get >/dev/null; then \
	    scripts/unpack-packages $(UNPACKED) "$$(dpkg --print-architecture)" $$missing || true; \
	fi
	@$(MAKE) $(PARALLEL) wheel-files BUILD=build/wheel/linux PACKAGE_GROUPS=command \
	    BUNDLED=$(UNPACKED)/usr/lib/$$($(CC) -print-multiarch)

# An RPATH, unlike a RUNPATH, wins over LD_LIBRARY_PATH, which is set for the job and not for us.
ifdef BUNDLED
LANGUAGE += -DPROBE_FOLDER=\"libexec\"
COMMAND_LIBRARIES += -L$(BUNDLED) -Wl,-rpath-link,$(BUNDLED) \
                     -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../libexec/graphbloat'
CUDA_LINK := $(CUDA_FOLDERS)

wheel-files: export GRAPHBLOAT_VERSION := $(VERSION)
wheel-files: $(COMMAND) $(PROBE) $(if $(HAS_CUDA),$(CUPTI_PROBE))
	@packaging/wheel/stage $(BUILD)/files $(BUNDLED) "$(LICENSES)" $^
endif
