#include "report/base/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(problem *trouble, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->text, sizeof trouble->text, format, arguments);
    va_end(arguments);
    return false;
}
