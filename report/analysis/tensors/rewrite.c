#include "report/analysis/tensors/rewrite.h"

#include <ctype.h>

#include "probes/spool/holders.h"
#include "report/base/strings.h"

enum {
    LONGEST_LINE = 200
};

/* A statement, and for each character how many brackets are open around it. A bracket itself is
 * outside, and a string is deeper than anything. */
typedef struct statement {
    char text[LONGEST_LINE];
    unsigned char depths[LONGEST_LINE];
    int length;
} statement;

typedef struct span {
    int begin;
    int end;
} span;

/* Returns false if the line is too long, or is not a whole statement. */
static bool scan(const char *source, statement *line)
{
    int depth = 0, at = 0;
    char quote = '\0';
    source += strspn(source, " \t");
    for (; source[at] != '\0' && (quote != '\0' || source[at] != '#'); at++) {
        char next = source[at];
        depth -= quote == '\0' && strchr(")]}", next) != NULL;
        if (at + 1 == LONGEST_LINE || depth < 0 || next == '\\')
            return false;
        line->text[at] = next;
        line->depths[at] = (unsigned char)(quote != '\0' ? LONGEST_LINE : depth);
        depth += quote == '\0' && strchr("([{", next) != NULL;
        if (next == quote)
            quote = '\0';
        else if (quote == '\0' && (next == '"' || next == '\''))
            quote = next;
    }
    while (at > 0 && isspace((unsigned char)line->text[at - 1]))
        at--;
    line->text[line->length = at] = '\0';
    return depth == 0 && quote == '\0' && at > 0;
}

static span trimmed(const statement *line, span part)
{
    while (part.begin < part.end && line->text[part.begin] == ' ')
        part.begin++;
    while (part.begin < part.end && line->text[part.end - 1] == ' ')
        part.end--;
    return part;
}

/* Returns the first of these characters at the part's own depth, or the part's end. */
static int find(const statement *line, span part, const char *wanted)
{
    int at = part.begin;
    while (at < part.end &&
           (line->depths[at] != line->depths[part.begin] || strchr(wanted, line->text[at]) == NULL))
        at++;
    return at;
}

static bool has(const statement *line, span part, const char *wanted)
{
    return find(line, part, wanted) < part.end;
}

/* What is inside the brackets that end the part. It is empty if none do. */
static span last_brackets(const statement *line, span part)
{
    int close = part.end - 1, open = close - 1;
    if (close <= part.begin || strchr(")]}", line->text[close]) == NULL)
        return (span){part.end, part.end};
    while (open > part.begin && line->depths[open] > line->depths[close])
        open--;
    return (span){open + 1, close};
}

static bool is_assignment_at(const statement *line, int at)
{
    return at > 0 && at < line->length && line->text[at + 1] != '=' &&
           strchr("<>!:", line->text[at - 1]) == NULL;
}

static bool is_call_of(const statement *line, span arguments, const char *method)
{
    int length = (int)strlen(method);
    return arguments.begin >= length &&
           strncmp(line->text + arguments.begin - length, method, (size_t)length) == 0;
}

/* In `total = total + loss`, it is enough to change `loss`. */
static span without_own_value(const statement *line, span target, span sum)
{
    int length = target.end - target.begin;
    span rest = trimmed(line, (span){sum.begin + length, sum.end});
    if (rest.begin >= rest.end || line->text[rest.begin] != '+' ||
        strncmp(line->text + target.begin, line->text + sum.begin, (size_t)length) != 0)
        return sum;
    return trimmed(line, (span){rest.begin + 1, rest.end});
}

typedef struct stored_value {
    span part;     /* empty if the statement is of no known form */
    bool is_whole; /* it replaces a tensor, and so must stay one */
} stored_value;

static stored_value find_value(const statement *line, bool is_chain)
{
    span all = {0, line->length}, arguments = last_brackets(line, all);
    int sign = find(line, all, "=");
    if (has(line, all, ":;,"))
        return (stored_value){0};
    if (!is_assignment_at(line, sign)) {
        bool adds = is_call_of(line, arguments, ".append(") ||
                    is_call_of(line, arguments, ".add(") ||
                    is_call_of(line, arguments, ".appendleft(");
        return (stored_value){adds && !is_chain ? trimmed(line, arguments) : (span){0}, false};
    }
    bool is_sum = strchr("+-", line->text[sign - 1]) != NULL;
    span target = trimmed(line, (span){0, sign - is_sum});
    span value = trimmed(line, (span){sign + 1, line->length});
    bool is_element = target.end > 0 && line->text[target.end - 1] == ']';
    if (has(line, target, " *+-/@|&%") || (!is_chain && (is_sum || !is_element)))
        return (stored_value){0};
    span addend = is_sum || !is_chain ? value : without_own_value(line, target, value);
    return (stored_value){addend, is_chain && !is_sum && addend.begin == value.begin};
}

