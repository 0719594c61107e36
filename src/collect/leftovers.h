/* Collects what a job left in its spool when no collector stayed to the end. */
#ifndef SRC_COLLECT_LEFTOVERS_H
#define SRC_COLLECT_LEFTOVERS_H

#include "src/collect/collector.h"

/* Stores all that a locked spool with a job page holds now. Never returns COLLECT_BEHIND. */
progress collect_spool(const spool *locked, const char *capture, problem *trouble);

/* Brings a capture up to date, or waits for the collector that is doing so. Succeeds if there is
 * nothing to do. */
bool collect_leftovers(const char *capture, problem *trouble);

#endif
