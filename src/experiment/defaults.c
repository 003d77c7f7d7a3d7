#include "experiment/defaults.h"

#include "experiment/quick.h"
#include "experiment/resource_estimate.h"
#include "model/settings.h"
#include "util/text.h"

#include <inttypes.h>

#define SHARED_BUFFERS "pg.shared_buffers"
#define MAX_CONNECTIONS "pg.max_connections"
#define LONG_DURATION "60s"
#define LONG_WARMUP "long"
#define COUNTED_TRANSACTIONS "1000"
/* Stands in for an unknown number, to see whether a choice depends on it. */
#define MANY_CPUS 4096
#define BY_GUEST "; the guest chooses, since the box's size is not stated"

static bool is_silent(const struct experiment *experiment, const char *name)
{
    const struct axis *axis = experiment_axis(experiment, name);
    return !axis || !axis->where;
}

PRINTF_LIKE(4, 5)
static void choose(struct experiment *experiment, const char *name, const char *value,
                   const char *format, ...)
{
    AUTO_FREE char *reason = FORMAT_ARGUMENTS(format);
    AUTO_FREE char *canonical = NULL;
    AUTO_PTR(error) error = setting_parse_value(name, value, &canonical);
    if (error || !is_silent(experiment, name))
        return;
    struct axis *axis = experiment_axis(experiment, name);
    if (!axis) {
        axis = ARRAY_PUSH(experiment->axes, experiment->axis_count);
        *axis = (struct axis){.name = xstrdup(name), .base_dir = xstrdup(".")};
    }
    strings_free(&axis->values);
    strings_add(&axis->values, canonical);
    replace_string(&axis->reason, reason);
}

static struct demand demand_of(const struct plan *plan, int cpus)
{
    struct demand demand = {0};
    FOR_EACH (cell, plan->cells, plan->cell_count) {
        AUTO(fields) merged = {0};
        demand_add(&demand, resource_estimate_settings(cell, &merged), cell->writes, cpus);
    }
    return demand;
}

/* A default would override that line. */
static bool is_in_conf(const struct plan *plan, const char *name)
{
    FOR_EACH (cell, plan->cells, plan->cell_count)
        if (cell->conf && fields_get(cell->conf, name))
            return true;
    return false;
}

static void leave_to_guests(struct experiment *experiment, const struct plan *plan,
                            const struct demand *demand, int cpus)
{
    struct sizes most = sizing_choose(demand, &(struct capacity){.cpus = cpus ? cpus : MANY_CPUS});
    if (most.scale > 1)
        choose(experiment, "scale", SIZING_AUTO, "at least the clients, as memory allows" BY_GUEST);
    if (most.shared_buffers > SETTINGS_SHARED_BUFFERS_MB << 20 && !is_in_conf(plan, SHARED_BUFFERS))
        choose(experiment, SHARED_BUFFERS, SIZING_AUTO,
               "to hold the data, as memory allows" BY_GUEST);
}

static void choose_for_box(struct experiment *experiment, const struct plan *plan,
                           const struct demand *demand, const struct capacity *box)
{
    struct sizes sizes = sizing_choose(demand, box);
    AUTO_FREE char *scale = xformat("%" PRId64, sizes.scale);
    AUTO_FREE char *buffers = text_from_size(sizes.shared_buffers);
    if (demand->auto_scale && sizes.clients > 1)
        choose(experiment, "scale", scale,
               sizes.scale < sizes.clients ? "the most that fits the box, though up to %" PRId64
                                             " clients may write"
                                           : "up to %" PRId64 " clients may write",
               sizes.clients);
    if (is_in_conf(plan, SHARED_BUFFERS))
        return;
    if (!sizes.holds_data)
        choose(experiment, SHARED_BUFFERS, buffers,
               "the most that fits the box; less than the data");
    else if (sizes.shared_buffers > SETTINGS_SHARED_BUFFERS_MB << 20)
        choose(experiment, SHARED_BUFFERS, buffers, "holds the data of scale %" PRId64,
               MAX_OF(sizes.scale, demand->scale));
}

static bool needs_more_connections(const struct demand *demand, int cpus)
{
    struct sizes sizes = sizing_choose(demand, &(struct capacity){.cpus = cpus});
    return sizes.max_connections > settings_default_connections(cpus);
}

static void choose_connections(struct experiment *experiment, const struct demand *demand, int cpus)
{
    static const char reason[] = "room for the most clients of any configuration";
    AUTO_FREE char *count = xformat(
        "%" PRId64, sizing_choose(demand, &(struct capacity){.cpus = cpus}).max_connections);
    bool needed = needs_more_connections(demand, cpus);
    if (demand->unpooled.per_1000_cpus && (needed || needs_more_connections(demand, MANY_CPUS)))
        choose(experiment, MAX_CONNECTIONS, SIZING_AUTO, "%s" BY_GUEST, reason);
    else if (needed)
        choose(experiment, MAX_CONNECTIONS, count, "%s", reason);
}

