#include "box/trust.h"

#include "util/sha256.h"
#include "util/text.h"

#include <string.h>

static const char *value_of(const struct box *box, const char *section, const char *name)
{
    AUTO_FREE char *key = xformat("%s.%s", section, name);
    return fields_get(&box->values, key);
}

struct trust trust_of(const struct box *box, const char *section)
{
    return (struct trust){value_of(box, section, "ca_file"), value_of(box, section, "fingerprint"),
                          text_equal(value_of(box, section, "verify"), "no")};
}

void trust_check(const struct box *box, const char *section, struct strings *problems)
{
    struct trust trust = trust_of(box, section);
    const char *url = value_of(box, section, "url");
    if (trust.fingerprint && (trust.ca_file || trust.unverified))
        strings_addf(problems, "[%s] fingerprint replaces %s; give only one of them", section,
                     trust.ca_file ? "ca_file" : "verify = no");
    if (trust.fingerprint && url && !text_after(url, "https://"))
        strings_addf(problems, "[%s] fingerprint needs a url that starts with https://", section);
}

/* Decodes base64 up to its padding or the "-----END" line, and skips line ends. */
static void decode_base64(const char *text, struct buf *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0;
    for (int count = 0; *text && *text != '=' && *text != '-'; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            continue;
        bits = (bits & 0xff) << 6 | (unsigned)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buf_add_char(bytes, (char)(bits >> count & 0xff));
        }
    }
}

char *trust_fingerprint(const char *pem)
{
    const char *body = text_after(pem, "-----BEGIN CERTIFICATE-----");
    if (!body)
        return NULL;
    AUTO(buf) bytes = {0};
    decode_base64(body, &bytes);
    struct digest digest = sha256_of(buf_text(&bytes), bytes.length);
    struct buf pairs = {0};
    for (const char *pair = digest.hex; *pair; pair += 2)
        buf_printf(&pairs, "%s%.2s", pairs.length ? ":" : "", pair);
    return buf_take(&pairs);
}
