/* The database's look-up, on shipped text of the test's own. A process reads the user's file once, so each
 * look-up runs in a child. */
#include "tests/support/support.h"

#include "bench/base/random.h"
#include "src/tuning/entry.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char tuning_shipped_cpu[] = "version=1\n"
                                  "device=\"Big Card 9\" kernel=tile ROWS=4 DEPTH=6\n"
                                  "architecture=sm_1 kernel=tile ROWS=4 DEPTH=5\n"
                                  "vendor=acme type=gpu kernel=tile ROWS=4 DEPTH=4\n"
                                  "type=gpu kernel=tile ROWS=4 DEPTH=3\n"
                                  "kernel=tile ROWS=4 DEPTH=2\n"
                                  "kernel=tile precision=z ROWS=2 DEPTH=7\n"
                                  "kernel=tile size=small ROWS=2 DEPTH=8\n"
                                  "kernel=tile precision=c ROWS=16 DEPTH=100\n";
const char tuning_shipped_opencl[] = "version=1\nkernel=other SIDE=1\n";

enum { ROWS, DEPTH };

static bool fits(const int *v, const struct tuning_device *device, enum precision precision)
{
    return v[ROWS] * v[DEPTH] * element_bytes(precision) <= device->local_bytes;
}

static const struct tuning_space tile = {
    .name = "tile",
    .precisions = ALL_PRECISIONS,
    .medium_from = 10,
    .large_from = 100,
    .parameters = {{"ROWS", "", TUNING_VALUES(2, 4, 8, 16)}, {"DEPTH", "", TUNING_VALUES(1, 100), true}},
    .rules = {{"the tile fits", fits}},
};

static const struct tuning_device card = {"Big Card 9", "sm_1", "acme", "gpu", .local_bytes = 4096};
static const struct tuning_device stranger = {"Stranger", "", "other", "cpu", .local_bytes = 4096};
static const struct tuning_query on_card = {&tile, &card, PRECISION_D, TUNING_LARGE, .skip = 0};

static int callocs_left = -1;
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size)
{
    return callocs_left >= 0 && callocs_left-- == 0 ? NULL : __real_calloc(count, size);
}

static void *print_choice(void *query)
{
    struct tuning_choice choice;
    if (tuning_look_up(query, &choice))
        printf("[%d %d]\n", choice.values[ROWS], choice.values[DEPTH]);
    else
        printf("[none]\n");
    return NULL;
}

static void look_up_twice(void *query)
{
    print_choice(query);
    print_choice(query);
}

static const char *in_child(void (*work)(void *), struct tuning_query query)
{
    return expect_success(
        run_isolated(work, &query, (struct limits){.seconds = 60, .output_bytes = 1 << 20}));
}

static const char *use_file(const char *text)
{
    const char *path = format("%s/mine.txt", fresh_folder());
    if (text)
        write_text(path, text);
    setenv("MMULT_TUNING_FILE", path, 1);
    return path;
}

static void assert_choice(struct tuning_query query, const char *values)
{
    assert_string_equal(in_child(look_up_twice, query), format("[%s]\n[%s]\n", values, values));
}

static void falls_back_from_device_to_default(void **state)
{
    (void)state;
    use_file(NULL);
    struct tuning_device device = card;
    struct tuning_query query = on_card;
    query.device = &device;
    assert_choice(query, "4 6");
    strcpy(device.name, "Big Card 90");
    assert_choice(query, "4 5");
    device.architecture[0] = '\0';
    assert_choice(query, "4 4");
    strcpy(device.vendor, "other");
    assert_choice(query, "4 3");
    strcpy(device.vendor, "acme");
    strcpy(device.type, "cpu");
    assert_choice(query, "4 2");
}

static void skipping_walks_down_the_same_order(void **state)
{
    (void)state;
    use_file(NULL);
    struct tuning_query query = on_card;
    for (; query.skip < 5; query.skip++)
        assert_choice(query, format("4 %d", 6 - query.skip));
    assert_choice(query, "none");
}

