#include "src/source/loops.h"

#include "src/source/scanner.h"

enum {
    MAX_NESTING = 100,
    TAB_WIDTH = 8
}; /* both as in CPython */

typedef enum statement_kind {
    PLAIN,
    FOR,
    WHILE,
    DEFINITION
} statement_kind;

/* One logical line. */
typedef struct statement {
    statement_kind kind;
    int indent;
    int line;
    int comprehension_line; /* of its first `for` in brackets, or 0 */
    bool ends_in_colon;     /* its body, if it has one, is on the lines below */
} statement;

/* Moves to the first token of the next logical line, and returns its column. */
static int skip_to_statement(scanner *input)
{
    for (int indent = 0;; advance(input)) {
        if (*input->at == '#')
            input->at += strcspn(input->at, "\n");
        if (*input->at == ' ')
            indent++;
        else if (*input->at == '\t')
            indent += TAB_WIDTH - indent % TAB_WIDTH;
        else if (*input->at == '\n' || *input->at == '\r' || *input->at == '\f')
            indent = 0;
        else
            return indent;
    }
}

static statement_kind take_keyword(scanner *input)
{
    word first = take_word(input);
    if (word_is(first, "async")) {
        input->at += strspn(input->at, " \t");
        first = take_word(input);
    }
    if (word_is(first, "def") || word_is(first, "class"))
        return DEFINITION;
    return word_is(first, "for") ? FOR : word_is(first, "while") ? WHILE : PLAIN;
}

static bool skip_string(scanner *input)
{
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    for (size_t i = 0; i < sizeof quotes / sizeof *quotes; i++)
        if (take(input, quotes[i])) {
            skip_literal(input, quotes[i], quotes[i][1] == '\0');
            return true;
        }
    return false;
}

/* Leaves the cursor on the newline that ends the statement. */
static statement take_statement(scanner *input)
{
    statement found = {.indent = skip_to_statement(input)};
    found.line = input->line;
    found.kind = take_keyword(input);
    for (int brackets = 0; *input->at != '\0' && (*input->at != '\n' || brackets > 0);) {
        char letter = *input->at;
        if (letter == '#') {
            input->at += strcspn(input->at, "\n");
            continue;
        }
        if (!isspace((unsigned char)letter))
            found.ends_in_colon = letter == ':';
        if (is_word_letter(letter)) {
            if (word_is(take_word(input), "for") && found.comprehension_line == 0)
                found.comprehension_line = input->line;
        } else if (!skip_string(input)) {
            brackets += strchr("([{", letter) != NULL;
            brackets -= brackets > 0 && strchr(")]}", letter) != NULL;
            advance_escaped(input);
        }
    }
    return found;
}

static loop_location innermost(const statement *current, const statement *blocks, int depth)
{
    /* What a `for` iterates over is evaluated once, but a `while` tests at every iteration. */
    if (current->kind == WHILE || (current->kind == FOR && !current->ends_in_colon))
        return (loop_location){current->line, false};
    if (current->kind == DEFINITION && !current->ends_in_colon)
        depth = 0;
    while (depth-- > 0 && blocks[depth].kind != DEFINITION)
        if (blocks[depth].kind != PLAIN)
            return (loop_location){blocks[depth].line, false};
    return (loop_location){current->comprehension_line, current->comprehension_line != 0};
}

void find_python_loops(const char *text, loop_location *loops)
{
    statement blocks[MAX_NESTING];
    int depth = 0;
    for (scanner input = scan(text); *input.at != '\0';) {
        statement current = take_statement(&input);
        while (depth > 0 && blocks[depth - 1].indent >= current.indent)
            depth--;
        loop_location loop = innermost(&current, blocks, depth);
        for (int line = current.line; line <= input.line; line++)
            loops[line - 1] = loop;
        if (current.ends_in_colon && depth < MAX_NESTING)
            blocks[depth++] = current;
    }
}
