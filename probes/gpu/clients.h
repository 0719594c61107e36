/* Redirects the calls that the job's own libraries make to CUPTI. */
#ifndef GB_GPU_CLIENTS_H
#define GB_GPU_CLIENTS_H

/* Does so in each loaded module that links the CUPTI which we use, but for the one that holds
 * `replacement`. */
void gb_redirect_cupti_clients(const char *function, void *replacement);

#endif
