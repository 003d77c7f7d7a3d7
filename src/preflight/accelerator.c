#include "preflight/accelerator.h"

#include "box/driver.h"
#include "box/qemu.h"
#include "format/record.h"
#include "host/notice.h"
#include "host/paths.h"
#include "host/workdir.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Under KVM, init sends its first record within a second or two. */
#define KVM_TIMEOUT_MS 15000
#define TCG_TIMEOUT_MS 60000

static bool kvm_opens(void)
{
    return access("/dev/kvm", R_OK | W_OK) == 0;
}

/* The cached answer is valid for one host, host kernel and QEMU version. */
static struct error *answer_path(char **path)
{
    AUTO(buf) key = {0};
    struct utsname host;
    TRY(qemu_version(architecture_host(), &key));
    uname(&host);
    buf_printf(&key, "%s %s %s", host.nodename, host.release, host.version);
    struct digest digest = sha256_of(key.data, key.length);
    AUTO_FREE char *name = xformat("accelerator/%.16s", digest.hex);
    *path = paths_cache(name);
    return NULL;
}

static char *cached_answer(const char *path)
{
    AUTO_FREE char *answer = file_read_value("%s", path);
    return answer && text_has_word("kvm tcg", answer) ? TAKE(answer) : NULL;
}

/* Whether the image gets as far as its first record. */
static bool trial_boot(const struct resolved_plan *resolved, const char *accelerator,
                       const char *work_dir, int64_t timeout_ms)
{
    const struct artifact *kernel =
        artifacts_find(&resolved->artifacts, ARTIFACT_KERNEL, resolved->plan.cells[0].typed.kernel);
    AUTO_FREE char *image = paths_built("initramfs.cpio.gz");
    AUTO(box) box = {0};
    box_default(&box, "accelerator", accelerator);
    box_default(&box, "memory", "512MB");
    box_complete(&box, artifacts_oldest_kernel(&resolved->artifacts));
    AUTO(strings) archives = {0};
    strings_add(&archives, image);
    AUTO_FREE char *cmdline = box_cmdline(&box);
    struct launch launch = {kernel->image, &archives, cmdline, work_dir, 0};
    AUTO(driver) driver = {0};
    AUTO(box_session) session = {0};
    AUTO_PTR(error) error = driver_open(&driver, &box, work_dir);
    error = error ? error : box_session_start(&session, &driver, &launch);
    AUTO(buf) console = {0};
    for (struct deadline end = deadline_in_ms(timeout_ms);
         !error && !session.closed && !deadline_passed(end) && !interrupted();) {
        box_session_read(&session, 200, &console);
        if (memmem(buf_text(&console), console.length, RECORD_START, strlen(RECORD_START)))
            return true;
    }
    return false;
}

static struct error *try_both(const struct resolved_plan *resolved, const char *path, char **answer)
{
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    notice("testing whether KVM works on this host");
    bool kvm = trial_boot(resolved, "kvm", work.path, KVM_TIMEOUT_MS);
    /* If the kernel does not boot under emulation either, KVM may be fine: cache nothing. */
    bool certain = kvm || trial_boot(resolved, "tcg", work.path, TCG_TIMEOUT_MS);
    if (interrupted())
        return error_failed("interrupted");
    *answer = xstrdup(kvm ? "kvm" : "tcg");
    AUTO_FREE char *folder = path_parent(path);
    TRY(dir_create(folder));
    return certain ? file_replace(path, *answer, strlen(*answer)) : NULL;
}

struct error *accelerator_choose(struct resolved_plan *resolved)
{
    struct fields *values = &resolved->box.values;
    AUTO_FREE char *path = NULL;
    if (!box_is_virtual(&resolved->box) || box_architecture(&resolved->box) != architecture_host())
        return NULL;
    TRY(answer_path(&path));
    if (fields_equal(values, "accelerator", "auto")) {
        AUTO_FREE char *answer = kvm_opens() ? cached_answer(path) : xstrdup("tcg");
        if (!answer)
            TRY(try_both(resolved, path, &answer));
        fields_set(values, "accelerator", answer);
    }
    return NULL;
}

void accelerator_guess(struct box *box)
{
    if (!box_is_virtual(box) ||
        !text_equal(fields_get_or(&box->values, "accelerator", "auto"), "auto"))
        return;
    AUTO_FREE char *path = NULL;
    AUTO_PTR(error) error = answer_path(&path);
    AUTO_FREE char *answer = error ? NULL : cached_answer(path);
    fields_set(&box->values, "accelerator",
               !kvm_opens() || box_architecture(box) != architecture_host() ||
                       text_equal(answer, "tcg")
                   ? "tcg"
                   : "kvm");
}
