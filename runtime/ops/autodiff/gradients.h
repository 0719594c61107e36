/* Reverse-mode differentiation, which builds the gradients as more nodes. */
#ifndef MF_OPS_AUTODIFF_GRADIENTS_H
#define MF_OPS_AUTODIFF_GRADIENTS_H

#include "miniflow.h"

typedef struct mf_partial {
    mf_node *node;
    mf_node *gradient; /* of the loss, for that node */
    bool varies;       /* with a node whose gradient is wanted */
} mf_partial;

/* The variables that the loss has a gradient for, of which there is at least one. The caller frees
 * the list. */
mf_partial *mf_variable_gradients(mf_node *loss, int *count);

#endif
