/*
 * The parsers of src/box, chosen by the first byte. No box is checked or started, and this file
 * stands in for http.c, so nothing that the input names is ever opened.
 */
#include "tests/fuzz/support.h"

#include "box/box.h"
#include "box/http.h"
#include "box/keys.h"
#include "box/lava/lava_api.h"
#include "box/lava/lava_device.h"
#include "box/lava/lava_job.h"
#include "box/lava/lava_log.h"
#include "box/netboot/boot_list.h"
#include "box/power.h"
#include "box/telnet.h"
#include "format/grub.h"
#include "preflight/box_reader.h"
#include "util/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define SERVER "https://server.invalid"

static bool is_one_line(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return !*text;
}

static bool same_bytes(const struct buf *a, const struct buf *b)
{
    return a->length == b->length && memcmp(buf_text(a), buf_text(b), a->length) == 0;
}

/* Canonical values are saved with the results, so they must parse back to themselves. */
static void fuzz_box_file(const char *text, size_t size)
{
    const char *path = fuzz_file("box.ini", text, size);
    AUTO(box) box = {0};
    AUTO(strings) problems = {0};
    box_read(&box, path, NULL, &problems);
    for (size_t i = 0; i < problems.count; i++)
        FUZZ_CHECK(strstr(problems.items[i], path));
    box_complete(&box, NULL);
    FOR_EACH_FIELD (field, &box.values) {
        AUTO_FREE char *again = NULL;
        FUZZ_CHECK(
            fuzz_accepts(box_key_parse(box_key_find(field->name), field->value, "/", &again)));
        FUZZ_CHECK(text_equal(again, field->value));
    }
    AUTO_FREE char *cmdline = box_cmdline(&box);
    FUZZ_CHECK(strstr(cmdline, "console="));
    FUZZ_CHECK(!fields_get(&box.values, "mac") || strlen(netboot_mac(&box).plain) == 12);
    box_check_boot(&box, "6.1", cmdline, &problems);
}

static void fuzz_telnet(const char *text, size_t size)
{
    struct telnet at_once = {0};
    struct telnet by_byte = {0};
    AUTO(buf) shown = {0};
    AUTO(buf) answers = {0};
    AUTO(buf) all_shown = {0};
    AUTO(buf) all_answers = {0};
    AUTO(buf) piece = {0};
    buf_add(&shown, text, size);
    telnet_filter(&at_once, &shown, &answers);
    for (size_t i = 0; i < size; i++) {
        buf_truncate(&piece, 0);
        buf_add_char(&piece, text[i]);
        telnet_filter(&by_byte, &piece, &all_answers);
        buf_add(&all_shown, piece.data, piece.length);
    }
    FUZZ_CHECK(same_bytes(&shown, &all_shown) && same_bytes(&answers, &all_answers));
    FUZZ_CHECK(answers.length <= 3 * sizeof(at_once.answered));
    FUZZ_CHECK(shown.length == size || memchr(text, '\377', size));
}

static void fuzz_lava_log(const char *text, size_t size)
{
    AUTO(lava_log) at_once = {0};
    AUTO(lava_log) in_two = {0};
    AUTO(buf) whole = {0};
    AUTO(buf) joined = {0};
    lava_log_feed(&at_once, text, size, &whole);
    lava_log_feed(&in_two, text, size / 2, &joined);
    const char *end = memrchr(text, '\n', size / 2);
    const char *rest = end ? end + 1 : text;
    lava_log_feed(&in_two, rest, size - (size_t)(rest - text), &joined);
    FUZZ_CHECK(same_bytes(&whole, &joined) && at_once.lines == in_two.lines);
    FUZZ_CHECK(at_once.has_output == (whole.length > 0));
}

/* What the server answers next: on each line a status, and then a body. */
static char *replies;

struct error *http_send(const struct http_request *request, struct http_reply *reply)
{
    FUZZ_CHECK(text_after(request->url, SERVER "/") && is_one_line(request->url));
    for (size_t i = 0; i < request->headers->count; i++)
        FUZZ_CHECK(is_one_line(request->headers->items[i]));
    http_reply_free(reply);
    char *line = text_next_line(&replies);
    if (!line)
        return error_failed("no answer");
    reply->status = strtol(line, &line, 10) % 1000;
    buf_add_text(&reply->body, line);
    fields_set(&reply->headers, "retry-after", "0");
    return NULL;
}

