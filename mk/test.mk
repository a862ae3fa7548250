# `make test`, `make test-all` and `make figures`. Read last, once the other fragments have added to TESTS,
# SANITIZED_TESTS and FIGURES.

# tests/<area>/test_x.c becomes $(O)/tests/<area>/test_x. Give it more objects as prerequisites, and
# more libraries with `$(O)/tests/<area>/test_x: TEST_LIBS += -lfoo`.
TEST_SUPPORT := $(patsubst %.c,$(O)/%.o,$(wildcard tests/support/*.c))
$(sort $(TESTS) $(SANITIZED_TESTS)): %: %.o
$(sort $(TESTS) $(SANITIZED_TESTS)) $(EMULATED_BITS): $(TEST_SUPPORT) $(HARNESS)
	@$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) -lcmocka $(HARNESS_LIBS) -o $@

# ONLY=word runs the test programs whose path holds that word, with their slow tests too.
ONLY := $(call given,ONLY)
chosen = $(foreach test,$(1),$(if $(findstring $(ONLY)/,$(test)/)$(findstring $(ONLY),$(test)),$(test)))
TO_RUN := $(call chosen,$(if $(filter debug,$(BUILD)),$(SANITIZED_TESTS),$(TESTS)))
TEST_LOG := $(shell echo build/tests-$$PPID.log)
on_every_core = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))
TIER_test = $(if $(ONLY),chosen,quick)
TIER_test-all = all

.PHONY: test test-all test-programs figures $(FIGURES)
test test-all:
	@: > $(TEST_LOG)
	@for build in release $(if $(filter quick,$(TIER_$@)),,debug); do \
	    $(MAKE) --no-print-directory $(on_every_core) test-programs BUILD=$$build TIER=$(TIER_$@) TEST_LOG=$(TEST_LOG) || exit; done
	@sh tests/run.sh --total $(TEST_LOG)

test-programs: $(TO_RUN)
	@CC=$(call quote,$(CC)) MMULT_TEST_TIER=$(TIER) sh tests/run.sh $(TEST_LOG) $(TO_RUN)

figures: $(FIGURES)
