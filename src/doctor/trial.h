/* Runs one of the programs of trials.py, in a scratch folder that it removes again. */
#ifndef SRC_DOCTOR_TRIAL_H
#define SRC_DOCTOR_TRIAL_H

#include "report/base/problem.h"
#include "report/model/report.h"

enum {
    TRIAL_ABSENT = 77 /* the status of a program whose framework is not installed */
};

typedef struct trial {
    int status;           /* as a shell has it */
    char version[64];     /* empty if the program did not get as far as saying */
    char last_words[256]; /* the last line of its output */
    report seen;          /* all zeros unless it was watched. Free it with report_free. */
} trial;

/* Returns false if the interpreter cannot be started, or the capture cannot be made or read. */
bool trial_run(const char *python, const char *name, bool is_watched, trial *result,
               problem *trouble);

#endif
