# What this machine has, and the rules that every fragment builds with.

MAKEFLAGS += --no-builtin-rules
.SUFFIXES:
.DELETE_ON_ERROR:
.SECONDARY:

# Each compiler, processor and set of packages has a folder of its own, so nothing is ever stale.
# TOOLS holds the driver. O holds whatever the user's CFLAGS apply to.
TOOLS := $(shell sh mk/probe.sh $(call quote,$(CC)) $(BUILD))
ifeq ($(TOOLS),)
ifeq ($(filter help clean cleanall,$(MAKECMDGOALS)),)
$(error CC=$(CC) cannot build a C program. `make setup` installs a compiler)
endif
else
include $(TOOLS)/config.mk
endif
O := $(TOOLS)/$(firstword $(shell printf %s $(call quote,$(CFLAGS)) | cksum))

WARNINGS := -Wall -Wextra
BASE_FLAGS := -std=gnu11 -O2 -ffp-contract=fast -fPIC -pthread -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 \
              -I. -I$(TOOLS) $(PACKAGE_CFLAGS) $(DEBUG_FLAGS)

# A folder adds flags with `dir/_FLAGS`, and a file with `dir/file.c_FLAGS`.
flags_for = $(BASE_FLAGS) $($(dir $(1))_FLAGS) $($(1)_FLAGS)
COMPILE = $(CC) $(WARNINGS) $(call flags_for,$<) -MMD -MP -c $< -o $@
LINK = $(CC) -pthread $(DEBUG_FLAGS) $(PACKAGE_LDFLAGS) $(CFLAGS)

$(O)/%.o: %.c $(wildcard mk/*.mk)
	@mkdir -p $(@D)
	@$(COMPILE) $(CFLAGS)

# For generated sources, which are written under $(O).
$(O)/%.o: $(O)/%.c
	@$(COMPILE) $(CFLAGS)

$(TOOLS)/%.o: %.c mk/config.mk mk/course.mk
	@mkdir -p $(@D)
	@$(COMPILE)

# A recipe: the prerequisites, joined, become the C string `const char name[]`.
embed = @mkdir -p $(@D); { echo 'extern const char $(1)[]; const char $(1)[] = ""'; \
        cat $^ | od -An -v -to1 | sed 's/ *\([0-7][0-7]*\) */\\\1/g; s/.*/"&"/'; echo ';'; } > $@

-include $(if $(TOOLS),$(shell find $(TOOLS) -name '*.d'))
