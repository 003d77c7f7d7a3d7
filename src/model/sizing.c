#include "model/sizing.h"

#include "model/settings.h"
#include "util/cpulist.h"
#include "util/text.h"

#include <inttypes.h>

#define MB (INT64_C(1) << 20)
#define BUFFERS_STEP (SETTINGS_SHARED_BUFFERS_MB * MB)
/* A kernel, the unpacked image and an empty cluster. */
#define BASE_MEMORY (256 * MB)
#define BYTES_PER_CLIENT (4 * MB)
/* For the sampler, and for those that have not quite ended when the next run starts. */
#define SPARE_CONNECTIONS 10

/* clang-format off */
#define FIELD(member) {"demand." #member, offsetof(struct demand, member)}
/* clang-format on */

static const struct demand_field {
    const char *name;
    size_t offset;
} demand_fields[] = {
    FIELD(clients.fixed),  FIELD(clients.per_1000_cpus),
    FIELD(unpooled.fixed), FIELD(unpooled.per_1000_cpus),
    FIELD(auto_scale),     FIELD(scale),
    FIELD(shared_buffers), FIELD(wal),
    FIELD(on_tmpfs),       FIELD(unfilled),
};

int64_t sizing_table_bytes(int64_t scale, int64_t fillfactor)
{
    return scale * SIZING_BYTES_PER_SCALE * 100 / (fillfactor > 0 ? fillfactor : 100);
}

static int64_t table_bytes(const struct demand *demand, int64_t scale)
{
    return sizing_table_bytes(scale, 100 - demand->unfilled);
}

static int64_t count_clients(const struct fields *settings, int cpus)
{
    AUTO(fields) derived = {0};
    settings_derive(settings, cpus, &derived);
    return fields_get_int(&derived, "clients", fields_get_int(settings, "clients", 1));
}

static void raise_to(int64_t *most, int64_t value)
{
    *most = MAX_OF(*most, value);
}

static void add_clients(struct client_count *count, const struct fields *settings, int cpus)
{
    struct cpulist list;
    int online = cpulist_parse_request(&list, fields_get_or(settings, "cpus", "all"));
    online = online ? online : cpus;
    if (online || fields_get_int(settings, "clients", 0))
        raise_to(&count->fixed, count_clients(settings, online));
    else
        raise_to(&count->per_1000_cpus, count_clients(settings, 1000));
}

static int64_t clients_on(struct client_count count, int cpus)
{
    return MAX_OF(count.fixed, (count.per_1000_cpus * cpus + 999) / 1000);
}

void demand_add(struct demand *demand, const struct fields *settings, bool writes, int cpus)
{
    add_clients(&demand->clients, settings, cpus);
    if (!fields_equal(settings, "pooler", "pgbouncer"))
        add_clients(&demand->unpooled, settings, cpus);
    demand->auto_scale |= writes && fields_equal(settings, "scale", SIZING_AUTO);
    raise_to(&demand->scale, fields_get_int(settings, "scale", 1));
    raise_to(&demand->unfilled, 100 - fields_get_int(settings, "fillfactor", 100));
    raise_to(&demand->shared_buffers,
             settings_get_pg_bytes(settings, "pg.shared_buffers", 8192, 0));
    /* The WAL exceeds max_wal_size while a checkpoint runs. */
    if (writes)
        raise_to(&demand->wal,
                 settings_get_pg_bytes(settings, "pg.max_wal_size", MB, 1024 * MB) / 2 * 3);
    demand->on_tmpfs |= !fields_equal(settings, "storage", "disk");
}

void demand_encode(const struct demand *demand, struct fields *boot)
{
    FOR_EACH (field, demand_fields, COUNT_OF(demand_fields))
        fields_setf(boot, field->name, "%" PRId64,
                    *(const int64_t *)((const char *)demand + field->offset));
}

/* A quarter more than the tables, which grow while they are written. */
static int64_t buffers_to_hold(const struct demand *demand, int64_t scale)
{
    return (table_bytes(demand, scale) / 4 * 5 + BUFFERS_STEP - 1) / BUFFERS_STEP * BUFFERS_STEP;
}

