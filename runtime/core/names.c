/* The names of nodes, by which they are found in a loaded graph and called in messages. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/graph.h"

mf_text mf_label(const mf_node *node)
{
    mf_text label;
    if (node->name != NULL)
        snprintf(label.text, sizeof label.text, "%s \"%.60s\"", node->op->name, node->name);
    else
        snprintf(label.text, sizeof label.text, "%s_%u", node->op->name, node->index + 1);
    return label;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const mf_node *)left)->name, ((const mf_node *)right)->name);
}

static bool enter_name(mf_node *node, const char *name)
{
    if (name == NULL || name[0] == '\0')
        return mf_fail("a name cannot be empty");
    if (node->name != NULL)
        return mf_fail("it has a name already");
    node->name = strdup(name);
    mf_node **owner = node->name != NULL ? tsearch(node, &node->graph->names, compare_names) : NULL;
    if (owner != NULL && *owner == node) {
        gb_node_named(&node->graph->watched, node->index + 1, name);
        return true;
    }
    free(node->name);
    node->name = NULL;
    return owner == NULL ? mf_fail("out of memory for its name")
                         : mf_fail("its name is taken by %s", mf_label(*owner).text);
}

mf_node *mf_name(mf_node *node, const char *name)
{
    if (node == NULL || enter_name(node, name))
        return node;
    mf_blame(mf_label(node).text);
    return NULL;
}

mf_node *mf_find(const mf_graph *graph, const char *name)
{
    if (graph == NULL)
        return NULL;
    mf_node wanted = {.name = (char *)(name != NULL ? name : "")};
    mf_node **found = tfind(&wanted, &graph->names, compare_names);
    if (found == NULL)
        mf_fail("the graph has no node named \"%s\"", wanted.name);
    return found != NULL ? *found : NULL;
}
