#include "campaign/progress.h"

#include "format/rowfile.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

/* The file is rewritten soon after a change, and otherwise rarely, to leave the host quiet. */
#define WRITE_AFTER_CHANGE_MS 500
#define WRITE_EVERY_MS 60000
#define DRAW_EVERY_MS 250

static const char *const lead_in_names[LEAD_IN_COUNT] = {
    [LEAD_IN_BOOT] = "pace.boot", [LEAD_IN_LOAD] = "pace.load", [LEAD_IN_NONE] = "pace.run"};

static struct work work_of(const struct progress *progress, const struct planned_boot *boot,
                           size_t run)
{
    const struct box *box = &progress->resolved->box;
    struct cost cost = resource_estimate_cost(boot, run, box_cpus(box), progress->emulated);
    enum lead_in later = boot->runs[run].loads ? LEAD_IN_LOAD : LEAD_IN_NONE;
    return (struct work){run ? later : LEAD_IN_BOOT, cost};
}

void progress_expect(struct progress *progress, const struct planned_boot *boot, size_t run)
{
    time_left_add(&progress->time, work_of(progress, boot, run));
    progress->runs_left++;
    progress->boots_left += boot != progress->last_expected;
    progress->last_expected = boot;
}

char *progress_describe_cell(const struct experiment *experiment, const struct cell *cell)
{
    AUTO(strings) parts = {0};
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        const char *value = fields_get_or(&cell->settings, axis->name, "");
        if (*value && (axis->values.count > 1 || text_equal(axis->name, "kernel")))
            strings_addf(&parts, "%s=%s", axis->name, value);
    }
    return strings_join(&parts, " ");
}

static char *describe_lane(const struct progress *progress, const struct progress_lane *lane)
{
    return lane->cell ? progress_describe_cell(&progress->resolved->experiment, lane->cell)
                      : xstrdup(lane->boot->runs[0].cell->typed.kernel);
}

static size_t count_busy(const struct progress *progress)
{
    size_t busy = 0;
    FOR_EACH (lane, progress->lanes, progress->lane_count)
        busy += lane->boot != NULL;
    return busy;
}

/* 0 while it is unknown. */
static double seconds_left(struct progress *progress)
{
    int64_t now_us = clock_now_us();
    double seconds = time_left_total(&progress->time);
    FOR_EACH (lane, progress->lanes, progress->lane_count)
        if (lane->boot && lane->run < lane->boot->run_count)
            seconds -=
                fmin((double)(now_us - lane->since_us) / 1e6,
                     time_left_of(&progress->time, work_of(progress, lane->boot, lane->run)));
    size_t used = MIN_OF(count_busy(progress) + progress->boots_left, (size_t)progress->lane_count);
    return time_left_show(&progress->time, seconds / (double)MAX_OF(used, 1), (double)now_us / 1e6);
}

static void write_file(struct progress *progress)
{
    AUTO(fields) head = {0};
    AUTO(rows) boots = {0};
    fields_setf(&head, "runs", "%zu", progress->resolved->plan.run_count);
    fields_setf(&head, "runs_left", "%zu", progress->runs_left);
    fields_setf(&head, "lanes", "%d", progress->lane_count);
    fields_setf(&head, "seconds_left", "%.0f", seconds_left(progress));
    fields_setf(&head, "written", "%" PRId64, (int64_t)time(NULL));
    for (enum lead_in i = 0; i < LEAD_IN_COUNT; i++)
        fields_setf(&head, lead_in_names[i], "%.3f/%.3f", progress->time.overhead[i].actual,
                    progress->time.overhead[i].estimated);
    FOR_EACH (lane, progress->lanes, progress->lane_count) {
        if (!lane->boot)
            continue;
        AUTO_FREE char *described = describe_lane(progress, lane);
        struct fields *row = rows_add(&boots);
        fields_setf(row, "boot", "%zu", lane->number);
        fields_set(row, "step", lane->step);
        fields_set(row, "settings", described);
    }
    AUTO_FREE char *path = path_resolve(progress->folder, PROGRESS_FILE);
    error_ignore(rowfile_write(path, PROGRESS_FILE, &head, &boots), "no result depends on it");
    progress->next_write = deadline_in_ms(WRITE_EVERY_MS);
}

