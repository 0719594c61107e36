# The benchmarks. Included by the Makefile at the top.

.PHONY: bench bench-packages

PEERS := build/bench/peers
PEER_TENSORFLOW = $(wildcard $(CURDIR)/$(PEERS)/lib/*/site-packages/tensorflow)
BENCH_WORKERS := $(addprefix build/bench/,miniflow libtensorflow blas)

bench-packages:
	@scripts/packages install build bench

$(PEERS)/installed: tests/bench/requirements.txt | bench-packages
	@echo "Installing $< into $(@D)"
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

build/bench/miniflow: tests/bench/miniflow.c tests/bench/worker.h $(RUNTIME)
	@mkdir -p $(@D)
	$(COMPILE) $< -Lbuild/lib -lminiflow -lm -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# The wheel's library has the C API.
build/bench/libtensorflow: tests/bench/libtensorflow.c tests/bench/worker.h $(PEERS)/installed
	$(COMPILE) -isystem $(PEER_TENSORFLOW)/include $< -Wl,-rpath,$(PEER_TENSORFLOW) \
	    $(addprefix $(PEER_TENSORFLOW)/libtensorflow_,cc.so.2 framework.so.2) \
	    -Wl,--allow-shlib-undefined -o $@

build/bench/blas: tests/bench/blas.c tests/bench/worker.h
	@mkdir -p $(@D)
	$(COMPILE) $< -o $@

bench: bench-packages $(PEERS)/installed
	@$(MAKE) -s $(PARALLEL) all $(BENCH_WORKERS)
	python3 tests/bench/bench.py build/bench.json
