/* SARIF 2.1.0, with all that GitHub's code scanning requires of it. */
#include <ctype.h>

#include "report/base/strings.h"
#include "report/base/unicode.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"
#include "report/render/wording/remarks.h"
#include "report/version.h"

enum {
    /* GitHub shows 100 locations of a result, and refuses the file past 1,000. This leaves room for
     * the blamed line and its loop. */
    MOST_RELATED = 98
};

/* Square brackets would make a link, and braces a placeholder. */
static const char *escaped(phrase_context *words, const char *text)
{
    char *copy = pool_adopt(&words->memory, allocate(2 * strlen(text) + 1)), *end = copy;
    for (; *text != '\0'; *end++ = *text++)
        if (strchr("[]\\", *text) != NULL)
            *end++ = '\\';
        else if (strchr("{}", *text) != NULL)
            *end++ = *text;
    return copy;
}

static void add_message(cJSON *object, const char *name, const char *markup)
{
    add_text(add_object(object, name), "text", markup);
}

static void add_uri(cJSON *artifact, const frame *location)
{
    const char *path = frame_path(location);
    char *uri = allocate(sizeof "file://" + 3 * strlen(path)),
         *end = stpcpy(uri, path[0] == '/' ? "file://" : "");
    for (const unsigned char *byte = (const unsigned char *)path; *byte != '\0'; byte++)
        end +=
            sprintf(end, isalnum(*byte) || strchr("/-._~", *byte) != NULL ? "%c" : "%%%02X", *byte);
    add_text(artifact, "uri", uri);
    if (location->short_file != NULL)
        add_text(artifact, "uriBaseId", "%SRCROOT%");
    free(uri);
}

/* The region is the whole line. With no end column, it runs to the line's end. */
static void add_region(cJSON *region, const frame *location)
{
    add_number(region, "startLine", location->line);
    add_number(region, "startColumn", 1);
    add_number(region, "endLine", location->line);
    if (location->source == NULL)
        return;
    const cJSON *snippet = add_text(add_object(region, "snippet"), "text", location->source);
    int64_t characters = 0;
    for (const char *byte = cJSON_GetStringValue(snippet); *byte != '\0'; byte++)
        characters += (*byte & 0xc0) != 0x80;
    add_number(region, "endColumn", characters + 1);
}

static cJSON *add_location(cJSON *list, const frame *location)
{
    cJSON *entry = add_object(list, NULL), *physical = add_object(entry, "physicalLocation");
    add_uri(add_object(physical, "artifactLocation"), location);
    if (location->line > 0)
        add_region(add_object(physical, "region"), location);
    if (location->function != NULL)
        add_text(add_object(add_array(entry, "logicalLocations"), NULL), "name",
                 location->function);
    return entry;
}

/* Returns a line for the message: GitHub shows a related location only where that links to it. */
static const char *add_related(cJSON *list, phrase_context *words, const frame *location,
                               const char *role)
{
    cJSON *entry = add_location(list, location);
    int id = cJSON_GetArraySize(list);
    add_number(entry, "id", id);
    add_message(entry, "message", role);
    const char *place = pool_adopt(&words->memory, printable(phrase_location(words, location)));
    return PHRASE("\n%s: [%s](%d)", role, escaped(words, place), id);
}

static cJSON *add_result(cJSON *results, phrase_context *words, const finding *found)
{
    cJSON *object = add_object(results, NULL);
    add_text(object, "ruleId", finding_kind_name(found->kind));
    add_number(object, "ruleIndex", found->kind);
    add_text(object, "level", phrase_severity(found));
    add_location(add_array(object, "locations"), found->location);

    /* GitHub tracks an alert by this one name, and ignores any other. */
    cJSON *fingerprints = add_object(object, "partialFingerprints");
    add_text(fingerprints, "primaryLocationLineHash", found->id);
    add_text(fingerprints, "graphbloatId/v1", found->id);

    cJSON *related = add_array(object, "relatedLocations");
    const char *text = escaped(words, phrase_finding(words, found));
    if (shown_loop(found) != NULL)
        text = PHRASE("%s%s", text, add_related(related, words, found->loop, "loop"));
    for (size_t i = 0; i < found->related.count && i < MOST_RELATED; i++) {
        const related_frame *other = &found->related.items[i];
        text = PHRASE("%s%s", text, add_related(related, words, other->location, other->role));
    }
    if (found->related.count > MOST_RELATED)
        text = PHRASE("%s\nand %zu more in the JSON report", text,
                      found->related.count - MOST_RELATED);
    add_message(object, "message", text);
    return object;
}

/* GitHub does not read `suppressions`, and would make an alert of any result. */
static void add_suppressed(cJSON *list, phrase_context *words, const finding *found)
{
    cJSON *suppression =
        add_object(add_array(add_result(list, words, found), "suppressions"), NULL);
    add_text(suppression, "kind", "external");
    add_text(suppression, "justification", found->suppressed_by);
}

static void add_rule(cJSON *rule, phrase_context *words, finding_kind kind)
{
    const char *meaning = finding_kind_meaning(kind), *help = finding_kind_help(kind);
    add_text(rule, "id", finding_kind_name(kind));
    add_message(rule, "shortDescription", escaped(words, meaning));
    add_message(rule, "fullDescription", escaped(words, PHRASE("%s %s", meaning, help)));
    add_message(rule, "help",
                escaped(words, PHRASE("%s Each alert has the fix for its own line.", help)));
}

static void add_tool(cJSON *driver, phrase_context *words)
{
    add_text(driver, "name", "graphbloat");
    add_text(driver, "version", GRAPHBLOAT_VERSION);
    cJSON *rules = add_array(driver, "rules");
    for (finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        add_rule(add_object(rules, NULL), words, kind);
}

/* Records whether the job could be judged. Without this, an inconclusive job with no results would
 * read as clean. */
static void add_invocation(cJSON *invocation, phrase_context *words)
{
    const report *result = words->result;
    add_boolean(invocation, "executionSuccessful", result->verdict != VERDICT_INCONCLUSIVE);
    cJSON *notifications = add_array(invocation, "toolExecutionNotifications");
    each (doubt, result->reasons) {
        cJSON *notification = add_object(notifications, NULL);
        add_text(notification, "level",
                 result->verdict == VERDICT_INCONCLUSIVE ? "error" : "warning");
        add_message(notification, "message", escaped(words, doubt->message));
    }
}

void render_sarif(const report *result, const render_target *target)
{
    phrase_context words = {.result = result};
    cJSON *root = json_new();
    add_text(root, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    add_text(root, "version", "2.1.0");
    cJSON *run = add_object(add_array(root, "runs"), NULL);
    add_tool(add_object(add_object(run, "tool"), "driver"), &words);
    add_invocation(add_object(add_array(run, "invocations"), NULL), &words);
    add_text(run, "columnKind", "unicodeCodePoints");
    cJSON *results = add_array(run, "results"), *properties = add_object(run, "properties");
    each (found, result->findings)
        add_result(results, &words, found);
    add_text(properties, "verdict", verdict_name(result->verdict));
    cJSON *suppressed = add_array(properties, "suppressedResults");
    each (found, result->suppressed)
        add_suppressed(suppressed, &words, found);
    json_write(root, true, target->stream);
    pool_free(&words.memory);
}
