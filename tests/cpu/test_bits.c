/* Which results are the same to the last bit. */
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#include "bench/base/random.h"
#include "src/cpu/cost.h"
#include "src/cpu/tunable.h"
#include "tests/cpu/cases.h"

static int log_uniform(uint64_t *seed, int largest)
{
    return (int)pow(largest + 1, (random_real(seed) + 1) / 2);
}

static double complex *random_line(uint64_t *seed, int k)
{
    double complex *line = allocate((size_t)k, sizeof *line);
    for (int p = 0; p < k; p++)
        line[p] = random_real(seed) + random_real(seed) * I;
    return line;
}

/* A writable operand all of whose lines along k are the same. */
static struct operand repeated(struct operand like, const double complex *line, bool by_rows)
{
    like.data = allocate((size_t)like.ld * (size_t)like.columns, sizeof *line);
    for (int j = 0; j < like.columns; j++)
        for (int i = 0; i < like.rows; i++)
            set(&like, i, j, line[by_rows ? j : i]);
    return like;
}

/* Every row of A is `row`, every column of B is `column`, and all of C is `old`. Returns what it becomes. */
static double complex product_onto(double complex old, struct test_case test, const double complex *row,
                                   const double complex *column)
{
    const struct scope scope = scope_open();
    struct call *call = &test.call;
    prepare(&test);
    const bool column_major = call->layout == CblasColMajor;
    call->a = repeated(test.a, row, column_major == (call->transa == CblasNoTrans)).data;
    call->b = repeated(test.b, column, column_major != (call->transb == CblasNoTrans)).data;
    for (int j = 0; j < test.c.columns; j++)
        for (int i = 0; i < test.c.rows; i++)
            set(&test.c, i, j, old);
    invoke(call);
    const double complex first = get(&test.c, 0, 0);
    for (int j = 0; j < test.c.columns; j++)
        for (int i = 0; i < test.c.rows; i++)
            if (get(&test.c, i, j) != first)
                fail_msg("%s %dx%dx%d, trans=%u,%u, %d threads: C(%d,%d) differs from C(0,0)",
                         precision_names[call->precision], call->m, call->n, call->k, call->transa,
                         call->transb, mmult_get_num_threads(), i, j);
    release(&test);
    scope_close(scope);
    return first;
}

static double complex uniform_product(struct test_case test, const double complex *row,
                                      const double complex *column)
{
    return product_onto(0.7 - 0.3 * I, test, row, column);
}

static struct test_case gemm_case(uint64_t *seed, int routine, int m, int n, int k)
{
    struct test_case test = random_case(seed, routine, m, n, k);
    test.call.transa = random_int(seed, CblasNoTrans, CblasTrans);
    test.call.transb = random_int(seed, CblasNoTrans, CblasTrans);
    test.padding %= 100;
    mmult_set_num_threads(random_int(seed, 0, 1) ? 1 : random_int(seed, 2, 7));
    cpu_force(&cpu_threads_space, test.call.precision, (const int[]){8});
    return test;
}

static void equal_rows_and_columns_give_equal_bits_wherever_they_lie(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int done = 0; done < (SANITIZED ? 150 : 700);) {
        const int m = log_uniform(&seed, 1500), n = log_uniform(&seed, 1500), k = log_uniform(&seed, 9000);
        if ((double)(m + 4) * (n + 4) * (k + 20) > 2e6)
            continue;
        const struct test_case test = gemm_case(&seed, done % 5 ? done % 2 : 2 + done % 2, m, n, k);
        uniform_product(test, random_line(&seed, k), random_line(&seed, k));
        done++;
    }
}

static void a_short_sum_has_the_same_bits_in_any_product(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int number = 0; number < 6 * SEQUENTIAL_K; number++) {
        const int k = 1 + number / 6;
        const double complex *row = random_line(&seed, k), *column = random_line(&seed, k);
        double complex first = 0;
        for (int shape = 0; shape < 12; shape++) {
            struct test_case test =
                gemm_case(&seed, number % 2, log_uniform(&seed, 200), log_uniform(&seed, 200), k);
            test.alpha = number % 3 ? -0.37 : 1;
            test.beta = number % 3 == 0 ? 1 : number % 3 == 1 ? 0 : 1.3;
            const double complex value = uniform_product(test, row, column);
            first = shape ? first : value;
            assert_true(value == first);
        }
    }
}

