#include "probes/base/private_stack.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "probes/base/guest.h"

enum {
    GUARD_SIZE = 64 * 1024, /* the largest page */
    STACK_SIZE = GUARD_SIZE + 256 * 1024,
    SPARES = 16,
};

/* Calls function(argument) with the stack pointer at `top`. swapcontext would end a backtrace. */
void gb_switch_and_call(void *argument, void (*function)(void *), char *top)
    __attribute__((visibility("hidden")));

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".type gb_switch_and_call, %function\n"
        "gb_switch_and_call:\n"
        ".cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
#elif defined(__aarch64__)
        "stp x29, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov x29, sp\n"
        ".cfi_def_cfa_register x29\n"
        "mov sp, x2\n"
        "blr x1\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
        ".cfi_def_cfa sp, 0\n"
        ".cfi_restore x29\n"
        ".cfi_restore x30\n"
#else
#error "graphbloat cannot switch stacks on this architecture"
#endif
        "ret\n"
        ".cfi_endproc\n"
        ".size gb_switch_and_call, . - gb_switch_and_call\n"
        ".popsection");

static char *_Atomic spares[SPARES];

static char *take_stack(void)
{
    for (int i = 0; i < SPARES; i++) {
        char *spare = spares[i] != NULL ? atomic_exchange(&spares[i], NULL) : NULL;
        if (spare != NULL)
            return spare;
    }
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    return stack;
}

static void return_stack(char *stack)
{
    for (int i = 0; i < SPARES; i++)
        if (atomic_compare_exchange_strong(&spares[i], &(char *){NULL}, stack))
            return;
    munmap(stack, STACK_SIZE);
}

/* No handler runs meanwhile: a garbage collector's would find its thread outside its stack. */
bool gb_call_on_private_stack(void (*function)(void *argument), void *argument)
{
    GB_NO_SIGNALS;
    char *stack = take_stack();
    if (stack == NULL)
        return false;
    gb_switch_and_call(argument, function, stack + STACK_SIZE);
    return_stack(stack);
    return true;
}
