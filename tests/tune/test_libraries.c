/* The real libraries: their shipped entries, and tuning them. */
#include "tests/support/support.h"

#include "bench/commands/tune/journal.h"
#include "src/cpu/tunable.h"
#include "src/opencl/spaces.h"
#include "src/tuning/sources.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const struct tuning_space *space_at(size_t index)
{
    static const struct tuning_space *const cpu[3] = {&cpu_blocks_space, &cpu_planner_space,
                                                      &cpu_threads_space};
    return index < 3 ? cpu[index] : opencl_spaces[index - 3];
}

static const struct tuning_space *space_named(struct tuning_span name)
{
    size_t i = 0;
    while (space_at(i) && !tuning_span_is(name, space_at(i)->name))
        i++;
    assert_non_null(space_at(i));
    return space_at(i);
}

static bool is_outcome(const struct event *event, const struct tuning_entry *entry, const char *setting)
{
    return ends_entry(event) && tuning_span_is(entry->kernel, event->kernel) &&
           equal(event->setting, setting) && entry->precision != TUNING_ANY &&
           equal(event->precision, precision_names[entry->precision]) &&
           equal(event->size, entry->size == TUNING_ANY ? "any" : tuning_size_names[entry->size]);
}

static bool was_measured(const struct tuning_entry *entry, const char *setting)
{
    glob_t logs = {0};
    bool found = false;
    glob("output/recorded/*/tune_*.tsv", 0, NULL, &logs);
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        const struct journal journal = journal_read(logs.gl_pathv[i]);
        for (size_t e = 0; e < journal.count && tuning_span_is(entry->device, journal.device); e++)
            found = found || is_outcome(&journal.events[e], entry, setting);
    }
    globfree(&logs);
    return found;
}

static void shipped_entries_are_well_formed_and_each_devices_were_measured(void **state)
{
    (void)state;
    for (const struct tuning_source *source = tuning_shipped;
         source < tuning_shipped + TUNING_SHIPPED_SOURCES; source++)
        for (struct tuning_lines lines = {.rest = source->text}; tuning_next_line(&lines);) {
            struct tuning_entry entry;
            struct tuning_fault fault;
            int values[TUNING_MAX_PARAMETERS];
            const enum tuning_line_kind kind = tuning_parse_line(lines.line, &entry, &fault);
            if (kind == TUNING_BLANK_LINE || kind == TUNING_VERSION_LINE)
                continue;
            if (kind == TUNING_MALFORMED_LINE ||
                !tuning_entry_values(&entry, space_named(entry.kernel), values, &fault))
                fail_msg("%s:%d: %s", source->name, lines.number, fault.text);
            char setting[400];
            tuning_format_values(setting, sizeof setting, space_named(entry.kernel), values);
            if (entry.device.length && !was_measured(&entry, setting))
                fail_msg("%s:%d: no log in output/recorded/ has this result", source->name, lines.number);
        }
}

static void every_kernel_has_a_default_for_a_small_unknown_device(void **state)
{
    (void)state;
    const struct device_facts facts = {
        .name = "unknown", .type = "accelerator", .work_group_size = 64, .local_bytes = 16 << 10};
    struct tuning_device device;
    tuning_device_of(&facts, &device);
    for (size_t i = 0; space_at(i); i++)
        for (enum precision precision = 0; precision < PRECISION_COUNT; precision++)
            for (enum tuning_size size = 0; size < TUNING_SIZES; size++) {
                const struct tuning_query query = {space_at(i), &device, precision, size,
                                                   .shipped_only = true};
                struct tuning_choice choice;
                /* Its least block takes 17 KiB of complex doubles, and the direct kernel then serves. */
                const bool too_large = equal(space_at(i)->name, "gemm_vector") && precision == PRECISION_Z;
                if (!(space_at(i)->precisions >> precision & 1) || too_large ||
                    starts_with(space_at(i)->name, "gemm_tensor"))
                    continue;
                if (!tuning_look_up(&query, &choice))
                    fail_msg("%s has none in %s", space_at(i)->name, precision_names[precision]);
                assert_int_equal(choice.match, TUNING_DEFAULT);
            }
}

static const char *use_fresh_file(const char *folder)
{
    const char *path = format("%s/tuning.txt", folder);
    setenv("MMULT_TUNING_FILE", path, 1);
    return path;
}

/* The race loads the shared library, and checks its products. */
static const char *run_library(const char *on, const char *library, const char *options)
{
    return expect_success(shell("MMULT_VERBOSE=1 " BUILT "/race_%s LIBRARY=" BUILT
                                "/%s WITHOUT=lib NREPEATS=1 "
                                "OUTPUT_DIR=%s %s",
                                on, library, fresh_folder(), options));
}