/* Zeros times negative numbers. Sums of them are 0 on some families and −0 on others, but never by shape. */
static void the_sign_of_a_zero_does_not_depend_on_the_shape(void **state)
{
    (void)state;
    uint64_t seed = 6;
    const double complex zeros[SEQUENTIAL_K] = {0};
    double complex negative[SEQUENTIAL_K];
    for (int p = 0; p < SEQUENTIAL_K; p++)
        negative[p] = -1 - p;
    for (int number = 0; number < 6 * SEQUENTIAL_K; number++) {
        bool first = false;
        for (int shape = 0; shape < 12; shape++) {
            struct test_case test = gemm_case(&seed, number % 2, log_uniform(&seed, 200),
                                              log_uniform(&seed, 200), 1 + number / 6);
            test.alpha = 1;
            test.beta = number % 3 == 0 ? 0 : number % 3 == 1 ? 1 : 2;
            const double value = creal(product_onto(-0.0, test, zeros, negative));
            first = shape ? first : signbit(value);
            assert_true(value == 0 && (signbit(value) != 0) == first);
            assert_false(test.beta == 0 && first);
        }
    }
}

static struct plan plan_of(int m, int n, int k, bool a_transposed, bool b_transposed)
{
    static struct product product;
    const ptrdiff_t real = sizeof(double);
    product = (struct product){PRECISION_D,
                               m,
                               n,
                               k,
                               .a = {NULL, a_transposed ? k * real : real, a_transposed ? real : m * real},
                               .b = {NULL, b_transposed ? n * real : real, b_transposed ? real : k * real},
                               .ldc = m * real};
    struct plan plan;
    plan_product(&plan, &product, SHARED);
    return plan;
}

/* Or the tests above would prove nothing about them. */
static void the_planner_uses_every_form_and_divides_a_long_k(void **state)
{
    (void)state;
    mmult_set_num_threads(16);
    const struct plan square = plan_of(1000, 1000, 1000, false, false),
                      deep = plan_of(32, 32, 1000000, false, false);
    assert_true(square.form == OUTER_PRODUCT && square.regions == 16 && square.k_splits == 1);
    assert_true(deep.regions == 1 && deep.k_splits == 16);
    if (square.kernel->lanes > 2) {
        assert_int_equal(plan_of(2, 1000, 100, false, true).form, SWAPPED);
        assert_int_equal(plan_of(2, 1000, 100, true, false).form, DOT_PRODUCT);
    }
}

/* The other parameters get their middle values. With a `stream` of 1, any A with long columns is streamed. */
static void force_planner(int stream, int column, int down)
{
    int values[TUNING_MAX_PARAMETERS];
    for (int i = 0; i < tuning_parameter_count(&cpu_planner_space); i++) {
        const struct tuning_parameter *parameter = &cpu_planner_space.parameters[i];
        values[i] = equal(parameter->name, "COLUMN")   ? column
                    : equal(parameter->name, "DOWN")   ? down
                    : equal(parameter->name, "STREAM") ? stream
                                                       : parameter->values[parameter->value_count / 2];
    }
    cpu_force(&cpu_planner_space, PRECISION_S, values);
    cpu_force(&cpu_planner_space, PRECISION_D, values);
}

/* One long side and one short, each way round alternately. These are larger than verify.c's. */
static void expect_right_and_even(uint64_t *seed, int number, int side, int few, int k)
{
    const bool tall = number % 4 < 2;
    const struct test_case test = gemm_case(seed, number % 2, tall ? side : few, tall ? few : side, k);
    const char *fault = run_case(test);
    if (fault)
        fail_msg("%s", fault);
    uniform_product(test, random_line(seed, k), random_line(seed, k));
}

