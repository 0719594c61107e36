/* Looks for a process of the job that has loaded a runtime but does not record into its capture, as
 * happens to a child that is started with an environment of its own. */
#ifndef SRC_COLLECT_STRAYS_H
#define SRC_COLLECT_STRAYS_H

/* Returns a sentence about one such descendant of `pid`, for the caller to free, or NULL. */
char *find_stray(int pid);

#endif
