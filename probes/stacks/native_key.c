#include "probes/stacks/native_key.h"

#include "probes/loader/modules.h"
#include "probes/spool/format.h"
#include "probes/spool/hash.h"
#include "probes/stacks/frame_rules.h"

#ifdef __x86_64__

/* A cached rule is one atomic word. From its lowest bit: `size`, `rbp_below`, `kind`, and the bits
 * of its return address that its set in the cache does not give. */
enum {
    BELOW_SHIFT = 20,
    KIND_SHIFT = 27,
    TAG_SHIFT = 29,
    SET_BITS = 12,
    SETS = 1 << SET_BITS,
    WAYS = 2,
};

static _Atomic uint64_t cache[WAYS][SETS];
static _Atomic uint64_t cached_generation;

static uint64_t bits(uint64_t word, int from, int to)
{
    return word >> from & ((UINT64_C(1) << (to - from)) - 1);
}

static gb_frame_rule unpack(uint64_t word)
{
    return (gb_frame_rule){(gb_frame_kind)bits(word, KIND_SHIFT, TAG_SHIFT),
                           bits(word, 0, BELOW_SHIFT), bits(word, BELOW_SHIFT, KIND_SHIFT)};
}

__attribute__((noinline, cold)) static uint64_t learn(uintptr_t address)
{
    gb_frame_rule rule = gb_frame_rule_at(address - 1); /* a call may end its function */
    uint64_t word = rule.size | rule.rbp_below << BELOW_SHIFT | (uint64_t)rule.kind << KIND_SHIFT;
    if (unpack(word).size != rule.size || unpack(word).rbp_below != rule.rbp_below ||
        word >> TAG_SHIFT != 0)
        word = (uint64_t)GB_FRAME_UNUSUAL << KIND_SHIFT;
    word |= address >> SET_BITS << TAG_SHIFT;
    if (word >> TAG_SHIFT == address >> SET_BITS)
        cache[1][address % SETS] = atomic_exchange(&cache[0][address % SETS], word);
    return word;
}

static gb_frame_rule rule_for(uintptr_t address)
{
    uint64_t word = atomic_load_explicit(&cache[0][address % SETS], memory_order_relaxed);
    if (__builtin_expect(word >> TAG_SHIFT != address >> SET_BITS, 0)) {
        word = atomic_load_explicit(&cache[1][address % SETS], memory_order_relaxed);
        if (word >> TAG_SHIFT != address >> SET_BITS)
            word = learn(address);
    }
    return unpack(word);
}

static void forget_unloaded_code(void)
{
    uint64_t generation = gb_modules_generation();
    if (generation == cached_generation)
        return;
    for (size_t way = 0; way < WAYS; way++)
        for (size_t set = 0; set < SETS; set++)
            atomic_store_explicit(&cache[way][set], 0, memory_order_relaxed);
    cached_generation = generation;
}

__attribute__((no_sanitize("address", "thread"))) uint64_t
gb_native_stack_key(const gb_caller *from, uint64_t seed)
{
    forget_unloaded_code();
    uintptr_t address = from->address, rsp = from->rsp, rbp = from->rbp;
    uint64_t hash = gb_hash(seed, address);
    for (int depth = 1; depth < GB_MAX_STACK_DEPTH; depth++) {
        gb_frame_rule rule = rule_for(address);
        if (__builtin_expect(rule.kind != GB_FRAME_FROM_RSP, 0)) {
            if (rule.kind == GB_FRAME_OUTERMOST)
                break;
            if (rule.kind == GB_FRAME_UNUSUAL || rbp < rsp)
                return 0;
            rsp = rbp;
        }
        rsp += rule.size;
        address = ((const uintptr_t *)rsp)[-1];
        if (rule.rbp_below != 0)
            rbp = *(const uintptr_t *)(rsp - rule.rbp_below);
        hash = gb_hash(hash, address);
    }
    return gb_key(hash);
}

#else

uint64_t gb_native_stack_key(const gb_caller *from, uint64_t seed)
{
    (void)from;
    (void)seed;
    return 0;
}

#endif
