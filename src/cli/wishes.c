#include "cli/wishes.h"

void wishes_from_call(const struct call *call, struct wishes *wishes)
{
    wishes->experiment = call->arguments.count ? call->arguments.items[0] : NULL;
    wishes->box = fields_get(&call->options, "box");
    wishes->quick = fields_get(&call->options, "quick");
    call_values(call, "set", &wishes->sets);
}
