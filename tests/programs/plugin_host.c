/* A C program that loads C++, as Python does. usage: plugin_host LIBRARY FUNCTION */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*function)(void) = library != NULL ? dlsym(library, argv[2]) : NULL;
    if (function == NULL)
        return 2;
    printf("%d\n", function());
    return 0;
}
