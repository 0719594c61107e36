/* Lazy stand-ins for libgcc's unwinding functions.
 *
 * C++ exceptions pass through our hooks, and running our cleanups on the way takes two functions
 * of libgcc. These stand-ins fetch them when an exception is in flight, by which time the job has
 * loaded it, so that a process that throws nothing does not pay for loading one more library. */
#include <dlfcn.h>
#include <unwind.h>

static void *from_libgcc(const char *name)
{
    return dlsym(dlopen("libgcc_s.so.1", RTLD_NOW), name);
}

_Unwind_Reason_Code __gcc_personality_v0(int version, _Unwind_Action actions,
                                         _Unwind_Exception_Class class,
                                         struct _Unwind_Exception *exception,
                                         struct _Unwind_Context *context)
{
    __typeof__(&__gcc_personality_v0) real = from_libgcc("__gcc_personality_v0");
    return real(version, actions, class, exception, context);
}

/* unwind.h declares the name as public, and ours must stay hidden. */
void resume_unwinding(struct _Unwind_Exception *exception) __asm__("_Unwind_Resume");
void resume_unwinding(struct _Unwind_Exception *exception)
{
    __typeof__(&resume_unwinding) real = from_libgcc("_Unwind_Resume");
    real(exception);
}
