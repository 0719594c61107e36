#include "src/terminal/terminal.h"

#include <getopt.h>
#include <stdarg.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "report/base/unicode.h"

bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(fileno(stream)) && (refusal == NULL || refusal[0] == '\0') &&
           !equals(getenv("TERM"), "dumb");
}

void say(const char *format, ...)
{
    problem line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    fputs("graphbloat: ", stderr);
    write_printable(stderr, line.text);
    fputc('\n', stderr);
    fflush(stderr);
}

int complain(const problem *trouble, int status)
{
    say("%s", trouble->text);
    return status;
}

int complain_of_option(const char *subcommand, int code, char *const *argv, int status)
{
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_long = optopt == 0 || starts_with(argv[optind - 1], "--");
    say(code == ':' ? "option '%s' needs a value. See 'graphbloat %s --help'."
                    : "unknown option '%s'. See 'graphbloat %s --help'.",
        is_long ? argv[optind - 1] : letter, subcommand);
    return status;
}
