#include "box/ssh/kernel_fit.h"

#include "builds/kernel/kernel_entry.h"
#include "builds/kernel/network_drivers.h"
#include "kconfig/kconfig.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>

struct drivers {
    struct kconfig config;
    struct strings modules; /* all that came with the kernel */
};

static void drivers_free(struct drivers *drivers)
{
    kconfig_free(&drivers->config);
    strings_free(&drivers->modules);
}

static struct error *read_drivers(const char *entry, struct drivers *drivers)
{
    AUTO_FREE char *config = file_read_value("%s/" KERNEL_CONFIG_FILE, entry);
    AUTO_FREE char *names = file_read_value("%s/" KERNEL_MODULE_NAMES_FILE, entry);
    if (!config)
        return error_input("it has no config, which would show whether it has this machine's "
                           "drivers; import it with --config");
    strings_split(&drivers->modules, names ? names : "", "\n");
    return kconfig_parse(&drivers->config, config, "its config");
}

static bool is_built_in(const struct drivers *drivers, const char *option)
{
    return text_equal(kconfig_get(&drivers->config, option), "y");
}

static bool has_driver(const struct drivers *drivers, const char *module, const char *option)
{
    return is_built_in(drivers, option) || strings_contain(&drivers->modules, module);
}

static struct error *check_network_driver(const struct kernel_fit *fit,
                                          const struct drivers *drivers, const char *module)
{
    AUTO_FREE char *option = network_drivers_option(module);
    if (is_built_in(drivers, option))
        return NULL;
    if (!kconfig_enabled(&drivers->config, option))
        return error_input("it lacks the machine's network driver, %s; build it with CONFIG_%s=y",
                           module, option);
    if (!network_drivers_are_packed(module))
        return error_input("the machine's network driver, %s, is a module that pgboot does not "
                           "pack; build the kernel with CONFIG_%s=y, and with any firmware of the "
                           "card in CONFIG_EXTRA_FIRMWARE",
                           module, option);
    if (!fit->network_modules || !strings_contain(&drivers->modules, module))
        return error_input("the cache has it without the machine's network driver, %s; get it "
                           "again with `pgboot kernel fetch --update`, or import it with all of "
                           "its modules",
                           module);
    return NULL;
}

struct error *kernel_fit_check(struct kernel_fit *fit, const char *image,
                               const struct fields *facts)
{
    AUTO_FREE char *entry = path_parent(image);
    AUTO_FREE char *network = path_resolve(entry, KERNEL_MODULES_NETWORK_FILE);
    fit->modules = path_resolve(entry, KERNEL_MODULES_FILE);
    fit->network_modules = file_exists(network) ? TAKE(network) : NULL;
    AUTO(drivers) drivers = {0};
    AUTO(strings) needed = {0};
    TRY(read_drivers(entry, &drivers));
    remote_network_modules(facts, &needed);
    for (size_t i = 0; i < needed.count; i++)
        TRY(check_network_driver(fit, &drivers, needed.items[i]));

    const struct remote_watchdog *watchdog = remote_watchdog(facts);
    if (watchdog && has_driver(&drivers, watchdog->module, watchdog->option))
        fit->watchdog = watchdog;
    else if (!has_driver(&drivers, "softdog", "SOFT_WATCHDOG"))
        return error_input("it has no watchdog for this machine, so nothing would end a hang; "
                           "build it with CONFIG_SOFT_WATCHDOG=y");
    return NULL;
}

void kernel_fit_free(struct kernel_fit *fit)
{
    free(fit->modules);
    free(fit->network_modules);
}
