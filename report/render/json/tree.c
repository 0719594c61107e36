#include "report/render/json/tree.h"

#include <inttypes.h>
#include <string.h>

#include "report/base/unicode.h"
#include "report/model/frame.h"

static cJSON *add(cJSON *parent, const char *name, cJSON *item)
{
    char *valid = name != NULL ? valid_utf8(name) : NULL;
    bool ok = valid != NULL ? cJSON_AddItemToObject(parent, valid, item)
                            : cJSON_AddItemToArray(parent, item);
    free(valid);
    return checked(ok ? item : NULL);
}

cJSON *add_object(cJSON *parent, const char *name)
{
    return add(parent, name, cJSON_CreateObject());
}

cJSON *add_array(cJSON *parent, const char *name)
{
    return add(parent, name, cJSON_CreateArray());
}

cJSON *add_text(cJSON *parent, const char *name, const char *text)
{
    char *valid = text != NULL ? valid_utf8(text) : NULL;
    cJSON *item = add(parent, name, valid != NULL ? cJSON_CreateString(valid) : cJSON_CreateNull());
    free(valid);
    return item;
}

cJSON *add_real(cJSON *parent, const char *name, double number)
{
    return add(parent, name, cJSON_CreateNumber(number));
}

/* A number of cJSON's is a double, which it writes as 1e+15 from there on. */
cJSON *add_number(cJSON *parent, const char *name, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return add(parent, name, number != UNKNOWN ? cJSON_CreateRaw(digits) : cJSON_CreateNull());
}

cJSON *add_seconds(cJSON *parent, const char *name, int64_t nanoseconds)
{
    return nanoseconds != UNKNOWN ? add_real(parent, name, (double)nanoseconds / 1e9)
                                  : add_text(parent, name, NULL);
}

cJSON *add_boolean(cJSON *parent, const char *name, bool truth)
{
    return add(parent, name, cJSON_CreateBool(truth));
}

cJSON *add_line(cJSON *object, const frame *location)
{
    add_text(object, "file", location->file);
    add_number(object, "line", location->line > 0 ? location->line : UNKNOWN);
    return object;
}

cJSON *add_frame(cJSON *object, const frame *location)
{
    add_text(add_line(object, location), "function", location->function);
    if (location->line == 0) {
        add_text(object, "module", location->module);
        add_number(object, "offset", location->offset);
    }
    return object;
}

cJSON *json_new(void)
{
    return checked(cJSON_CreateObject());
}

void json_write(cJSON *root, bool is_indented, FILE *stream)
{
    char *text = checked(is_indented ? cJSON_Print(root) : cJSON_PrintUnformatted(root));
    /* cJSON leaves U+0080 to U+009F as they are, and a terminal may act on them. */
    const char *rest = text;
    for (const char *lead = text; (lead = strchr(lead, '\xc2')) != NULL; lead++)
        if ((unsigned char)lead[1] < 0xa0) {
            fprintf(stream, "%.*s\\u%04x", (int)(lead - rest), rest, (unsigned char)lead[1]);
            rest = lead + 2;
        }
    fprintf(stream, is_indented ? "%s\n" : "%s", rest);
    cJSON_free(text);
    cJSON_Delete(root);
}