static void restore_pace(struct progress *progress)
{
    AUTO_FREE char *path = path_resolve(progress->folder, PROGRESS_FILE);
    AUTO(fields) head = {0};
    AUTO(rows) boots = {0};
    error_ignore(rowfile_read(path, PROGRESS_FILE, &head, &boots), "the pace is learned again");
    for (enum lead_in i = 0; i < LEAD_IN_COUNT; i++) {
        AUTO(strings) pace = strings_of_split(fields_get_or(&head, lead_in_names[i], ""), "/");
        double actual = 0;
        double estimated = 0;
        if (pace.count != 2 || !text_to_double(pace.items[0], &actual) ||
            !text_to_double(pace.items[1], &estimated) || !(actual >= 0 && actual < 1e9))
            continue;
        progress->time.overhead[i].actual = actual;
        progress->time.overhead[i].estimated = estimated >= 0.001 ? estimated : 0;
    }
}

void progress_start(struct progress *progress, const char *folder, struct progress_lane *lanes,
                    int lane_count)
{
    progress->folder = folder;
    progress->lanes = lanes;
    progress->lane_count = lane_count;
    progress->last_expected = NULL;
    progress->time.shown = 0;
    restore_pace(progress);
    write_file(progress);
}

void progress_stop(struct progress *progress)
{
    for (int i = 0; i < progress->lane_count; i++) {
        struct progress_lane *lane = &progress->lanes[i];
        progress->boots_left += lane->boot && lane->run < lane->boot->run_count;
        lane->boot = NULL;
    }
    progress->time.shown = 0;
    write_file(progress);
    progress->latest = progress->lanes = NULL;
    progress->lane_count = 0;
}

static void show(struct progress *progress, const struct progress_lane *lane)
{
    const struct plan *plan = &progress->resolved->plan;
    AUTO(buf) line = {0};
    buf_printf(&line, "boot %zu/%zu", lane->number, plan->boot_count);
    if (count_busy(progress) > 1)
        buf_printf(&line, " and %zu more", count_busy(progress) - 1);
    buf_printf(&line, ", run %zu/%zu",
               MIN_OF(plan->run_count - progress->runs_left + 1, plan->run_count), plan->run_count);
    double seconds = seconds_left(progress);
    AUTO_FREE char *left = text_from_span((int64_t)seconds);
    if (seconds > 0)
        buf_printf(&line, ", about %s left", left);
    AUTO_FREE char *described = describe_lane(progress, lane);
    buf_printf(&line, ": %s %s", lane->step, described);
    notice_progress(buf_text(&line));
    progress->next_draw = deadline_in_ms(DRAW_EVERY_MS);
}

static void note_change(struct progress *progress)
{
    struct deadline soon = deadline_in_ms(WRITE_AFTER_CHANGE_MS);
    if (soon.at_us < progress->next_write.at_us)
        progress->next_write = soon;
}

void progress_boot(struct progress *progress, int lane, const struct planned_boot *boot)
{
    struct progress_lane *own = &progress->lanes[lane];
    /* The end of one boot counts as part of the next one's lead-in. */
    int64_t since_us = own->boot ? own->since_us : clock_now_us();
    progress->boots_left -= boot && progress->boots_left;
    *own =
        (struct progress_lane){.boot = boot,
                               .number = progress->resolved->plan.boot_count - progress->boots_left,
                               .since_us = since_us};
    note_change(progress);
}

void progress_attempt(struct progress *progress, int lane, size_t run, bool is_retry)
{
    progress->lanes[lane].run = run;
    progress->lanes[lane].untimed = is_retry || run > 0;
    progress_step(progress, lane, NULL, "boot");
}

void progress_step(struct progress *progress, int lane, const struct cell *cell, const char *step)
{
    struct progress_lane *own = &progress->lanes[lane];
    own->cell = cell;
    snprintf(own->step, sizeof(own->step), "%s", step);
    progress->latest = own;
    note_change(progress);
    if (notice_is_live() || text_has_word("boot run", step))
        show(progress, own);
}

void progress_done(struct progress *progress, int lane, size_t run, bool has_figures)
{
    struct progress_lane *own = &progress->lanes[lane];
    struct work work = work_of(progress, own->boot, run);
    int64_t now_us = clock_now_us();
    if (has_figures && !own->untimed)
        time_left_learn(&progress->time, work, (double)(now_us - own->since_us) / 1e6);
    time_left_remove(&progress->time, work);
    progress->runs_left -= progress->runs_left > 0;
    own->run = run + 1;
    own->untimed = false;
    own->since_us = now_us;
    note_change(progress);
}

void progress_tick(struct progress *progress)
{
    if (deadline_passed(progress->next_write))
        write_file(progress);
    if (deadline_passed(progress->next_draw) && progress->latest && progress->latest->boot &&
        notice_is_live())
        show(progress, progress->latest);
}
