/* Formats numbers for people. Each result is returned by value, so its text can go straight into a
 * printf. */
#ifndef REPORT_BASE_FIGURES_H
#define REPORT_BASE_FIGURES_H

#include <stdint.h>

typedef struct figure {
    char text[64];
} figure;

figure figure_count(int64_t count);                    /* 1,200 */
figure figure_amount(double count, const char *units); /* 1 node, 2.5 nodes, 1,200 nodes */
figure figure_duration(int64_t nanoseconds);           /* 4.1 ms */
figure figure_bytes(double bytes);                     /* 131 kB */
figure figure_share(int64_t part, int64_t whole);      /* 12.5% */

#endif