/* A fifth of the memory stays free, for the kernel's own tables and for what is not foreseen. */
static bool fits_memory(const struct demand *demand, int64_t memory, int64_t clients, int64_t scale,
                        int64_t buffers)
{
    int64_t tables = table_bytes(demand, scale);
    /* A small machine cannot write that much WAL in a run, or fails at any scale. */
    int64_t wal = MIN_OF(demand->wal, memory / 2);
    int64_t files = demand->on_tmpfs ? tables / 2 * 3 + wal : 0;
    int64_t needed = BASE_MEMORY + clients * BYTES_PER_CLIENT + files + buffers / 5 * 6;
    return !memory || needed <= memory / 5 * 4;
}

static bool fits_scale(const struct demand *demand, const struct capacity *box, int64_t clients,
                       int64_t scale)
{
    int64_t tables = table_bytes(demand, scale);
    int64_t buffers =
        demand->shared_buffers ? demand->shared_buffers : buffers_to_hold(demand, scale);
    /* On a disk, the page cache has to hold what the buffers do not. */
    int64_t cached = demand->on_tmpfs ? buffers : MAX_OF(buffers, tables);
    return fits_memory(demand, box->memory, clients, scale, cached) &&
           (!box->disk || tables / 2 * 3 + (box->wal_disk ? 0 : demand->wal) <= box->disk);
}

struct sizes sizing_choose(const struct demand *demand, const struct capacity *box)
{
    int64_t clients = clients_on(demand->clients, box->cpus);
    int64_t scale = demand->auto_scale ? MIN_OF(MAX_OF(clients, 1), setting_find("scale")->max) : 1;
    while (scale > 1 && !fits_scale(demand, box, clients, scale))
        scale--;
    int64_t largest = MAX_OF(scale, demand->scale);
    int64_t buffers = buffers_to_hold(demand, largest);
    while (buffers > BUFFERS_STEP && !fits_memory(demand, box->memory, clients, largest, buffers))
        buffers -= BUFFERS_STEP;
    int64_t connections = MAX_OF(clients_on(demand->unpooled, box->cpus) + SPARE_CONNECTIONS,
                                 settings_default_connections(box->cpus));
    return (struct sizes){clients, scale, buffers, connections,
                          buffers == buffers_to_hold(demand, largest)};
}

/*
 * Kernels keep different amounts of memory for themselves, yet must all get the same sizes. So this
 * rounds down to a power of two, with the steps where no common machine's MemTotal lies.
 */
static int64_t nominal_memory(int64_t memory)
{
    int64_t nominal = MB;
    while (nominal * 2 <= memory / 5 * 6)
        nominal *= 2;
    return nominal;
}

void sizing_derive(const struct fields *boot, const struct fields *settings, int cpus,
                   int64_t memory, struct fields *derived)
{
    struct demand demand = {0};
    FOR_EACH (field, demand_fields, COUNT_OF(demand_fields))
        *(int64_t *)((char *)&demand + field->offset) = fields_get_int(boot, field->name, 0);
    if (!demand.scale) /* The settings come from the kernel's command line. */
        demand_add(&demand, settings, !fields_equal(settings, "workload", "select-only"), cpus);
    struct sizes sizes =
        sizing_choose(&demand, &(struct capacity){cpus, nominal_memory(memory), 0, 0});
    AUTO_FREE char *buffers = text_from_size(sizes.shared_buffers);
    if (fields_equal(settings, "scale", SIZING_AUTO))
        fields_setf(derived, "scale", "%" PRId64, sizes.scale);
    if (fields_equal(settings, "pg.shared_buffers", SIZING_AUTO))
        fields_set(derived, "pg.shared_buffers", buffers);
    if (fields_equal(settings, "pg.max_connections", SIZING_AUTO))
        fields_setf(derived, "pg.max_connections", "%" PRId64, sizes.max_connections);
}
