#include "box/power.h"

#include "util/deadline.h"
#include "util/interrupt.h"

#define POLL_MS 500
/* A BMC that is busy with one command may silently drop the next, so commands are repeated. */
#define REPEAT_MS 15000

static const struct power_kind *kind_of(const struct box *box)
{
    static const struct power_kind *const kinds[] = {&ipmi_power, &redfish_power, &command_power};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fields_equal(&box->values, "power.kind", kinds[i]->name))
            return kinds[i];
    return NULL;
}

void power_check(const struct box *box, struct strings *problems)
{
    if (power_control(box) != CONTROL_OUTLET)
        box_forbid(box, "power.on power.off power.cycle power.status", "kind = command", problems);
    if (kind_of(box))
        kind_of(box)->check(box, problems);
    else if (fields_equal(&box->values, "power.end", "off"))
        strings_add(problems, "[power] end = off needs a power switch");
}

enum power_control power_control(const struct box *box)
{
    return kind_of(box) ? kind_of(box)->control : CONTROL_NONE;
}

struct error *power_get(const struct box *box, enum power_state *state)
{
    *state = POWER_UNKNOWN;
    return kind_of(box)->get(box, state);
}

static struct error *send_command(const struct box *box, enum power_state wanted)
{
    AUTO_PTR(error) error = kind_of(box)->set(box, wanted == POWER_ON);
    if (!error)
        return NULL;
    /* The command may have been rejected because the guest has just powered itself off. */
    enum power_state state = POWER_UNKNOWN;
    if (error->kind != ERROR_INPUT)
        error_ignore(power_get(box, &state), "the first error is returned");
    return state == wanted ? NULL : TAKE(error);
}

static struct error *switch_to(const struct box *box, enum power_state wanted)
{
    struct deadline end = deadline_in_ms(box_ms(box, "power.timeout"));
    struct deadline next_command = deadline_in_ms(0);
    for (;;) {
        enum power_state state = POWER_UNKNOWN;
        TRY(power_get(box, &state));
        if (state == wanted)
            return NULL;
        if (interrupted())
            return error_failed("interrupted");
        if (deadline_passed(end))
            return error_failed("the box is still not %s after [power] timeout = %s",
                                wanted == POWER_ON ? "on" : "off",
                                fields_get(&box->values, "power.timeout"));
        if (state != POWER_GOING_OFF && deadline_passed(next_command)) {
            TRY(send_command(box, wanted));
            next_command = deadline_in_ms(REPEAT_MS);
        } else {
            clock_sleep_ms(POLL_MS);
        }
        if (state == POWER_UNKNOWN)
            return NULL;
    }
}

struct error *power_off(const struct box *box)
{
    TRY(error_wrap(switch_to(box, POWER_OFF), "cannot switch the box off"));
    clock_sleep_ms(box_ms(box, "power.off_time"));
    return NULL;
}

struct error *power_on(const struct box *box, bool from_network)
{
    bool request = from_network && power_control(box) == CONTROL_BMC &&
                   fields_equal(&box->values, "power.network_boot", "yes");
    /* Do this right before power-on: IPMI forgets the boot device after a minute. */
    AUTO_PTR(error) error = request ? kind_of(box)->boot_from_network(box) : NULL;
    if (error) {
        struct error *advice = error_failed("cannot request a network boot (%s); if the network is "
                                            "first in the box's boot order, set [power] "
                                            "network_boot = no",
                                            error->message);
        return error->kind == ERROR_INPUT ? error_as_input(advice) : advice;
    }
    return error_wrap(switch_to(box, POWER_ON), "cannot switch the box on");
}
