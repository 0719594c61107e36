/* Arranges modules and name scopes as trees, in which each has its children's figures too. */
#include <sys/param.h>

#include "report/analysis/training/training.h"
#include "report/base/strings.h"

enum {
    MOST_DEPTH = 32, /* what is deeper counts with its ancestor at this depth */
    ALIKE_WITHIN_PERCENT = 5,
};

/* The links are indexes plus one, or 0. */
typedef struct branch {
    module_profile figures;
    size_t parent, first_child, last_child, next_sibling;
} branch;

typedef struct forest {
    TABLE(branch) branches;
    pool *memory;
} forest;

static branch *branch_at(const forest *all, size_t link)
{
    return link != 0 ? &all->branches.items[link - 1] : NULL;
}

/* Returns the link to the branch with this path, which it makes under `parent` if it is new. */
static size_t find_branch(forest *all, size_t parent, const char *model, const char *path)
{
    size_t known = all->branches.count;
    branch *found =
        table_get(all->branches, key_text(key_text(0, model), path), {.parent = parent});
    size_t link = (size_t)(found - all->branches.items) + 1;
    if (link <= known)
        return link;
    branch *above = branch_at(all, parent);
    found->figures.model = above != NULL ? above->figures.model : pool_copy(all->memory, model);
    found->figures.path = pool_copy(all->memory, path);
    if (above != NULL) {
        branch *last = branch_at(all, above->last_child);
        *(last != NULL ? &last->next_sibling : &above->first_child) = link;
        above->last_child = link;
        found->figures.depth = above->figures.depth + 1;
    }
    return link;
}

/* Adds the row's figures to its branch, and to each branch on the way there. */
static void add_row(forest *all, rows *row)
{
    const char *model = row_text(row, "model"), *whole = row_text(row, "path");
    char *path = checked(strdup(whole));
    const char *separators = row_has(row, "class") ? "." : "/";
    size_t link = 0, length = 0;
    for (int depth = 0; depth <= MOST_DEPTH; depth++) {
        path[length] = '\0';
        link = find_branch(all, link, model, path);
        module_profile *sums = &branch_at(all, link)->figures;
        sums->nodes += row_integer(row, "nodes");
        sums->saved_bytes += row_integer(row, "saved_bytes");
        sums->peak_bytes += row_integer(row, "peak_bytes");
        sums->forward_ns += row_integer(row, "forward_ns");
        sums->backward_ns += row_integer(row, "backward_ns");
        if ((path[length] = whole[length]) == '\0') {
            sums->class = pool_copy(all->memory, row_text(row, "class"));
            break;
        }
        length += 1 + strcspn(whole + length + 1, separators);
    }
    free(path);
}

static bool are_close(int64_t one, int64_t other, int percent)
{
    return 100 * ((double)MAX(one, other) - (double)MIN(one, other)) <=
           percent * (double)MAX(one, other);
}

/* The length of a path without the number at its end, as in "layers.3" or "dense_3". */
static size_t stem_of(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && strchr("0123456789_", path[length - 1]) != NULL)
        length--;
    return length;
}

/* Times are noisy, so only a layer that takes twice as long stands out. */
static bool are_alike(const module_profile *one, const module_profile *other)
{
    size_t stem = stem_of(one->path);
    return stem == stem_of(other->path) && strncmp(one->path, other->path, stem) == 0 &&
           (one->class == other->class || equals(one->class, other->class)) &&
           are_close(one->nodes, other->nodes, ALIKE_WITHIN_PERCENT) &&
           are_close(one->saved_bytes, other->saved_bytes, ALIKE_WITHIN_PERCENT) &&
           are_close(one->forward_ns + one->backward_ns, other->forward_ns + other->backward_ns,
                     50);
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static void list_tree(const forest *all, const branch *top, training_profile *training)
{
    push(training->modules, top->figures);
    branch *first = NULL;
    for (branch *child = branch_at(all, top->first_child); child != NULL;
         child = branch_at(all, child->next_sibling)) {
        bool repeats = first != NULL && are_alike(&first->figures, &child->figures);
        first = repeats ? first : child;
        first->figures.repeats += repeats;
        child->figures.is_repeat = repeats || top->figures.is_repeat;
    }
    for (const branch *child = branch_at(all, top->first_child); child != NULL;
         child = branch_at(all, child->next_sibling))
        list_tree(all, child, training);
}

static int by_size(const void *left_branch, const void *right_branch)
{
    const module_profile *left = &((const branch *)left_branch)->figures;
    const module_profile *right = &((const branch *)right_branch)->figures;
    int order = ORDER(right->nodes, left->nodes);
    order = order != 0 ? order : ORDER(right->peak_bytes, left->peak_bytes);
    return order != 0 ? order : strcmp(left->model, right->model);
}

void profile_modules(store *capture, training_profile *training, pool *memory)
{
    forest all = {.memory = memory};
    for (rows row = store_query(capture, "module_costs"); rows_next(&row);)
        add_row(&all, &row);
    /* A graph's scopes are not by step, so they cannot stand beside modules. */
    if (all.branches.count == 0 && training->steps.count == 0)
        for (rows row = store_query(capture, "scope_costs"); rows_next(&row);)
            add_row(&all, &row);
    ARRAY(branch) roots = {0};
    each (one, all.branches)
        if (one->parent == 0)
            push(roots, *one);
    sort(roots, by_size);
    each (root, roots) {
        list_tree(&all, root, training);
        training->has_module_times |= root->figures.forward_ns + root->figures.backward_ns > 0;
    }
    free(roots.items);
    table_free(all.branches);
}
