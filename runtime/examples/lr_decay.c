/* Fits y = slope * x + offset, one sample at a time, while the learning rate decays.
 *
 *     lr_decay naive    builds a new assign op for the rate at every step
 *     lr_decay fixed    builds it once, and feeds the rate
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "miniflow.h"

enum {
    STEPS = 5000
};

typedef struct model {
    mf_graph *graph;
    mf_node *x, *y, *rate, *new_rate, *set_rate;
    mf_node *updates[2];
} model;

static model build_model(void)
{
    model m = {.graph = mf_graph_new()};
    m.x = mf_placeholder(m.graph, MF_FLOAT32, MF_SCALAR);
    m.y = mf_placeholder(m.graph, MF_FLOAT32, MF_SCALAR);
    m.rate = mf_variable(mf_scalar(m.graph, 0));
    m.new_rate = mf_placeholder(m.graph, MF_FLOAT32, MF_SCALAR);
    m.set_rate = mf_assign(m.rate, m.new_rate);

    mf_node *slope = mf_variable(mf_scalar(m.graph, 0));
    mf_node *offset = mf_variable(mf_scalar(m.graph, 0));
    mf_node *step = mf_mul(m.rate, mf_sub(mf_add(mf_mul(slope, m.x), offset), m.y));
    m.updates[0] = mf_assign(slope, mf_sub(slope, mf_mul(step, m.x)));
    m.updates[1] = mf_assign(offset, mf_sub(offset, step));
    return m;
}

static bool train(const model *m, mf_session *session, bool is_naive)
{
    mf_node *initializer = mf_initializer(m->graph);
    mf_tensor fit[2];
    bool ok = mf_run(session, NULL, 0, &initializer, 1, NULL);
    for (int step = 0; ok && step < STEPS; step++) {
        float rate = 0.1F * powf(0.999F, (float)step);
        if (is_naive) {
            mf_node *set_rate = mf_assign(m->rate, mf_scalar(m->graph, rate));
            ok = mf_run(session, NULL, 0, &set_rate, 1, NULL);
        } else {
            mf_feed feed = {m->new_rate, {MF_FLOAT32, MF_SCALAR, &rate}};
            ok = mf_run(session, &feed, 1, &m->set_rate, 1, NULL);
        }
        float x = sinf((float)step), y = 3 * x + 0.5F;
        mf_feed sample[] = {{m->x, {MF_FLOAT32, MF_SCALAR, &x}},
                            {m->y, {MF_FLOAT32, MF_SCALAR, &y}}};
        ok = ok && mf_run(session, sample, 2, m->updates, 2, fit);
    }
    if (ok)
        printf("y = %.3f x + %.3f\n", *(const float *)fit[0].data, *(const float *)fit[1].data);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "naive") != 0 && strcmp(argv[1], "fixed") != 0)) {
        fputs("usage: lr_decay naive|fixed\n", stderr);
        return 2;
    }
    model m = build_model();
    mf_session *session = mf_session_new(m.graph);
    bool ok = train(&m, session, strcmp(argv[1], "naive") == 0);
    if (!ok)
        fprintf(stderr, "lr_decay: %s\n", mf_error());
    mf_session_free(session);
    mf_graph_free(m.graph);
    return ok ? 0 : 1;
}