/* Only some processors' entries send them this way, or the next. */
static void products_that_go_a_column_at_a_time_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 3;
    force_planner(1, 1, 0);
    mmult_set_num_threads(1);
    assert_int_equal(plan_of(1100, 1, 50, false, false).micro_kernel, SMALL_K_COLUMNS);
    for (int number = 0; number < (SANITIZED ? 32 : 96); number++) {
        const int side = random_int(&seed, 1024, 5000), gemv = number % 8 >= 4,
                  few = gemv ? 1 : random_int(&seed, 1, 4);
        const int k = gemv ? random_int(&seed, SEQUENTIAL_K + 1, 80) : random_int(&seed, 1, SMALL_K);
        expect_right_and_even(&seed, number, side, few, k);
    }
}

static void products_that_stream_a_in_place_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 4;
    force_planner(1, 0, 192);
    mmult_set_num_threads(16); /* Each one's rows are then too short to stream. */
    assert_true(plan_of(1100, 40, 2000, false, false).kc > STREAMS);
    mmult_set_num_threads(1);
    assert_in_range(plan_of(1100, 2, 50, false, false).kc, SMALL_K + 1, SEQUENTIAL_K);
    assert_int_equal(plan_of(1100, 40, 50, false, false).kc, STREAMS);
    for (int number = 0; number < (SANITIZED ? 24 : 64); number++) {
        const int side = random_int(&seed, 600, 1500), few = log_uniform(&seed, 48);
        expect_right_and_even(&seed, number, side, few, random_int(&seed, 10, 70));
    }
    for (int number = 0; number < (SANITIZED ? 4 : 16); number++) /* C goes in bands of rows. */
        expect_right_and_even(&seed, number, random_int(&seed, 4200, 6000), 48, random_int(&seed, 33, 40));
}

static void long_operands_of_every_short_depth_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 5;
    cpu_force(&cpu_planner_space, PRECISION_S, NULL);
    cpu_force(&cpu_planner_space, PRECISION_D, NULL);
    for (int number = 0; number < (SANITIZED ? 4 : 12) * SEQUENTIAL_K; number++) {
        const int side = random_int(&seed, 300, 3000), few = log_uniform(&seed, 13);
        expect_right_and_even(&seed, number, side, few, 1 + number / 4 % SEQUENTIAL_K);
    }
}

/* With room for such a piece in one block of A, that block is deeper than KC, and meets more than NC columns.
 */
static void tall_regions_in_halving_pieces_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 11;
    const int blocks[] = {384, 256, 240};
    cpu_force(&cpu_blocks_space, PRECISION_S, blocks);
    cpu_force(&cpu_blocks_space, PRECISION_D, blocks);
    mmult_set_num_threads(2);
    const struct plan plan = plan_of(750, 2000, 700, false, false);
    struct blocking by;
    plan_blocking(&by, &plan, 192, 2000);
    assert_true(plan.pieces == 4 && plan.kc == 384 && by.nc == 2000);
    for (int number = 0; number < (SANITIZED ? 2 : 4); number++) {
        const int k = random_int(&seed, 390, 500);
        struct test_case test =
            gemm_case(&seed, number % 2, random_int(&seed, 704, 760), random_int(&seed, 1200, 1400), k);
        test.call.layout = CblasColMajor;
        test.call.transb = CblasNoTrans;
        assert_null(run_case(test));
        uniform_product(test, random_line(&seed, k), random_line(&seed, k));
    }
    cpu_force(&cpu_blocks_space, PRECISION_S, NULL);
    cpu_force(&cpu_blocks_space, PRECISION_D, NULL);
    mmult_set_num_threads(1);
}

/* On AVX-512, these go to the wide tile. */
static void products_of_a_few_micro_panels_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 7;
    assert_ptr_equal(plan_of(500, 7, 300, false, false).kernel, settings()->family->kernels[WIDE][0]);
    for (int number = 0; number < (SANITIZED ? 26 : 104); number++)
        expect_right_and_even(&seed, number, random_int(&seed, 5, 400), 7 + number / 4,
                              random_int(&seed, 5, 500));
}

/* A transposed B sends the last rows along n, and they must come out as the others do, in every block of k.
 */
