/* Enters each new node in the node table, with its inputs, its step and the tensors that it saves.
 * These take the table's lock themselves. */
#ifndef GB_PYTORCH_BIRTHS_H
#define GB_PYTORCH_BIRTHS_H

#include "probes/pytorch/node_table.h"

/* The calling thread has begun to construct a node, whose op may now save tensors. */
void births_note_construction(void);

/* `in_pass` is the site of the pass that the thread works for. With none, this may take the GIL. */
void births_add(const torch_node *born, const torch_tensor *output, site_stats *in_pass);

/* A node saved `given`. It holds `kept`, which has no storage if hooks have packed it. `work` is
 * the table's from before. */
void births_add_saved(const torch_tensor *given, const torch_tensor *kept, uint64_t work);

#endif
