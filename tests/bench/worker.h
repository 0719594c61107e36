/* A worker's side of bench.py's protocol. It reads a count from each line of its input, does its
 * work that many times, and answers with the seconds for one and a figure that the work gave. */
#ifndef TESTS_BENCH_WORKER_H
#define TESTS_BENCH_WORKER_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* 0 at the end of the input. */
static inline long next_count(void)
{
    char line[32];
    return fgets(line, sizeof line, stdin) != NULL ? strtol(line, NULL, 10) : 0;
}

static inline void answer(double seconds, long count, double figure)
{
    printf("%g %.9g\n", seconds / (double)count, figure);
    fflush(stdout);
}

#endif