static void rows_past_the_last_vector_are_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 8;
    mmult_set_num_threads(1);
    const ptrdiff_t lanes = plan_of(100, 100, 100, false, true).kernel->lanes;
    if (lanes >= 8)
        assert_int_equal(plan_of(12 * (int)lanes + 1, 200, 100, false, true).edge, 1);
    for (int number = 0; number < (SANITIZED ? 16 : 60); number++) {
        const int k = random_int(&seed, 20, 900);
        struct test_case test =
            gemm_case(&seed, number % 2, 16 * random_int(&seed, 1, 4) + random_int(&seed, 1, 3),
                      random_int(&seed, 30, 200), k);
        test.call.layout = CblasColMajor;
        test.call.transb = CblasTrans;
        assert_null(run_case(test));
        uniform_product(test, random_line(&seed, k), random_line(&seed, k));
    }
}

/* With no gaps between its columns, a C of 2 to 7 rows has a kernel and an epilogue of its own. */
static void a_skinny_c_without_gaps_is_right_and_even(void **state)
{
    (void)state;
    uint64_t seed = 9;
    if (plan_of(3, 5000, 8, false, true).kernel->lanes == 8)
        assert_int_equal(plan_of(3, 5000, 8, false, true).micro_kernel, INTERLEAVING);
    for (int number = 0; number < (SANITIZED ? 112 : 560); number++) {
        const int k = log_uniform(&seed, 70);
        struct test_case test =
            gemm_case(&seed, number % 2, 1 + number / 2 % 8, 1 + log_uniform(&seed, 5000), k);
        test.call.layout = CblasColMajor;
        test.call.transb = CblasTrans;
        test.padding = 0;
        assert_null(run_case(test));
        uniform_product(test, random_line(&seed, k), random_line(&seed, k));
        test.infinite = true;
        test.alpha = 1;
        assert_null(run_case(test));
    }
}

/* On AVX-512, an A from L2 is realigned unless it starts on a cache line and so do all its columns. One that
 * starts at its guard page does, if its leading dimension allows; one that ends at it seldom does. */
static void a_gemv_from_l2_is_right_and_has_the_same_bits_at_any_alignment(void **state)
{
    (void)state;
    uint64_t seed = 10;
    force_planner(3072, 0, 0); /* Not every processor's own entry realigns. */
    for (int number = 0; number < (SANITIZED ? 48 : 400); number++) {
        const bool dots = number % 4 < 2;
        const int run = random_int(&seed, 30, 400), runs = 9000 / run + random_int(&seed, 1, 30);
        struct test_case test =
            gemm_case(&seed, number % 2, dots ? runs : run, random_int(&seed, 1, 2), dots ? run : runs);
        test.call.layout = CblasColMajor;
        test.call.transa = dots ? CblasTrans : CblasNoTrans;
        test.padding = number % 3 ? -run & 15 : test.padding;
        struct test_case placed[2] = {test, test};
        for (int i = 0; i < 2; i++) {
            placed[i].guard_first = i;
            prepare(&placed[i]);
            invoke(&placed[i].call);
            assert_null(judge(&placed[i]));
        }
        assert_true(same_bits(&placed[0].c, &placed[1].c));
        release(&placed[0]);
        release(&placed[1]);
        uniform_product(test, random_line(&seed, test.call.k), random_line(&seed, test.call.k));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_planner_uses_every_form_and_divides_a_long_k),
        cmocka_unit_test(equal_rows_and_columns_give_equal_bits_wherever_they_lie),
        cmocka_unit_test(a_short_sum_has_the_same_bits_in_any_product),
        cmocka_unit_test(the_sign_of_a_zero_does_not_depend_on_the_shape),
        cmocka_unit_test(products_that_go_a_column_at_a_time_are_right_and_even),
        cmocka_unit_test(products_that_stream_a_in_place_are_right_and_even),
        cmocka_unit_test(long_operands_of_every_short_depth_are_right_and_even),
        cmocka_unit_test(tall_regions_in_halving_pieces_are_right_and_even),
        cmocka_unit_test(products_of_a_few_micro_panels_are_right_and_even),
        cmocka_unit_test(rows_past_the_last_vector_are_right_and_even),
        cmocka_unit_test(a_skinny_c_without_gaps_is_right_and_even),
        cmocka_unit_test(a_gemv_from_l2_is_right_and_has_the_same_bits_at_any_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
