/* Keeps a stack of what is open at each token: brackets, and statements that await their body. */
#include "src/source/loops.h"

#include "src/source/scanner.h"

enum {
    MAX_NESTING = 512
};

typedef enum construct_kind {
    BLOCK,
    PARENTHESES,
    IF,
    OTHER_BRANCH,
    LOOP,
    DO
} construct_kind;

typedef struct construct {
    construct_kind kind;
    int line;
} construct;

typedef struct parser {
    scanner input;
    construct open[MAX_NESTING];
    int depth;
} parser;

/* Comments, and preprocessor lines too: a macro's loop is not at the line of its use. */
static void skip_blanks(scanner *input)
{
    for (;;) {
        if (take(input, "/*"))
            skip_literal(input, "*/", false);
        else if (take(input, "//") || take(input, "#"))
            while (*input->at != '\0' && *input->at != '\n')
                advance_escaped(input);
        else if (isspace((unsigned char)*input->at))
            advance(input);
        else
            return;
    }
}

static bool take_keyword(scanner *input, const char *keyword)
{
    scanner ahead = *input;
    skip_blanks(&ahead);
    if (!word_is(take_word(&ahead), keyword))
        return false;
    *input = ahead;
    return true;
}

static void open_construct(parser *state, construct_kind kind)
{
    if (state->depth < MAX_NESTING)
        state->open[state->depth++] = (construct){kind, state->input.line};
}

/* A statement has ended, and with it every statement whose body it was. */
static void end_statement(parser *state)
{
    for (; state->depth > 0; state->depth--) {
        construct *top = &state->open[state->depth - 1];
        if (top->kind == BLOCK || top->kind == PARENTHESES)
            return;
        if (top->kind == IF && take_keyword(&state->input, "else")) {
            top->kind = OTHER_BRANCH;
            return;
        }
        if (top->kind == DO && take_keyword(&state->input, "while")) {
            top->kind = LOOP;
            return;
        }
    }
}

static void close_bracket(parser *state, construct_kind kind)
{
    while (state->depth > 0 && state->open[--state->depth].kind != kind)
        continue;
}

static void take_name(parser *state)
{
    word name = take_word(&state->input);
    if (word_is(name, "for") || word_is(name, "while"))
        open_construct(state, LOOP);
    else if (word_is(name, "do"))
        open_construct(state, DO);
    else if (word_is(name, "if"))
        open_construct(state, IF);
    else if (isdigit((unsigned char)name.start[0]))
        take(&state->input, "'"); /* a digit separator */
}

static void take_token(parser *state)
{
    char letter = *state->input.at;
    if (is_word_letter(letter)) {
        take_name(state);
        return;
    }
    advance(&state->input);
    if (letter == '"' || letter == '\'')
        skip_literal(&state->input, (char[]){letter, '\0'}, true);
    else if (letter == '(' || letter == '{')
        open_construct(state, letter == '(' ? PARENTHESES : BLOCK);
    else if (letter == ')' || letter == '}')
        close_bracket(state, letter == ')' ? PARENTHESES : BLOCK);
    if (letter == ';' || letter == '}')
        end_statement(state);
}

static int innermost_loop(const parser *state)
{
    for (int i = state->depth - 1; i >= 0; i--)
        if (state->open[i].kind == LOOP || state->open[i].kind == DO)
            return state->open[i].line;
    return 0;
}

void find_c_loops(const char *text, loop_location *loops)
{
    parser state = {.input = scan(text)};
    for (skip_blanks(&state.input); *state.input.at != '\0'; skip_blanks(&state.input)) {
        loop_location *loop = &loops[state.input.line - 1];
        if (innermost_loop(&state) > loop->line)
            loop->line = innermost_loop(&state);
        take_token(&state);
    }
}
