# The driver. It compiles the steps itself (bench/step/), since their names come from users.

objects_in = $(patsubst %.c,$(TOOLS)/%.o,$(wildcard $(addsuffix /*.c,$(1))))

# Programs that link $(COMMON) also link $(COMMON_LIBS).
COMMON := $(TOOLS)/libcommon.a
COMMON_LIBS := $(HWLOC_LIBS) $(SYSTEM_LIBS)
$(COMMON): $(call objects_in,bench/common)
	@rm -f $@; $(AR) rcs $@ $^

DRIVER := $(TOOLS)/mmult
$(DRIVER): $(call objects_in,bench bench/step bench/check bench/sweep bench/results bench/lab bench/grade bench/pages) $(COMMON)
	@$(CC) -pthread $(DEBUG_FLAGS) $(PACKAGE_LDFLAGS) $^ $(COMMON_LIBS) -o $@

# A library is built only when it is asked for by name.
LIBRARIES_NAMED := $(patsubst %,build/%.so,$(filter libmmult libmmult_cl, \
                   $(call given,NEW) $(call given,OLD) $(if $(filter ladder,$(MAKECMDGOALS)),$(call given,STEPS))))

# The driver compiles these like steps; the flags here are for lint.
mmult/_FLAGS := -Immult $(NATIVE_FLAGS) $(filter -fopenmp,$(OPENMP_FLAGS))
mmult/parts/_FLAGS := $(mmult/_FLAGS)
mmult/exercises/_FLAGS := $(mmult/_FLAGS)
bench/probes/_FLAGS := $(mmult/_FLAGS)

COURSE_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/course/test_*.c))
TESTS += $(COURSE_TESTS)
SANITIZED_TESTS += $(filter-out %/test_make %/test_docs,$(COURSE_TESTS))
$(COURSE_TESTS): | $(DRIVER)
$(O)/tests/course/test_docs: $(TOOLS)/bench/pages/document.o
$(O)/tests/course/test_plot $(O)/tests/course/test_lab: $(TOOLS)/bench/results/result.o $(TOOLS)/bench/results/facts.o