static void a_planner_entry_with_only_the_released_parameters_serves(void **state)
{
    (void)state;
    const char *path = use_fresh_file(fresh_folder());
    const char *stored =
        "PACK=9 TURN=15 FOLD=70 THIN=100 STREAM=256 DOWN=192 COLUMN=256 SPAN=96 FAR=128 AHEAD=1";
    write_text(path, format("version=1\nkernel=cpu_planner %s\n", stored));
    assert_true(matches(run_library("cpu", "libmmult.so", "ROUTINE=sgemm SHAPES=150"),
                        format("%s:2 [(][a-z ]+[)]: %s SPLIT=13 ALIGN=2048 REREAD=6 ROW=3", path, stored)));
}

static void assert_all_passed(const char *log, size_t entries)
{
    const struct journal journal = journal_read(log);
    size_t timed = 0, finished = 0;
    for (const struct event *event = journal.events; event < journal.events + journal.count; event++) {
        if (event->kind == FAILED || event->kind == SKIPPED)
            fail_msg("%s %s: %s", event->kernel, event->setting, event->note);
        timed += event->kind == TIMED;
        finished += ends_entry(event);
    }
    assert_true(timed >= entries);
    assert_int_equal(finished, entries);
}

static void tuning_libmmult_applies_at_its_next_run(void **state)
{
    (void)state;
    const char *folder = fresh_folder(), *path = use_fresh_file(folder);
    expect_success(shell("MMULT_NUM_THREADS=2 " BUILT
                         "/tune_cpu tune PRECISION=s SIZE=small TRIALS=4 BUDGET=1000 OUTPUT_DIR=%s",
                         folder));
    assert_all_passed(format("%s/tune_cpu.tsv", folder), 3);
    const char *output = run_library("cpu", "libmmult.so", "ROUTINE=sgemm SHAPES=150 THREADS=2");
    assert_true(matches(output, format("%s:[34] [(]exact device[)]: MC=", path)));
    assert_true(matches(output, format("%s:[34] [(]exact device[)]: PACK=", path)));
    assert_contains(output, format("%s:5 (exact device): WORK=", path));
}

static void the_planners_billion_candidates_are_counted_and_not_listed(void **state)
{
    (void)state;
    const char *folder = fresh_folder();
    const char *output =
        expect_success(shell(BUILT "/tune_cpu candidates PRECISION=d OUTPUT_DIR=%s", folder));
    assert_true(matches(output, "[0-9]{10}  candidates\n +too many to list"));
    const char *listed = read_file(format("%s/candidates_cpu.txt", folder), NULL);
    assert_contains(listed, "kernel=cpu_blocks precision=d MC=");
    assert_null(strstr(listed, "cpu_planner"));
}

static void tuning_libmmult_cl_applies_at_its_next_run(void **state)
{
    (void)state;
    slow();
    const char *folder = fresh_folder(), *path = use_fresh_file(folder);
    expect_success(
        shell(BUILT "/tune_opencl tune DEVICE=cpu KERNEL='gemm_direct pad_transpose' PRECISION=s TRIALS=1 "
                    "BUDGET=1000 TIMEOUT=300 OUTPUT_DIR=%s",
              folder));
    assert_all_passed(format("%s/tune_opencl.tsv", folder), 2);
    assert_contains(run_library("opencl", "libmmult_cl.so", "DEVICE=cpu ROUTINE=sgemm SHAPES=5"),
                    format("%s:3 (exact device): MC=", path));
    assert_contains(
        expect_failure(shell(BUILT "/tune_opencl tune DEVICE=cpu KERNEL=gemm_tensor OUTPUT_DIR=%s", folder)),
        "tensor cores");
}

static void odd_or_invalid_entries_never_give_a_wrong_product(void **state)
{
    (void)state;
    const char *path = use_fresh_file(fresh_folder());
    write_text(path, "version=1\nkernel=cpu_blocks MC=25 KC=65 NC=241\nkernel=cpu_blocks MC=0 KC=0 NC=0\n");
    const char *output = run_library("cpu", "libmmult.so", "ROUTINE='dgemm cherk' TRANS='NN TT' SHAPES=301");
    assert_contains(output, format("%s:3: MC=0 is not between", path));
    assert_contains(output, format("%s:2 (global default): MC=25 KC=65 NC=241", path));
}

int main(void)
{
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1); /* Each kernel is then compiled once, not twice. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_entries_are_well_formed_and_each_devices_were_measured),
        cmocka_unit_test(every_kernel_has_a_default_for_a_small_unknown_device),
        cmocka_unit_test(tuning_libmmult_applies_at_its_next_run),
        cmocka_unit_test(a_planner_entry_with_only_the_released_parameters_serves),
        cmocka_unit_test(the_planners_billion_candidates_are_counted_and_not_listed),
        cmocka_unit_test(tuning_libmmult_cl_applies_at_its_next_run),
        cmocka_unit_test(odd_or_invalid_entries_never_give_a_wrong_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
