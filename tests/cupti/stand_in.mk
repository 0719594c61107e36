# The stand-ins that tests/e2e/stand_in_gpu.py builds and runs programs on.

.PHONY: cupti-stand-ins

CUPTI_STAND_INS := build/tests/cupti
STAND_IN_DRIVER := $(CUPTI_STAND_INS)/driver/libcuda.so.1
STAND_IN_FLAGS = $(CUDA_INCLUDES) -I$(CUPTI_STAND_INS)
BUILD_STAND_IN = mkdir -p $(@D) && $(COMPILE) $(STAND_IN_FLAGS) -MF $@.d $< -o $@
AS_LIBRARY = -shared -fPIC -Wl,-soname,$(@F),--default-symver

cupti-stand-ins: $(addprefix $(CUPTI_STAND_INS)/,libcupti.so.13 libcudart.so.13 launches \
                     captured-O0 captured-O2 later_profiler.so)

$(CUPTI_STAND_INS)/driver_calls.inc:
	@mkdir -p $(@D)
	echo '#include <cupti_driver_cbid.h>' | $(CC) $(CUDA_INCLUDES) -E - | \
	    sed -n 's/^ *\(CUPTI_DRIVER_TRACE_CBID_\(cu[A-Za-z0-9_]*\)\).*/[\1] = "\2",/p' >$@
	@test -s $@

$(STAND_IN_DRIVER): tests/cupti/driver.c tests/cupti/stand_in.h
	$(BUILD_STAND_IN) $(AS_LIBRARY)

$(CUPTI_STAND_INS)/libcupti.so.13: tests/cupti/cupti.c $(STAND_IN_DRIVER) \
                                   $(CUPTI_STAND_INS)/driver_calls.inc
	$(BUILD_STAND_IN) $(AS_LIBRARY) $(STAND_IN_DRIVER)

$(CUPTI_STAND_INS)/libcudart.so.13: tests/cupti/runtime.c $(STAND_IN_DRIVER)
	$(BUILD_STAND_IN) $(AS_LIBRARY) $(STAND_IN_DRIVER)

$(CUPTI_STAND_INS)/later_profiler.so: tests/cupti/later_profiler.c $(CUPTI_STAND_INS)/libcupti.so.13
	$(BUILD_STAND_IN) -shared -fPIC $(CUPTI_STAND_INS)/libcupti.so.13

$(CUPTI_STAND_INS)/launches: tests/cupti/launches.c $(STAND_IN_DRIVER) probes/include/graphbloat.h
	$(BUILD_STAND_IN) -g $(STAND_IN_DRIVER)

$(CUPTI_STAND_INS)/captured-%: tests/programs/captured_launches.cu
	@mkdir -p $(@D)
	$(NVCC) -g -$* --cudart shared $< -o $@

build/objects/lint/tests/cupti/%.o: LANGUAGE += $(STAND_IN_FLAGS)
build/objects/lint/tests/cupti/cupti.o: $(CUPTI_STAND_INS)/driver_calls.inc