void defaults_choose_sizes(struct experiment *experiment, const struct plan *plan,
                           const struct capacity *box)
{
    bool writes = false;
    bool own_tables = true;
    bool on_disk = false;
    FOR_EACH (cell, plan->cells, plan->cell_count) {
        writes |= cell->writes && !cell->typed.schema;
        own_tables &= cell->typed.schema != NULL;
        on_disk |= cell->typed.storage == STORAGE_DISK;
    }
    struct demand demand = demand_of(plan, box->cpus);
    if (!is_in_conf(plan, MAX_CONNECTIONS))
        choose_connections(experiment, &demand, box->cpus);
    /* What a unit of scale means to a user's own schema is unknown. */
    if (own_tables)
        return;
    bool asked_for_auto = demand.auto_scale;
    demand.auto_scale |= writes && is_silent(experiment, "scale");
    struct capacity limits = *box;
    limits.disk = on_disk ? box->disk : 0;
    if (asked_for_auto || !box->memory || demand.clients.per_1000_cpus)
        leave_to_guests(experiment, plan, &demand, box->cpus);
    else
        choose_for_box(experiment, plan, &demand, &limits);
}

void defaults_choose_times(struct experiment *experiment, const struct plan *plan)
{
    bool timed = false;
    AUTO(strings) warmups = {0};
    for (size_t i = 0; i < plan->cell_count && warmups.count < 2; i++) {
        AUTO(fields) settings = {0};
        AUTO(fields) derived = {0};
        fields_merge(&settings, &plan->cells[i].settings);
        fields_set(&settings, "warmup", LONG_WARMUP);
        if (is_silent(experiment, "duration"))
            fields_set(&settings, "duration", LONG_DURATION);
        settings_derive(&settings, 1, &derived);
        strings_add_once(&warmups, fields_get(&derived, "warmup"));
    }
    FOR_EACH (cell, plan->cells, plan->cell_count)
        timed |= cell->typed.transactions == SETTING_UNSET && !cell->typed.query;
    if (!timed)
        return;
    choose(experiment, "duration", LONG_DURATION, "the box is a real machine or has KVM");
    if (warmups.count > 1 || !text_equal(warmups.items[0], "0s"))
        choose(experiment, "warmup", warmups.count > 1 ? LONG_WARMUP : warmups.items[0],
               "half the duration, up to 30s%s",
               warmups.count > 1 ? "; none with a cold cache or transactions" : "");
}

void defaults_choose_counts(struct experiment *experiment)
{
    choose(experiment, "boots", "1", "counts repeat");
    if (!experiment_has_query(experiment))
        choose(experiment, "transactions", COUNTED_TRANSACTIONS,
               "all counted runs do the same work");
}

/* Chance decides which writers wait and when a page is pruned. Several runs show how much. */
void defaults_choose_counted_runs(struct experiment *experiment, const struct plan *plan, int cpus)
{
    struct demand writers = {0};
    FOR_EACH (cell, plan->cells, plan->cell_count)
        if (cell->writes && !cell->typed.query)
            demand_add(&writers, &cell->settings, true, cpus);
    if (writers.clients.fixed > 1)
        choose(experiment, "runs", "3", "the counts of clients that write at the same time vary");
}

void defaults_cap_confs(struct experiment *experiment, const struct plan *plan)
{
    AUTO(fields) caps = {0};
    FOR_EACH (cell, plan->cells, plan->cell_count)
        if (cell->conf)
            quick_list_caps(cell->conf, &caps);
    FOR_EACH_FIELD (cap, &caps)
        choose(experiment, cap->name, cap->value, "--quick caps that of pg_conf");
}

void defaults_restore(struct experiment *experiment, const struct fields *chosen)
{
    FOR_EACH_FIELD (field, chosen)
        choose(experiment, field->name, field->value, "as when the campaign began");
}

void defaults_list(const struct experiment *experiment, struct fields *chosen)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count)
        if (axis->reason)
            fields_set(chosen, axis->name, axis->values.items[0]);
}

void defaults_encode_demand(const struct plan *plan, struct fields *boot)
{
    bool wanted = false;
    FOR_EACH (cell, plan->cells, plan->cell_count)
        wanted |= fields_equal(&cell->settings, "scale", SIZING_AUTO) ||
                  fields_equal(&cell->settings, SHARED_BUFFERS, SIZING_AUTO) ||
                  fields_equal(&cell->settings, MAX_CONNECTIONS, SIZING_AUTO);
    if (!wanted)
        return;
    struct demand demand = demand_of(plan, 0);
    demand_encode(&demand, boot);
}