static void precision_and_size_narrow_the_choice(void **state)
{
    (void)state;
    use_file(NULL);
    assert_choice((struct tuning_query){&tile, &stranger, PRECISION_D, .size = TUNING_SMALL}, "2 8");
    assert_choice((struct tuning_query){&tile, &stranger, PRECISION_Z, .size = TUNING_SMALL}, "2 7");
    assert_choice((struct tuning_query){&tile, &card, PRECISION_Z, .size = TUNING_SMALL}, "4 6");
    /* The entry for c is too big for this device, which is not worth a message. */
    assert_choice((struct tuning_query){&tile, &stranger, PRECISION_C, .size = TUNING_LARGE}, "4 2");
    assert_int_equal(tuning_size_of(&tile, 9, 10, 10), TUNING_SMALL);
    assert_int_equal(tuning_size_of(&tile, 1, 1, 1000), TUNING_MEDIUM);
    assert_int_equal(tuning_size_of(&tile, 1 << 30, 1 << 30, 1 << 30), TUNING_LARGE);
}

static void the_users_entries_win_where_they_apply(void **state)
{
    (void)state;
    use_file("version=1\nkernel=tile size=large ROWS=8 DEPTH=1\nkernel=tile size=large ROWS=8 DEPTH=9\n"
             "device=Another kernel=tile ROWS=8 DEPTH=3\nkernel=other SIDE=2\n"
             "vendor=rival architecture=sm_1 kernel=tile ROWS=8 DEPTH=4\n");
    assert_choice(on_card, "8 9");
    assert_choice((struct tuning_query){&tile, &card, PRECISION_D, .size = TUNING_MEDIUM}, "4 6");
    assert_choice((struct tuning_query){&tile, &card, PRECISION_D, TUNING_LARGE, .shipped_only = true},
                  "4 6");
}

static void an_entry_may_ask_for_a_least_l2(void **state)
{
    (void)state;
    use_file("version=1\nl2=2048 kernel=tile ROWS=8 DEPTH=9\n");
    struct tuning_device device = stranger;
    const struct tuning_query query = {&tile, &device, PRECISION_D, .size = TUNING_LARGE};
    for (device.l2_kib = 0; device.l2_kib <= 3072; device.l2_kib += 1024)
        assert_choice(query, device.l2_kib < 2048 ? "4 2" : "8 9");
    use_file("version=1\nl2=2M kernel=tile ROWS=8 DEPTH=9\n");
    assert_contains(in_child(look_up_twice, query), "l2=2M is not a whole number");
}

static void the_file_is_found_under_the_configuration_folder(void **state)
{
    (void)state;
    const char *home = fresh_folder(), *real_home = format("%s", getenv("HOME") ? getenv("HOME") : "/");
    make_folder(format("%s/.config/mmult", home));
    make_folder(format("%s/mmult", home));
    write_text(format("%s/.config/mmult/tuning.txt", home), "version=1\nkernel=tile ROWS=8 DEPTH=11");
    write_text(format("%s/mmult/tuning.txt", home), "version=1\nkernel=tile ROWS=8 DEPTH=12");
    setenv("MMULT_TUNING_FILE", "", 1);
    unsetenv("XDG_CONFIG_HOME");
    setenv("HOME", home, 1);
    assert_choice(on_card, "8 11");
    setenv("XDG_CONFIG_HOME", home, 1);
    assert_choice(on_card, "8 12");
    setenv("HOME", real_home, 1);
}

static void verbose_names_the_entry(void **state)
{
    (void)state;
    const char *path = use_file("version=1\n\narchitecture=SM_1 kernel=tile ROWS=8 DEPTH=9\n");
    setenv("MMULT_VERBOSE", "1", 1);
    const char *output = in_child(look_up_twice, on_card);
    unsetenv("MMULT_VERBOSE");
    assert_contains(
        output,
        format(
            "kernel=tile precision=d size=large on \"Big Card 9\" uses %s:3 (architecture): ROWS=8 DEPTH=9",
            path));
}

