/* Names a source file in a way that is the same in every checkout. */
#ifndef SRC_SOURCE_REPOSITORY_H
#define SRC_SOURCE_REPOSITORY_H

/* Returns the end of `file` that names it within the job's repository, or else within its own, or
 * else within the job's directory. Returns NULL for NULL, and for a file that is in none of them.
 */
const char *short_name(const char *file, const char *job_directory);

#endif
