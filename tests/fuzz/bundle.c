/* A bundle: the archive, what it says once unpacked, and the removal of private text. */
#include "bundle/archive.h"
#include "bundle/portable.h"
#include "bundle/seal.h"
#include "model/setting_files.h"
#include "store/campaign_file.h"
#include "tests/fuzz/support.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define OBJECT "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static void try_archive(const uint8_t *data, size_t size)
{
    const char *folder = fuzz_path("around/unpacked");
    FUZZ_CHECK(fuzz_accepts(tree_remove(fuzz_path("around"))) && fuzz_accepts(dir_create(folder)));
    AUTO(fields) head = {0};
    AUTO_FREE char *id = NULL;
    fuzz_accepts(bundle_archive_read(fuzz_file("bundle.tar", data, size), folder, &head, &id));
    AUTO(strings) around = {0};
    FUZZ_CHECK(fuzz_accepts(dir_list(fuzz_path("around"), &around)) && around.count == 1);
}

/* The file "campaign", a form feed, and experiment.ini. */
static void try_contents(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memchr(data, '\f', size);
    if (!feed)
        return;
    fuzz_file("sealed/objects/" OBJECT, "", 0);
    fuzz_file("sealed/" CAMPAIGN_FILE, data, (size_t)(feed - data));
    fuzz_file("sealed/" EXPERIMENT_FILE, feed + 1, size - (size_t)(feed - data) - 1);
    AUTO(experiment) experiment = {0};
    if (!fuzz_accepts(bundle_seal(fuzz_path("sealed"), OBJECT, false, &experiment)))
        return;
    FOR_EACH (section, experiment.sections, experiment.section_count)
        FUZZ_CHECK(section->kind == SECTION_EXCLUDE);
    AUTO(strings) names = {0};
    FOR_EACH (axis, experiment.axes, experiment.axis_count)
        for (size_t i = 0; i < axis->values.count; i++)
            setting_files_list(axis->name, axis->values.items[i], &names);
    strings_append(&names, &experiment_axis(&experiment, "kernel")->values);
    strings_append(&names, &experiment_axis(&experiment, "postgres")->values);
    for (size_t i = 0; i < names.count; i++)
        FUZZ_CHECK(!portable_leads_out(names.items[i]));
}

static void try_scrubbing(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO(privacy) privacy = {0};
    privacy_add_word(&privacy, "box7");
    privacy_add_word(&privacy, "/srv/alice");
    privacy_add_rename(&privacy, "/srv/alice/a.sql", "a.sql");
    AUTO_FREE char *cmdline = privacy_scrub_cmdline(text, "");
    AUTO_FREE char *scrubbed = privacy_scrub(&privacy, text);
    FUZZ_CHECK(!text_has_word(scrubbed, "box7") && !strstr(scrubbed, " /srv/alice/"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const parsers[])(const uint8_t *, size_t) = {try_archive, try_contents,
                                                               try_scrubbing};
    if (size)
        parsers[(data[0] - (unsigned)'0') % COUNT_OF(parsers)](data + 1, size - 1);
    return 0;
}
