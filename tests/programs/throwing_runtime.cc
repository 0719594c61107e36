// Stands in for a TensorFlow that throws, as the real one does when memory runs out. It is built
// twice: as the runtime, and with CALLER as the C++ code that catches.
#include <cstddef>
#include <stdexcept>
#include <thread>

extern "C" {
void *TF_NewGraph();
void *TF_NewOperation(void *graph, const char *type, const char *name);
void *TF_FinishOperation(void *description, void *status);

#ifdef CALLER
int count_exceptions()
{
    void *graph = TF_NewGraph();
    int caught = 0;
    // Each on a thread of its own, which would wait for ever for a lock that the last one kept.
    for (int i = 0; i < 3; i++)
        std::thread([&] {
            try {
                TF_FinishOperation(TF_NewOperation(graph, "NoOp", "op"), nullptr);
            } catch (const std::runtime_error &) {
                caught++;
            }
        }).join();
    return caught;
}
#else
static int object;

void *TF_NewGraph()
{
    return &object;
}

void *TF_NewStatus()
{
    return &object;
}

void *TF_GraphNextOperation(void *, size_t *)
{
    return nullptr;
}

void *TF_NewOperation(void *, const char *, const char *)
{
    return &object;
}

void *TF_FinishOperation(void *, void *)
{
    throw std::runtime_error("no");
}
#endif
}
