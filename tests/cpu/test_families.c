/* The property tests of verify.c and test_bits.c on every kernel family, and the choice among them. */
#include "tests/support/support.h"

#include <string.h>

#include "src/include/mmult.h"

#define VERIFY BUILT "/tests/cpu/verify"

enum { CASES = SANITIZED ? 300 : 1000, EMULATED_CASES = 100 };

static void passes_as(struct outcome outcome, const char *family, int cases)
{
    assert_contains(expect_success(outcome), format(" %s: %d cases passed", family, cases));
}

static void natively(void **state)
{
    const char *family = *state;
    need_hardware(!strstr(shell("MMULT_ARCH=%s " VERIFY " CASES=1", family).output, "no kernel family"),
                  format("a processor that runs %s", family));
    passes_as(shell("MMULT_ARCH=%s " VERIFY " CASES=%d", family, CASES), family, CASES);
    expect_success(shell("MMULT_ARCH=%s " BUILT "/tests/cpu/test_bits", family));
}

/* These builds have an AVX-512 tile, in plain vector code, in the generic family's place. */
static void the_avx512_tiles_without_avx512(void **state)
{
    (void)state;
    slow();
    passes_as(shell("MMULT_ARCH=generic " VERIFY "_avx512 CASES=%d", CASES), "generic", CASES);
    passes_as(shell("MMULT_ARCH=generic " VERIFY "_avx512_wide CASES=%d", CASES), "generic", CASES);
    expect_success(shell("MMULT_ARCH=generic " BUILT "/tests/cpu/test_bits_avx512"));
    expect_success(shell("MMULT_ARCH=generic " BUILT "/tests/cpu/test_bits_avx512_wide"));
}

static void a_processor_without_avx_gets_the_generic_kernel(void **state)
{
    (void)state;
    slow();
#ifndef __x86_64__
    need_hardware(false, "an x86-64 processor");
#endif
    need_program("qemu-x86_64");
    passes_as(shell("qemu-x86_64 -cpu Nehalem " VERIFY " CASES=%d", EMULATED_CASES), "generic",
              EMULATED_CASES);
    passes_as(shell("qemu-x86_64 -cpu Haswell,-fma " VERIFY " CASES=8"), "generic", 8);
    const struct outcome forced = shell("MMULT_ARCH=avx2 qemu-x86_64 -cpu Nehalem " VERIFY " CASES=8");
    passes_as(forced, "generic", 8);
    assert_contains(forced.output, "MMULT_ARCH=avx2 is no kernel family that this processor runs");
}

static void neon_under_qemu(void **state)
{
    (void)state;
    slow();
    need_program("aarch64-linux-gnu-gcc");
    need_program("qemu-aarch64");
    passes_as(shell("make -s -j2 check-lib CC=aarch64-linux-gnu-gcc CASES=%d "
                    "RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'",
                    EMULATED_CASES),
              "neon", EMULATED_CASES);
}

static void built_with_clang(void **state)
{
    (void)state;
    slow();
    need_program("clang");
    passes_as(shell("make -s -j2 check-lib CC=clang CASES=%d", CASES), strrchr(mmult_get_config(), ' ') + 1,
              CASES);
}

static void an_unknown_family_is_named_and_passed_over(void **state)
{
    (void)state;
    const char *output = expect_success(shell("MMULT_ARCH=sse9 " VERIFY " CASES=1"));
    assert_contains(output, "MMULT_ARCH=sse9 is no kernel family");
    assert_contains(output, mmult_get_config());
}

int main(void)
{
    const struct CMUnitTest native[] = {
#ifdef __x86_64__
        {"avx512", natively, NULL, NULL, "avx512"},
        {"avx2", natively, NULL, NULL, "avx2"},
#elif defined(__aarch64__)
        {"neon", natively, NULL, NULL, "neon"},
#endif
        {"generic", natively, NULL, NULL, "generic"},
        {"scalar", natively, NULL, NULL, "scalar"},
        cmocka_unit_test(an_unknown_family_is_named_and_passed_over),
    };
    const struct CMUnitTest elsewhere[] = {
        cmocka_unit_test(the_avx512_tiles_without_avx512),
        cmocka_unit_test(a_processor_without_avx_gets_the_generic_kernel),
        cmocka_unit_test(neon_under_qemu),
        cmocka_unit_test(built_with_clang),
    };
    const int failed = cmocka_run_group_tests(native, NULL, NULL);
    /* qemu cannot hold a sanitizer's shadow memory, and another compiler makes a build of its own. */
    return failed + (SANITIZED ? 0 : cmocka_run_group_tests(elsewhere, NULL, NULL));
}
