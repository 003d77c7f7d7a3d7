/* What a machine that is reached over SSH says of itself. Nothing is run or opened. */
#include "tests/fuzz/support.h"

#include "box/ssh/kexec.h"
#include "box/ssh/remote.h"
#include "util/text.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO(fields) facts = {0};
    AUTO(box) box = {0};
    box_default(&box, "disk_serial", "S1");
    remote_parse(text, &facts);
    for (enum remote_part part = 0; part < REMOTE_PART_COUNT; part++) {
        fuzz_accepts(remote_check(&facts, &box, part));
        free(remote_describe(&facts, part));
    }
    free(kexec_describe(&facts, &facts));
    remote_watchdog(&facts);

    /* This goes into a command, so it must never be the machine's own text. */
    const char *parent = NULL;
    if (fuzz_accepts(remote_find_room(&facts, 1 << 20, &parent)))
        FUZZ_CHECK(text_has_word("/dev/shm /run /tmp /var/tmp", parent));

    AUTO(fields) config = {0};
    AUTO(fields) decoded = {0};
    AUTO(buf) line = {0};
    remote_network(&facts, &config);
    fields_encode(&config, &line);
    FUZZ_CHECK(fuzz_accepts(fields_decode(&decoded, buf_text(&line))));
    FUZZ_CHECK(decoded.count == config.count && !fields_get(&decoded, "token"));
    return 0;
}
