/* A library for `habits unloads`. */
#include "miniflow.h"

mf_node *twice(mf_node *node)
{
    return mf_add(node, node);
}
