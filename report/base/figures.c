#include "report/base/figures.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "report/base/memory.h"
#include "report/base/strings.h"

typedef struct scale {
    double size;
    const char *name;
} scale;

figure figure_count(int64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    figure result = {0};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > (count < 0) && (length - from) % 3 == 0)
            result.text[to++] = ',';
        result.text[to++] = digits[from];
    }
    return result;
}

figure figure_amount(double count, const char *units)
{
    figure result = figure_count((int64_t)(count + 0.5));
    if (count < 100 && count != (double)(int64_t)count)
        snprintf(result.text, sizeof result.text, "%.1f", count);
    size_t used = strlen(result.text);
    int length = (int)strlen(units) - (count == 1 && ends_with(units, "s"));
    snprintf(result.text + used, sizeof result.text - used, " %.*s", length, units);
    return result;
}

/* Formats an amount with two or three significant digits, in the largest unit of which there is at
 * least one. */
static figure scaled(double amount, const scale *scales, size_t count)
{
    size_t chosen = 0;
    while (chosen + 1 < count && amount >= 0.9995 * scales[chosen + 1].size)
        chosen++;
    amount /= scales[chosen].size;
    figure result;
    snprintf(result.text, sizeof result.text, "%.*f %s", chosen > 0 && amount < 9.95, amount,
             scales[chosen].name);
    return result;
}

figure figure_duration(int64_t nanoseconds)
{
    static const scale scales[] = {{1, "ns"},  {1e3, "us"},   {1e6, "ms"},
                                   {1e9, "s"}, {60e9, "min"}, {3600e9, "h"}};
    return scaled((double)nanoseconds, scales, COUNT_OF(scales));
}

figure figure_bytes(double bytes)
{
    static const scale scales[] = {{1, "B"}, {1e3, "kB"}, {1e6, "MB"}, {1e9, "GB"}};
    return scaled(bytes, scales, COUNT_OF(scales));
}

figure figure_share(int64_t part, int64_t whole)
{
    figure result;
    snprintf(result.text, sizeof result.text, "%.1f%%",
             whole > 0 ? 100 * (double)part / (double)whole : 0);
    return result;
}
