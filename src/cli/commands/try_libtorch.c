/* graphbloat --try-libtorch LIBRARY: lends the probe a process for its self-test, where the job is
 * no Python that could be started again. Only the probe runs this, with itself preloaded. */
#include <dlfcn.h>
#include <unistd.h>

#include "src/cli/commands/commands.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

int try_libtorch_main(int argc, char **argv)
{
    int (*try_library)(const char *path) = dlsym(RTLD_DEFAULT, "gb_pytorch_try_library");
    if (argc == 2 && try_library != NULL)
        _exit(try_library(argv[1])); /* libtorch's destructors are no part of the test */
    say("%s is for the probe's own use", argv[0]);
    return STATUS_BAD_INPUT;
}
