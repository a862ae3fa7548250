# `make race`: a library against its peers. There is a program for each value of ON.

ON_WHAT := $(or $(call given,ON),cpu)
ifneq ($(filter race tune candidates,$(MAKECMDGOALS)),)
ifneq ($(filter-out cpu opencl,$(ON_WHAT))$(word 2,$(ON_WHAT)),)
$(error ON=$(ON_WHAT): choose cpu or opencl)
endif
ifeq ($(ON_WHAT)$(OPENCL_LIBS),opencl)
$(error ON=opencl needs the OpenCL headers and loader. `make setup $(MAKECMDGOALS) ON=opencl` installs them)
endif
endif

# What the race shares with the tuner: problems, operands, backends and workers.
TRIAL_OBJECTS := $(patsubst %,$(O)/bench/trial/%.o,problem operands backend host worker)
RACE_OBJECTS := $(patsubst %,$(O)/bench/race/%.o,main rows lineup runner heat result standings tables pictures) \
                $(TRIAL_OBJECTS) $(O)/src/tuning/space.o

$(O)/race_cpu: $(O)/bench/race/cpu.o $(RACE_OBJECTS) $(COMMON)
	@$(LINK) $^ $(COMMON_LIBS) -o $@

$(O)/race_opencl: $(patsubst %,$(O)/%.o,bench/race/opencl bench/race/cublas bench/trial/opencl src/opencl/device) \
                  $(RACE_OBJECTS) $(COMMON)
	@$(LINK) $^ $(OPENCL_LIBS) $(COMMON_LIBS) -o $@

RACED_cpu := build/libmmult.so
RACED_opencl := build/libmmult_cl.so

.PHONY: race
race: $(O)/race_$(ON_WHAT) $(if $(call given,FILES)$(call given,LIBRARY),,$(RACED_$(ON_WHAT)))
	@$(RUNNER) $< $(ARGS)

# output/recorded/zen3/race_cpu.tsv gives race_cpu_zen3.png and race_cpu_zen3_ratios.png; the docs show four.
FIGURES += race-figures
race-figures: $(O)/race_cpu
	@rm -rf $(O)/race-figures
	@$(foreach file,$(wildcard output/recorded/*/race_*.tsv), \
	    $< FILES=$(file) TAG=$(word 3,$(subst /, ,$(file))) OUTPUT_DIR=$(O)/race-figures > /dev/null &&) \
	    cp $(patsubst %,$(O)/race-figures/race_%.png,cpu_zen3 cpu_zen3_ratios cpu_xeon opencl_h200) docs/figures/

$(O)/tests/race/libcuda.so.1: $(O)/tests/race/mock_cuda.o
	@$(LINK) -shared $^ -lopenblas -lm -o $@
	@ln -sf libcuda.so.1 $(@D)/libcublas.so

$(O)/tests/race/libfaulty.so: $(O)/tests/race/faulty_blas.o
	@$(LINK) -shared $^ -o $@

TESTS += $(O)/tests/race/test_race $(O)/tests/race/test_race_opencl
SANITIZED_TESTS += $(O)/tests/race/test_race
$(O)/tests/race/test_race: $(O)/race_cpu $(O)/tests/race/libfaulty.so
$(O)/tests/race/test_race_opencl: $(O)/race_opencl $(O)/libmmult_cl.so $(O)/tests/race/libcuda.so.1
tests/race/_FLAGS := -DBUILT='"$(O)"'
