/* SARIF 2.1.0, for code scanning. */
#include <ctype.h>

#include "report/base/strings.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"
#include "report/render/wording/remarks.h"
#include "report/version.h"

static void add_message(cJSON *object, const char *name, const char *text)
{
    /* Square brackets would make a link. */
    char *escaped = allocate(2 * strlen(text) + 1), *end = escaped;
    for (; *text != '\0'; *end++ = *text++)
        if (strchr("[]\\", *text) != NULL)
            *end++ = '\\';
    add_text(add_object(object, name), "text", escaped);
    free(escaped);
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

static cJSON *add_location(cJSON *list, const frame *location)
{
    cJSON *entry = add_object(list, NULL), *physical = add_object(entry, "physicalLocation");
    add_uri(add_object(physical, "artifactLocation"), location);
    if (location->line > 0) {
        cJSON *region = add_object(physical, "region");
        add_number(region, "startLine", location->line);
        if (location->source != NULL)
            add_text(add_object(region, "snippet"), "text", location->source);
    }
    if (location->function != NULL)
        add_text(add_object(add_array(entry, "logicalLocations"), NULL), "name",
                 location->function);
    return entry;
}

static void add_related(cJSON *list, const frame *location, const char *role)
{
    cJSON *entry = add_location(list, location);
    add_number(entry, "id", cJSON_GetArraySize(list));
    add_message(entry, "message", role);
}

static void add_result(cJSON *results, phrase_context *words, const finding *found)
{
    cJSON *object = add_object(results, NULL);
    add_text(object, "ruleId", finding_kind_name(found->kind));
    add_number(object, "ruleIndex", found->kind);
    add_text(object, "level", phrase_severity(found));
    add_message(object, "message", phrase_finding(words, found));
    add_location(add_array(object, "locations"), found->location);
    add_text(add_object(object, "partialFingerprints"), "graphbloatId/v1", found->id);
    cJSON *related = add_array(object, "relatedLocations"),
          *suppressions = add_array(object, "suppressions");
    if (shown_loop(found) != NULL)
        add_related(related, found->loop, "loop");
    each (other, found->related)
        add_related(related, other->location, other->role);
    if (found->suppressed_by != NULL) {
        cJSON *suppression = add_object(suppressions, NULL);
        add_text(suppression, "kind", "external");
        add_text(suppression, "justification", found->suppressed_by);
    }
}

static void add_tool(cJSON *driver)
{
    add_text(driver, "name", "graphbloat");
    add_text(driver, "version", GRAPHBLOAT_VERSION);
    cJSON *rules = add_array(driver, "rules");
    for (finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        cJSON *rule = add_object(rules, NULL);
        add_text(rule, "id", finding_kind_name(kind));
        add_message(rule, "shortDescription", finding_kind_meaning(kind));
    }
}

/* Records whether the job could be judged. Without this, an inconclusive job with no results would
 * read as clean. */
static void add_invocation(cJSON *invocation, const report *result)
{
    add_boolean(invocation, "executionSuccessful", result->verdict != VERDICT_INCONCLUSIVE);
    cJSON *notifications = add_array(invocation, "toolExecutionNotifications");
    each (doubt, result->reasons) {
        cJSON *notification = add_object(notifications, NULL);
        add_text(notification, "level",
                 result->verdict == VERDICT_INCONCLUSIVE ? "error" : "warning");
        add_message(notification, "message", doubt->message);
    }
}

void render_sarif(const report *result, const render_target *target)
{
    phrase_context words = {.result = result};
    cJSON *root = json_new();
    add_text(root, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    add_text(root, "version", "2.1.0");
    cJSON *run = add_object(add_array(root, "runs"), NULL);
    add_tool(add_object(add_object(run, "tool"), "driver"));
    add_invocation(add_object(add_array(run, "invocations"), NULL), result);
    add_text(add_object(run, "properties"), "verdict", verdict_name(result->verdict));
    cJSON *results = add_array(run, "results");
    each (found, result->findings)
        add_result(results, &words, found);
    each (found, result->suppressed)
        add_result(results, &words, found);
    json_write(root, true, target->stream);
    pool_free(&words.memory);
}