static void a_hand_edited_file_reads_like_a_clean_one(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "version=1\r\ndevice=\"Big Card 9\" kernel=tile precision=d ROWS=8 DEPTH=9\r\n",
        "version=1\rdevice=\"Big Card 9\" kernel=tile precision=d ROWS=8 DEPTH=9",
        "\xEF\xBB\xBFversion=1\ndevice=\"Big Card 9\" kernel=tile precision=d ROWS=8 DEPTH=9\n\n\n",
        "VERSION = 1\nDEVICE=\"BIG  CARD 9 \" KERNEL=TILE PRECISION=D rows=8 depth=9\n",
        "# caf\xE9\n version=1 # yes\n\tdepth\t=\t9   rows= 8 kernel ='tile' size=any#device=other\n",
        "version=1\ndevice='Big Card\302\2409',\xC2\xA0kernel=tile; ROWS=\"8\", DEPTH=09,\n",
        "version=1\nkernel=tile ROWS=2 DEPTH=2\n\xEF\xBB\xBFversion=1\nkernel=tile ROWS=8 DEPTH=9\n",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        use_file(texts[i]);
        assert_choice(on_card, "8 9");
    }
}

static void a_faulty_entry_is_named_once_and_passed_over(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"kernel=tile ROWS=3 DEPTH=9", "ROWS=3 is not one of 2, 4, 8, 16"},
        {"kernel=tile ROWS=8 DEPTH=0", "DEPTH=0 is not between 1 and 100"},
        {"kernel=tile ROWS=8 DEPTH=-1", "DEPTH=-1 is not a whole number from 0 to 2147483647"},
        {"kernel=tile ROWS=8 DEPTH=1.5", "DEPTH=1.5 is not a whole number from 0 to 2147483647"},
        {"kernel=tile ROWS=8 DEPTH=4294967305",
         "DEPTH=4294967305 is not a whole number from 0 to 2147483647"},
        {"kernel=tile ROWS=8 DEPTH=1,000", "expected NAME=value at \"000\""},
        {"kernel=tile ROWS=16 DEPTH=100",
         "in precision d on this device it breaks the rule \"the tile fits\""},
        {"kernel=tile ROWS=8", "tile needs a value for DEPTH"},
        {"kernel=tile ROWS=8 DEPTH=", "DEPTH has no value"},
        {"kernel=tile ROWS=8 DEPTH=9 WIDTH=2", "tile has no parameter WIDTH"},
        {"kernel=tile ROWS=8 DEPTH=9 rows=4", "rows is given twice"},
        {"kernel=tile kernel=tile ROWS=8 DEPTH=9", "kernel is given twice"},
        {"kernel=tiel ROWS=8 DEPTH=9", "there is no kernel tiel"},
        {"ROWS=8 DEPTH=9", "kernel= is missing"},
        {"kernel=tile precision=q ROWS=8 DEPTH=9", "precision=q is not h, s, d, c, z or any"},
        {"kernel=tile size=huge ROWS=8 DEPTH=9", "size=huge is not small, medium, large or any"},
        {"device=\"Big kernel=tile ROWS=8 DEPTH=9", "the quotation mark after device= is not closed"},
        {"device=Big Card", "expected NAME=value at \"Card\""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path =
            use_file(format("version=1\r\nkernel=tile ROWS=2 DEPTH=33\r\n%s\r\n", cases[i][0]));
        assert_string_equal(
            in_child(look_up_twice, on_card),
            format("mmult: %s:3: %s; entry passed over\n[2 33]\n[2 33]\n", path, cases[i][1]));
    }
}

static void assert_file_passed_over(const char *cause)
{
    const char *output = in_child(look_up_twice, on_card);
    assert_contains(output, cause);
    assert_contains(output, "file passed over\n[4 6]\n[4 6]\n");
}

static void an_unreadable_file_is_refused_by_cause(void **state)
{
    (void)state;
    use_file("version=2\nkernel=tile ROWS=8 DEPTH=9\n");
    assert_file_passed_over("mine.txt:1: this is version 2");
    use_file("# mine\nkernel=tile ROWS=8 DEPTH=9\n");
    assert_file_passed_over("mine.txt:2: a line version=1 must come");
    expect_success(shell("printf 'version=1\\n' | iconv -t UTF-16 > %s", use_file(NULL)));
    assert_file_passed_over("UTF-16");
    use_file(format("version=1\n%*s", 1 << 20, ""));
    assert_file_passed_over("larger than 1 MiB");
    make_folder(use_file(NULL));
    assert_file_passed_over("Is a directory");
    mkfifo(use_file(NULL), 0600); /* Nobody writes to it, and that must not hang the host program. */
    assert_choice(on_card, "4 6");
}

