/* Loads the libraries that it is given, and prints how many calls of dlopen its first graph takes.
 */
#include <dlfcn.h>
#include <miniflow.h>
#include <stdio.h>

static int calls;

void *dlopen(const char *path, int flags)
{
    calls++;
    return ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (dlopen(argv[i], RTLD_NOW) == NULL)
            return 1;
    calls = 0;
    mf_graph_free(mf_graph_new());
    printf("%d\n", calls);
    return 0;
}
