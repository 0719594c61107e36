# Older frameworks and other Pythons, from conda-forge. Needs micromamba.

CONDA_TESTS := $(addprefix test-conda-,tensorflow torch jax pythons libunwind)
.PHONY: test-conda $(CONDA_TESTS) conda-tools

CONDA_tf219 := python=3.11 'tensorflow=2.19.1=cpu*' 'libtensorflow=2.19.1=cpu*' tf-keras
CONDA_tf114 := python=3.7 tensorflow=1.14
CONDA_torch24 := python=3.11 'pytorch=2.4.1=cpu*' numpy
CONDA_torch29 := python=3.12 'pytorch=2.9.1=cpu*' numpy
CONDA_torch214 := python=3.13 'pytorch=2.14.1=cpu*' numpy
CONDA_jax04 := python=3.12 jax=0.4.38 'jaxlib=0.4.38=cpu*'
OTHER_PYTHONS := 3.8 3.9 3.10 3.12 3.13 3.14 3.15

pythons_of = $(patsubst %,build/conda/%/bin/python,$(1))

# Makes the environment $(1), with the packages $(2).
define create_environment
	@command -v micromamba >/dev/null || { echo "make test-conda needs micromamba" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(CURDIR)/build/conda/$(1) --override-channels \
	    --channel conda-forge $(2)
endef

build/conda/%/bin/python:
	$(call create_environment,$*,$(or $(CONDA_$*),python=$*))

# The newest JAX needs a newer Python than Debian 12 has.
NEWEST_JAX := build/conda/newest-jax
$(NEWEST_JAX)/installed: tests/requirements-newest-jax.txt
	$(call create_environment,newest-jax,python=3.13 pip)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

build/conda/libunwind/lib/libunwind.so.8:
	$(call create_environment,libunwind,libunwind=1.8)

conda-tools: test-packages $(TOOLS)/installed
	@$(MAKE) -s $(PARALLEL) all

test-conda: $(CONDA_TESTS)

test-conda-tensorflow: conda-tools $(call pythons_of,tf219 tf114)
	$(PYTEST) -m 'tensorflow or libtensorflow or functions' \
	    --python=build/conda/tf219/bin/python --libtensorflow=build/conda/tf219
	$(PYTEST) -m tensorflow --python=build/conda/tf114/bin/python

test-conda-torch: conda-tools $(call pythons_of,torch24 torch29 torch214)
	for version in torch24 torch29 torch214; do \
	    $(PYTEST) -m 'torch and not wheel and not jax' --python=build/conda/$$version/bin/python || exit 1; \
	done

test-conda-jax: conda-tools $(call pythons_of,jax04)
	$(PYTEST) -m 'jax and not wheel' --python=build/conda/jax04/bin/python

test-conda-pythons: conda-tools $(call pythons_of,tf114 $(OTHER_PYTHONS))
	for version in tf114 $(OTHER_PYTHONS); do \
	    $(PYTEST) tests/e2e/stacks/test_python_stacks.py tests/e2e/guest/test_python_host.py -m 'not wheel' \
	        --python=build/conda/$$version/bin/python || exit 1; \
	done

test-conda-libunwind: conda-tools build/conda/libunwind/lib/libunwind.so.8
	LD_LIBRARY_PATH=$(CURDIR)/build/conda/libunwind/lib $(PYTEST) tests/e2e/stacks/test_native_stacks.py
