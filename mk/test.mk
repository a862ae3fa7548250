# `make test` and `make figures`. Read last, once the other fragments have added to TESTS,
# SANITIZED_TESTS and FIGURES.

# tests/<area>/test_x.c becomes $(O)/tests/<area>/test_x. Give it more objects as prerequisites, and
# more libraries with `$(O)/tests/<area>/test_x: TEST_LIBS += -lfoo`.
TEST_SUPPORT := $(patsubst %.c,$(O)/%.o,$(wildcard tests/support/*.c))
$(sort $(TESTS) $(SANITIZED_TESTS)): %: %.o $(TEST_SUPPORT) $(COMMON)
	@$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) -lcmocka $(COMMON_LIBS) -o $@

# ONLY=word runs the test programs whose path holds that word.
ONLY := $(call given,ONLY)
chosen = $(foreach test,$(1),$(if $(findstring $(ONLY)/,$(test)/)$(findstring $(ONLY),$(test)),$(test)))
TO_RUN := $(call chosen,$(if $(filter debug,$(BUILD)),$(SANITIZED_TESTS),$(TESTS)))
TEST_LOG := $(shell echo build/tests-$$PPID.log)

.PHONY: test test-programs figures $(FIGURES)
test:
	@: > $(TEST_LOG)
	@$(MAKE) --no-print-directory test-programs BUILD=release TEST_LOG=$(TEST_LOG)
	@$(MAKE) --no-print-directory test-programs BUILD=debug TEST_LOG=$(TEST_LOG)
	@sh tests/run.sh --total $(TEST_LOG)

test-programs: $(TO_RUN)
	@CC=$(call quote,$(CC)) sh tests/run.sh $(TEST_LOG) $(TO_RUN)

figures: $(FIGURES)
