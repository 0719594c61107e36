# make test-systems tries Debian 11 and 13, as root, and make test-arm tries aarch64 under qemu.
# They install much and take minutes, so CI runs neither.

.PHONY: test-systems test-arm systems-packages

SYSTEMS := build/systems
SYSTEM_TESTS := tests/e2e/packaging/systems
SUITE_11 := bullseye
SUITE_13 := trixie

systems-packages:
	@scripts/packages install systems

# $(1) is Debian's version, and $(2) all that the system has beyond the least.
define bootstrap
	rm -rf $(@D) && mkdir -p $(@D)
	debootstrap --variant=minbase --include=ca-certificates,$(strip $(2)) $(SUITE_$(1)) $(@D) \
	    >$(@D).log
endef

$(SYSTEMS)/debian-%/installed: | systems-packages
	$(call bootstrap,$*,make$(COMMA)git)
	@touch $@

$(SYSTEMS)/python-only/installed: | systems-packages
	$(call bootstrap,11,python3-pip)
	$(SYSTEM_TESTS)/enter $(@D) 'pip install --quiet --no-cache-dir --no-compile torch==2.4.1'
	@touch $@

test-systems: wheel test-arm \
              $(patsubst %,$(SYSTEMS)/%/installed,debian-11 debian-13 python-only)
	$(SYSTEM_TESTS)/try-demo $(SYSTEMS)/debian-11
	$(SYSTEM_TESTS)/try-demo $(SYSTEMS)/debian-13
	$(SYSTEM_TESTS)/try-pip $(SYSTEMS)/python-only $(WHEEL)

ARM := $(SYSTEMS)/aarch64
ARM_ROOT := $(SYSTEMS)/aarch64-root

$(ARM_ROOT)/installed: | systems-packages
	scripts/unpack-packages $(@D) arm64 libsqlite3-dev libcjson-dev libdw-dev libunwind8
	@touch $@

test-arm: $(ARM_ROOT)/installed
	@$(MAKE) -s $(PARALLEL) all BUILD=$(ARM) CC=aarch64-linux-gnu-gcc HAS_CUDA= \
	    PACKAGE_GROUPS=command CPPFLAGS='-idirafter $(ARM_ROOT)/usr/include' \
	    LDFLAGS=--sysroot=$(abspath $(ARM_ROOT))
	$(SYSTEM_TESTS)/try-arm $(ARM) $(ARM_ROOT)