static void damaged_lines_never_give_values_that_are_not_allowed(void **state)
{
    (void)state;
    static const char clean[] = "device=\"Big Card 9\" kernel=tile precision=d ROWS=16 DEPTH=32 # x";
    static const char damage[] = "=\"' #,019-\t\xC2\xA0\xEF";
    uint64_t seed = 6;
    int accepted = 0;
    for (int i = 0; i < 50000; i++) {
        const int length =
            random_int(&seed, 0, 3) ? (int)strlen(clean) : random_int(&seed, 1, sizeof clean - 1);
        char *line =
            memcpy(malloc((size_t)length), clean, (size_t)length); /* no NUL, so ASan sees overruns */
        for (int hits = random_int(&seed, 1, 3); hits > 0; hits--)
            line[random_int(&seed, 0, length - 1)] = damage[random_int(&seed, 0, sizeof damage - 2)];
        struct tuning_entry entry;
        struct tuning_fault fault;
        int values[TUNING_MAX_PARAMETERS] = {0};
        if (tuning_parse_line((struct tuning_span){line, length}, &entry, &fault) == TUNING_ENTRY_LINE &&
            tuning_entry_values(&entry, &tile, values, &fault)) {
            assert_true(values[ROWS] == 2 || values[ROWS] == 4 || values[ROWS] == 8 || values[ROWS] == 16);
            assert_in_range(values[DEPTH], 1, 100);
            accepted++;
        }
        free(line);
    }
    assert_in_range(accepted, 1000, 40000);
}

static void look_up_from_many_threads(void *query)
{
    pthread_t threads[32];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 64 << 10);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], &small_stack, print_choice, query);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void many_threads_on_small_stacks_agree(void **state)
{
    (void)state;
    const char *path = use_file("version=1\nkernel=tile ROWS=8 DEPTH=9\nnonsense\n");
    const char *expected =
        format("mmult: %s:3: expected NAME=value at \"nonsense\"; entry passed over\n", path);
    for (int i = 0; i < 32; i++)
        expected = format("%s[8 9]\n", expected);
    assert_string_equal(in_child(look_up_from_many_threads, on_card), expected);
}

static int callocs_granted;

static void look_up_short_of_memory(void *query)
{
    callocs_left = callocs_granted;
    look_up_twice(query);
}

static void without_memory_the_shipped_entry_serves_until_there_is_some(void **state)
{
    (void)state;
    use_file("version=1\nkernel=tile ROWS=8 DEPTH=9\n");
    for (callocs_granted = 0; callocs_granted < 3; callocs_granted++)
        assert_string_equal(in_child(look_up_short_of_memory, on_card), "[4 6]\n[8 9]\n");
}

int main(void)
{
    unsetenv("MMULT_VERBOSE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(falls_back_from_device_to_default),
        cmocka_unit_test(skipping_walks_down_the_same_order),
        cmocka_unit_test(precision_and_size_narrow_the_choice),
        cmocka_unit_test(an_entry_may_ask_for_a_least_l2),
        cmocka_unit_test(the_users_entries_win_where_they_apply),
        cmocka_unit_test(the_file_is_found_under_the_configuration_folder),
        cmocka_unit_test(verbose_names_the_entry),
        cmocka_unit_test(a_hand_edited_file_reads_like_a_clean_one),
        cmocka_unit_test(a_faulty_entry_is_named_once_and_passed_over),
        cmocka_unit_test(an_unreadable_file_is_refused_by_cause),
        cmocka_unit_test(damaged_lines_never_give_values_that_are_not_allowed),
        cmocka_unit_test(many_threads_on_small_stacks_agree),
        cmocka_unit_test(without_memory_the_shipped_entry_serves_until_there_is_some),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
