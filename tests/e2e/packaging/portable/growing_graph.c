/* A runtime in one file, which adds a node before each run. It links libdl and not libpthread. */
#include "graphbloat.h"

int main(void)
{
    gb_graph graph = gb_graph_open("growing");
    gb_session session = gb_session_open(&graph);
    for (uint64_t step = 1; step <= 50; step++) {
        gb_node_added(&graph, &(gb_node){.op = "Add", .position = step});
        gb_run run = gb_run_begin(&session);
        gb_run_end(&run, &(gb_plan){.key = step, .label = "sum", .newest = step}, step);
    }
    gb_session_close(&session);
    gb_graph_close(&graph);
    return 0;
}
