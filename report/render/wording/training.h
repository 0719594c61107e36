/* The wording of the training profile that the formats share. */
#ifndef REPORT_RENDER_WORDING_TRAINING_H
#define REPORT_RENDER_WORDING_TRAINING_H

#include "report/render/wording/phrases.h"

typedef ARRAY(const char *) sentences;

/* What stands out about the job's steps. The context's pool owns the result. */
sentences remarks_on_steps(phrase_context *words);

/* "encoder.layers.0 (Block), and 5 like it". An outermost module has its model's name. */
const char *phrase_module(phrase_context *words, const module_profile *module);

/* Like phrase_location, but an installed file's path begins with its package. */
const char *phrase_short_location(phrase_context *words, const frame *location);

/* What the job's runtime calls things. A job with several runtimes gets general words. */
typedef struct vocabulary {
    const char *runs;      /* as a heading */
    const char *run;       /* in a sentence */
    const char *signature; /* what one run computes, as a heading */
    const char *units;     /* as a heading */
} vocabulary;

vocabulary vocabulary_of(const report *result);

#endif