static const char *method_for(char form, const store_line *given, bool is_whole)
{
    if (!given->has_graphs)
        return form == GB_FORM_VIEW ? ".clone()" : "";
    if (form == GB_FORM_NUMBER && !is_whole)
        return ".item()";
    if (form == GB_FORM_VIEW && !given->is_chain)
        return ".detach().clone()";
    return form == GB_FORM_OTHER ? "" : ".detach()";
}

static const char *text_of(const statement *line, span part, pool *memory)
{
    return pool_format(memory, "%.*s", part.end - part.begin, line->text + part.begin);
}

static const char *with_method(const statement *line, span part, const char *method, pool *memory)
{
    bool needs_brackets = method[0] != '\0' && has(line, part, " +-*/@%<>=~&|^");
    return pool_format(memory, needs_brackets ? "(%s)%s" : "%s%s", text_of(line, part, memory),
                       method);
}

/* A tuple, list or dict that is written out, or a call of a named tuple's class or of dict. */
static bool is_literal(const statement *line, span value, span inside)
{
    const char *start = line->text + value.begin;
    if (inside.begin == value.begin + 1)
        return true;
    return inside.begin < inside.end && find(line, value, "(") + 1 == inside.begin &&
           line->text[inside.end] == ')' &&
           (isupper((unsigned char)*start) || starts_with(start, "dict("));
}

static const char *rewrite_elements(const statement *line, span value, const store_line *given,
                                    pool *memory)
{
    span rest = last_brackets(line, value);
    const char *text = "", *form = given->forms + 1;
    int written = value.begin;
    if (!is_literal(line, value, rest))
        return NULL;
    for (rest = trimmed(line, rest); rest.begin < rest.end; rest = trimmed(line, rest), form++) {
        span element = {rest.begin, find(line, rest, ",")};
        int name_end = find(line, element, ":=");
        rest.begin = element.end + (element.end < rest.end);
        if (*form == '\0' || *form == GB_FORM_OBJECT || line->text[element.begin] == '*' ||
            contains(text_of(line, element, memory), " for "))
            return NULL;
        if (name_end < element.end &&
            (line->text[name_end] == ':' || is_assignment_at(line, name_end)))
            element.begin = name_end + 1;
        element = trimmed(line, element);
        text = pool_format(memory, "%s%s%s", text,
                           text_of(line, (span){written, element.begin}, memory),
                           with_method(line, element, method_for(*form, given, false), memory));
        written = element.end;
    }
    return *form == '\0' ? pool_format(memory, "%s%s", text,
                                       text_of(line, (span){written, value.end}, memory))
                         : NULL;
}

static const char *rewrite_value(const statement *line, stored_value value, const store_line *given,
                                 pool *memory)
{
    char form = given->forms[0];
    if (form == GB_FORM_COLLECTION)
        return given->is_chain ? NULL : rewrite_elements(line, value.part, given, memory);
    if (form != GB_FORM_NUMBER && form != GB_FORM_TENSOR && form != GB_FORM_VIEW)
        return NULL;
    const char *text =
        with_method(line, value.part, method_for(form, given, value.is_whole), memory);
    if (!given->also_stores_others || value.is_whole)
        return text;
    const char *plain = text_of(line, value.part, memory);
    if (has(line, value.part, " ([+-*/"))
        return NULL;
    bool is_addend = value.part.begin > 1 && line->text[value.part.begin - 2] == '+';
    return pool_format(memory,
                       is_addend ? "(%s if torch.is_tensor(%s) else %s)"
                                 : "%s if torch.is_tensor(%s) else %s",
                       text, plain, plain);
}

const char *rewrite_store(const store_line *given, pool *memory)
{
    statement line = {0};
    if (given->source == NULL || !scan(given->source, &line))
        return NULL;
    stored_value value = find_value(&line, given->is_chain);
    const char *text =
        value.part.begin < value.part.end ? rewrite_value(&line, value, given, memory) : NULL;
    return text != NULL ? pool_format(memory, "%.*s%s%s", value.part.begin, line.text, text,
                                      line.text + value.part.end)
                        : NULL;
}
