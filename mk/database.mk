# The tuning database, which both libraries link with its shipped text compiled in.

src/tuning/_FLAGS := -fvisibility=hidden

TUNING_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard src/tuning/*.c)) \
                  $(O)/src/tuning/shipped_cpu.o $(O)/src/tuning/shipped_opencl.o

$(O)/src/tuning/shipped_%.c: src/tuning/%.tuning
	$(call embed,tuning_shipped_$*)

$(O)/src/tuning/shipped_%.o: $(O)/src/tuning/shipped_%.c
	@$(CC) $(CFLAGS) -fPIC -fvisibility=hidden -c $< -o $@

.SECONDARY: $(O)/src/tuning/shipped_cpu.c $(O)/src/tuning/shipped_opencl.c