void http_reply_free(struct http_reply *reply)
{
    fields_free(&reply->headers);
    buf_free(&reply->body);
}

/* A server cannot write to the user's terminal. */
static void check_message(struct error *error)
{
    FUZZ_CHECK(!error || (is_one_line(error->message) && strlen(error->message) < 4096));
    error_free(error);
}

static void fuzz_redfish(const char *text, size_t size)
{
    (void)size;
    AUTO_FREE char *copy = replies = xstrdup(text);
    AUTO(box) box = {0};
    box_default(&box, "redfish.url", SERVER "/redfish/v1");
    setenv("REDFISH_PASSWORD", "secret", 0);
    enum power_state state = POWER_UNKNOWN;
    check_message(redfish_power.get(&box, &state));
    box_default(&box, "redfish.system", "1");
    check_message(redfish_power.boot_from_network(&box));
    check_message(redfish_power.set(&box, true));
}

static void fuzz_lava_answers(const char *text, size_t size)
{
    (void)size;
    AUTO_FREE char *copy = replies = xstrdup(text);
    AUTO(box) box = {0};
    AUTO(lava_server) server = {0};
    struct lava_status status = {0};
    AUTO(buf) log = {0};
    box_default(&box, "lava.url", SERVER);
    box_default(&box, "lava.device_type", "x86");
    box_default(&box, "lava.method", "ipxe");
    setenv("LAVA_TOKEN", "secret", 1);
    int64_t job = 0;
    bool more = false;
    check_message(lava_connect(&server, &box));
    check_message(lava_learn_network(&server));
    check_message(lava_submit(&server, "{}", &job));
    check_message(lava_get_status(&server, job, &status));
    check_message(lava_get_log(&server, job, 0, &log, &more));
    check_message(lava_cancel(&server, job));
    FUZZ_CHECK(!status.health || is_one_line(status.health));
    FUZZ_CHECK(!status.device || is_one_line(status.device));
    free(status.health);
    free(status.device);
}

static void fuzz_lava_device(const char *text, size_t size)
{
    AUTO(buf) dictionary = {0};
    AUTO(buf) commands = {0};
    buf_add(&dictionary, text, size);
    lava_device_network(&dictionary, "grub", &commands);
    AUTO(strings) lines = strings_of_split(buf_text(&commands), "\n");
    FOR_EACH (line, lines.items, lines.count)
        FUZZ_CHECK(is_one_line(*line));
}

static void fuzz_certificate(const char *text, size_t size)
{
    (void)size;
    AUTO_FREE char *fingerprint = trust_fingerprint(text);
    FUZZ_CHECK(!fingerprint || strlen(fingerprint) == 95);
}

static void fuzz_boot_list(const char *text, size_t size)
{
    (void)size;
    AUTO_FREE char *copy = xstrdup(text);
    AUTO(boot_list) list = {0};
    AUTO_PTR(error) error = boot_list_parse(copy, "boots.txt", &list);
    FUZZ_CHECK(error ? error->kind == ERROR_INPUT && text_after(error->message, "boots.txt:")
                     : list.next <= list.boots.count);
    for (size_t i = 0; !error && i < list.boots.count; i++) {
        AUTO(strings) names = {0};
        netboot_list_files(&list.boots.items[i], &names);
        for (size_t j = 0; j < names.count; j++)
            FUZZ_CHECK(is_one_line(names.items[j]) && !strpbrk(names.items[j], "/ ,"));
    }
}

/* Reads quoted words as GRUB's script language does, up to anything else, and returns that. */
static const char *read_grub_words(const char *script, struct strings *words)
{
    while (text_after(script, " '")) {
        AUTO(buf) word = {0};
        bool quoted = false;
        for (script++; *script && (quoted || strchr("'\\", *script)); script++) {
            if (*script == '\'')
                quoted = !quoted;
            else
                buf_add_char(&word, *(quoted ? script : ++script));
        }
        strings_add(words, buf_text(&word));
    }
    return script;
}

