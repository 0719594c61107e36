/* Ops that only gradients need. They take shapes from other nodes, so a batch size may be unknown.
 */
#ifndef MF_OPS_AUTODIFF_BACKWARD_H
#define MF_OPS_AUTODIFF_BACKWARD_H

#include "miniflow.h"

enum {
    MF_SPREAD_DIVIDES = 1 /* a flag of a spread */
};

/* Undoes a reduction of `like` along `axis`, by repeating `x`, or by dividing it evenly. */
mf_node *mf_spread(mf_node *x, mf_node *like, int axis);
mf_node *mf_share_out(mf_node *x, mf_node *like, int axis);

/* Undoes a broadcast of `like`, by summing `x`. */
mf_node *mf_sum_like(mf_node *x, mf_node *like);

/* The upstream gradient times the slope of an activation, given the activation's output. */
mf_node *mf_relu_gradient(mf_node *upstream, mf_node *y);
mf_node *mf_sigmoid_gradient(mf_node *upstream, mf_node *y);
mf_node *mf_tanh_gradient(mf_node *upstream, mf_node *y);

/* The same, given the input. */
mf_node *mf_abs_gradient(mf_node *upstream, mf_node *x);

#endif
