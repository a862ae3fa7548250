# `make tune` and `make candidates`. As for the race, there is a program for each value of ON.

TUNE_OBJECTS := $(patsubst %,$(O)/bench/tune/%.o,main plan job start profile finals verdict search candidates \
                shapes crew examiner journal store report) $(TRIAL_OBJECTS)

$(O)/tune_cpu: $(O)/bench/tune/cpu.o $(TUNE_OBJECTS) $(LIBMMULT_OBJECTS) $(COMMON)
	@$(LINK) -rdynamic $^ $(COMMON_LIBS) -o $@

$(O)/tune_opencl: $(O)/bench/tune/opencl.o $(O)/bench/trial/opencl.o $(TUNE_OBJECTS) $(LIBMMULT_CL_OBJECTS) $(COMMON)
	@$(LINK) $^ $(OPENCL_LIBS) $(COMMON_LIBS) -o $@

.PHONY: tune candidates
tune candidates: $(O)/tune_$(ON_WHAT)
	@$< $@ $(ARGS)

# output/recorded/zen3/tune_cpu.tsv gives docs/figures/tune_cpu_zen3.png.
FIGURES += tune-figures
tune-figures: $(O)/tune_cpu
	@rm -rf $(O)/tune-figures
	@$(foreach file,$(wildcard output/recorded/*/tune_*.tsv), \
	    $< tune FILES=$(file) TAG=$(word 3,$(subst /, ,$(file))) OUTPUT_DIR=$(O)/tune-figures > /dev/null &&) \
	    cp $(O)/tune-figures/*.png docs/figures/