static void check_grub_word(const char *text)
{
    AUTO(buf) script = {0};
    AUTO(strings) words = {0};
    buf_add_char(&script, ' ');
    grub_add_word(&script, text);
    FUZZ_CHECK(!*read_grub_words(script.data, &words));
    FUZZ_CHECK(words.count == 1 && text_equal(words.items[0], text));
}

/* Adds the words that the kernel gets from a menu, without their double quotes. */
static void read_menu(const char *loader, const char *menu, struct strings *words)
{
    if (text_equal(loader, "grub")) {
        const char *rest = read_grub_words(strstr(menu, "'/kernel'") + strlen("'/kernel'"), words);
        FUZZ_CHECK(text_after(rest, "; then\n"));
        return;
    }
    bool ipxe = text_equal(loader, "ipxe");
    const char *mark = ipxe ? " ${pgboot-initrd}" : "  APPEND ";
    const char *start = strstr(menu, mark) + strlen(mark);
    AUTO(buf) line = {0};
    for (const char *c = start; *c != '\n';) {
        /* To iPXE these are operators and a comment. */
        if (ipxe && (text_after(c, " || ") || text_after(c, " && ") || text_after(c, " ; ") ||
                     text_after(c, " #"))) {
            FUZZ_CHECK(text_after(c, " || goto failed\n"));
            break;
        }
        if (ipxe && text_after(c, "${pgboot-none}"))
            c += strlen("${pgboot-none}");
        buf_add_char(&line, *c++);
    }
    strings_split_quoted(words, buf_text(&line), "\"");
}

static void check_menu(const struct netboot_loader *loader, const char *cmdline)
{
    AUTO(strings) archives = {0};
    strings_add(&archives, "image");
    struct menu_entry entry = {NULL, "kernel", &archives, cmdline, false};
    if (!fuzz_accepts(menu_check(loader, &entry, CMDLINE_MAX)))
        return;
    AUTO(buf) menu = {0};
    AUTO(strings) meant = {0};
    AUTO(strings) passed = {0};
    struct mac mac = mac_forms("52:54:00:12:34:56");
    menu_format(loader, &mac, &entry, &menu);
    FUZZ_CHECK(menu_is_ours(menu.data) && strings_split_quoted(&meant, cmdline, "\""));
    read_menu(loader->name, menu.data, &passed);
    FUZZ_CHECK(passed.count == meant.count);
    for (size_t i = 0; i < meant.count; i++)
        FUZZ_CHECK(text_equal(passed.items[i], meant.items[i]));
}

static void check_lava_job(const char *method, const char *cmdline)
{
    AUTO(box) box = {0};
    box_default(&box, "kind", "lava");
    box_default(&box, "lava.device_type", "x86");
    box_default(&box, "lava.method", method);
    box_complete(&box, NULL);
    if (!fuzz_accepts(lava_check_cmdline(&box, cmdline, CMDLINE_MAX)))
        return;
    struct lava_boot boot = {{.url = SERVER}, {.url = SERVER}, cmdline, 60, NULL};
    AUTO_FREE char *text = lava_job_format(&box, &boot);
    json_auto_t *job = json_loads(text, 0, NULL);
    FUZZ_CHECK(json_array_size(json_object_get(job, "actions")) == 3);
}

/* A command line reaches the kernel as it was meant, or is refused. */
static void fuzz_quoting(const char *text, size_t size)
{
    static const char *const methods[] = {"qemu", "ipxe", "grub"};
    check_grub_word(text);
    for (const struct netboot_loader *loader = loaders; loader->name; loader++)
        check_menu(loader, text);
    check_lava_job(methods[size % COUNT_OF(methods)], text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        uint8_t letter;
        void (*fuzz)(const char *text, size_t size);
    } parsers[] = {{'b', fuzz_box_file}, {'t', fuzz_telnet},       {'l', fuzz_lava_log},
                   {'r', fuzz_redfish},  {'a', fuzz_lava_answers}, {'n', fuzz_boot_list},
                   {'q', fuzz_quoting},  {'d', fuzz_lava_device},  {'c', fuzz_certificate}};
    for (size_t i = 0; size && i < COUNT_OF(parsers); i++) {
        if (data[0] != parsers[i].letter)
            continue;
        AUTO(buf) text = {0};
        buf_add(&text, data + 1, size - 1);
        parsers[i].fuzz(buf_text(&text), text.length);
    }
    return 0;
}
