/* make fit-cost, on the recorded samples. Measuring new ones needs an NVIDIA GPU. */
#include "tests/support/support.h"

#include "bench/commands/tune/cost/fit.h"

#include <math.h>
#include <string.h>

static const char RECORDED[] = "output/recorded/h100/cost_samples.tsv";

/* This fails when a formula of cost.c changes without a new fit. */
TEST(the_shipped_constants_pick_well_on_the_recorded_samples)
{
    const struct samples samples = read_samples(RECORDED);
    const struct verdict verdict = judge_model(&samples, &fitted_model);
    assert_true(verdict.shapes >= 100);
    assert_true(verdict.mean_regret < 1.022 && verdict.high_regret < 1.11);
}

TEST(the_fit_finds_the_constants_that_made_the_times)
{
    struct samples samples = read_samples(RECORDED);
    samples.count = 1500;
    struct cost_model truth = fitted_model;
    truth.reduction_launch *= 0.2;
    truth.memory_byte *= 2;
    truth.prices[HALVES].multiply *= 3;
    for (struct sample *s = samples.items; s < samples.items + samples.count; s++)
        s->microseconds = 12 + gemm_cost(&truth, &s->tiling, &s->product, s->split, s->constraints);

    const struct cost_model found = fit_model(&samples, fitted_model);
    assert_true(fabs(found.memory_byte / truth.memory_byte - 1) < 0.05);
    assert_true(fabs(found.reduction_launch / truth.reduction_launch - 1) < 0.1);
    assert_true(judge_model(&samples, &found).mean_regret < 1.005);
}

TEST(samples_are_written_as_they_were_read)
{
    const struct samples samples = read_samples(RECORDED);
    const char *copy = format("%s/copy.tsv", fresh_folder());
    write_samples(&samples, copy);
    assert_true(equal(read_text(copy), read_text(RECORDED)));
}

TEST(the_command_writes_constants_that_compile)
{
    const char *folder = fresh_folder();
    expect_success(shell("head -n 600 %s > %s/few.tsv", RECORDED, folder));
    assert_contains(expect_success(shell(BUILT "/fit_cost FILES=%s/few.tsv OUTPUT_DIR=%s", folder, folder)),
                    "Fitted");
    expect_success(shell(
        "cc -I. -DCL_TARGET_OPENCL_VERSION=120 -Wall -Werror -fsyntax-only %s/cost_constants.c", folder));
}

TEST(the_command_names_what_it_cannot_use)
{
    static const char *const damages[][2] = {{"1d", "does not hold the samples"},
                                             {"5s/gemm_[a-z_]*/copy/", ":5 is not a sample"},
                                             {"6s/ [0-9]*$/ 7777/", ":6 is not a sample"},
                                             {"7s/.[0-9]* [0-9 ]*$//", ":7 is not a sample"},
                                             {"4,$d", "too few shapes"}};
    const char *folder = fresh_folder();
    for (size_t i = 0; i < COUNT(damages); i++)
        assert_contains(expect_failure(shell("sed '%s' %s > %s/bad.tsv; " BUILT
                                             "/fit_cost FILES=%s/bad.tsv OUTPUT_DIR=%s",
                                             damages[i][0], RECORDED, folder, folder, folder)),
                        damages[i][1]);
    assert_contains(expect_failure(shell(BUILT "/fit_cost DEVICE=cpu OUTPUT_DIR=%s", folder)),
                    "tensor cores");
    assert_contains(expect_failure(shell(BUILT "/fit_cost TRANS=NC OUTPUT_DIR=%s", folder)), "TRANS=nc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shipped_constants_pick_well_on_the_recorded_samples),
        cmocka_unit_test(the_fit_finds_the_constants_that_made_the_times),
        cmocka_unit_test(samples_are_written_as_they_were_read),
        cmocka_unit_test(the_command_writes_constants_that_compile),
        cmocka_unit_test(the_command_names_what_it_cannot_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
