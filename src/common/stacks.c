#include "common/stacks.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

void stacks_expand(struct buf *stack, const char *written)
{
    size_t kept = 0;
    if (*written == STACKS_SHARED) {
        char *rest = NULL;
        long frames = strtol(written + 1, &rest, 10);
        for (; frames > 0 && kept < stack->length; frames--)
            kept += 1 + strcspn(stack->data + kept + 1, ";");
        written = rest + (kept == 0 && *rest == ';');
    }
    buf_truncate(stack, kept);
    buf_add_text(stack, written);
}

bool stacks_is_idle(const char *leaf)
{
    /* From Linux 2.6 on. */
    static const char *const functions[] = {
        "safe_halt",    "default_idle", "mwait_idle", "intel_idle", "poll_idle",
        "acpi_idle",    "cpu_idle",     "do_idle",    "e400_idle",  "cpuidle_ent",
        "cstate_enter", "[idle]",       NULL,
    };
    return text_find_any(leaf, functions) != NULL;
}
