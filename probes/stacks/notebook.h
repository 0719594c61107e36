/* Names a Jupyter cell as the notebook does. Its code's own file name is a hash, in a folder that
 * does not exist. */
#ifndef GB_STACKS_NOTEBOOK_H
#define GB_STACKS_NOTEBOOK_H

typedef struct gb_cell_name {
    char text[40]; /* as in "<cell In[3]>", or empty if the file is no cell's */
} gb_cell_name;

/* Needs the GIL. */
gb_cell_name gb_notebook_cell(const char *file);

#endif
