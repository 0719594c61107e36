/* Trains a model whose nodes have name scopes, and never frees its session. */
#include <miniflow.h>

static mf_session *session; /* so that a leak checker can reach it */

int main(void)
{
    mf_graph *graph = mf_graph_new();
    mf_node *weight = mf_name(mf_variable(mf_scalar(graph, 1)), "net/weight");
    mf_node *output = mf_name(mf_tanh(weight), "net/out/tanh"); /* SQUASH */
    mf_node *train = mf_sgd(mf_square(output), mf_scalar(graph, 0.1F));
    mf_node *initializer = mf_initializer(graph);
    session = mf_session_new(graph);
    bool ok = mf_run(session, NULL, 0, &initializer, 1, NULL);
    for (int step = 0; ok && step < 50; step++)
        ok = mf_run(session, NULL, 0, &train, 1, NULL);
    return !ok;
}
