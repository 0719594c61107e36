/* Grows a graph from a function that is inlined twice over, in a loop that is unrolled. */
#include "miniflow.h"

static inline __attribute__((always_inline)) mf_node *square(mf_node *x)
{
    return mf_mul(x, x); /* BLOAT */
}

static inline __attribute__((always_inline)) bool show_square(mf_session *session, mf_node *x)
{
    mf_node *fetch = square(x);
    return mf_run(session, NULL, 0, &fetch, 1, NULL);
}

int main(void)
{
    mf_graph *graph = mf_graph_new();
    mf_node *x = mf_scalar(graph, 3);
    mf_session *session = mf_session_new(graph);
    bool ok = true;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) /* LOOP */
        ok &= show_square(session, x);
    mf_session_free(session);
    mf_graph_free(graph);
    return !ok;
}
