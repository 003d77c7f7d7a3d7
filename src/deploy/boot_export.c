#include "deploy/boot_export.h"

#include "experiment/snapshot.h"
#include "host/paths.h"
#include "util/file.h"

#include <stdlib.h>

struct error *boot_export_open(struct boot_export *export, const struct run_options *options,
                               const struct box *box)
{
    struct resolved_plan *resolved = &export->resolved;
    if (box && fields_get(&box->values, "architecture"))
        box_default_architecture(&resolved->box, box_architecture(box));
    preflight_plan(resolved, options, NULL);
    if (box)
        fields_merge(&resolved->box.values, &box->values);
    fields_set(&resolved->box.values, "kind", "manual");
    fields_remove(&resolved->box.values, "accelerator");
    TRY(preflight_complete(resolved));
    preflight_show_defaults(resolved);
    export->id = snapshot_id(&resolved->experiment);
    export->image = paths_image(box_architecture(&resolved->box), "initramfs.cpio.gz");
    return workdir_open(&export->work);
}

struct error *boot_export_pack(const struct boot_export *export, size_t boot, const char *after,
                               struct payload *payload)
{
    const struct resolved_plan *resolved = &export->resolved;
    AUTO_FREE char *folder = xformat("%s/%zu", export->work.path, boot + 1);
    TRY(dir_create(folder));
    payload_plan(payload, resolved, export->id, &resolved->plan.boots[boot], after);
    return payload_pack(payload, resolved, export->image, folder);
}

void boot_export_free(struct boot_export *export)
{
    workdir_free(&export->work);
    resolved_plan_free(&export->resolved);
    free(export->id);
    free(export->image);
}
