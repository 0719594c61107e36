/* Large products go to oneDNN, the fastest BLAS that `make bench` tries. It takes a tenth of a
 * second to start, and starts threads, so it is loaded only when the first large product comes. */
#include "runtime/ops/cpu/product.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "runtime/core/error.h"
#include "runtime/ops/cpu/vector.h"

enum {
    SMALL_PRODUCT = 8192 /* multiplications, which a plain loop does in a microsecond or two */
};

static int (*sgemm)(char flip_a, char flip_b, int64_t m, int64_t n, int64_t k, float alpha,
                    const float *a, int64_t a_stride, const float *b, int64_t b_stride, float beta,
                    float *c, int64_t c_stride);
static void (*set_thread_count)(int count);

/* OpenMP's threads do not survive a fork, and the child would wait for them for ever. */
static void keep_to_one_thread(void)
{
    set_thread_count(1);
}

static void load_blas(void)
{
    /* Some systems put the minor version in the soname. The last name is a link to any. */
    static const char *const names[] = {"libdnnl.so.3", "libdnnl.so.2", "libdnnl.so"};
    void *library = NULL;
    for (size_t i = 0; library == NULL && i < sizeof names / sizeof *names; i++)
        library = dlopen(names[i], RTLD_LAZY);
    if (library == NULL)
        return;
    sgemm = dlsym(library, "dnnl_sgemm");
    set_thread_count = dlsym(library, "omp_set_num_threads");
    if (set_thread_count != NULL)
        pthread_atfork(NULL, NULL, keep_to_one_thread);
}

static bool multiply_large(const mf_product *p)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_blas);
    if (sgemm == NULL)
        return mf_fail("cannot load oneDNN (libdnnl.so); install libdnnl-dev");
    int64_t m = (int64_t)p->rows, n = (int64_t)p->columns, k = (int64_t)p->depth;
    int status = sgemm(p->flips_left ? 'T' : 'N', p->flips_right ? 'T' : 'N', m, n, k, 1, p->left,
                       p->flips_left ? m : k, p->right, p->flips_right ? k : n, 0, p->result, n);
    return status == 0 ||
           mf_fail("oneDNN %s (status %d)", status == 1 ? "ran out of memory" : "failed", status);
}

MF_VECTORISED static void multiply_small(const mf_product *p)
{
    size_t rows = p->rows, columns = p->columns, depth = p->depth;
    memset(p->result, 0, rows * columns * sizeof(float));
    for (size_t row = 0; row < rows; row++) {
        float *restrict sums = p->result + row * columns;
        for (size_t k = 0; k < depth; k++) {
            float factor = p->left[p->flips_left ? k * rows + row : row * depth + k];
            if (p->flips_right)
                for (size_t column = 0; column < columns; column++)
                    sums[column] += factor * p->right[column * depth + k];
            else
                for (size_t column = 0; column < columns; column++)
                    sums[column] += factor * p->right[k * columns + column];
        }
    }
}

bool mf_multiply(const mf_product *product)
{
    if (product->rows * product->columns * product->depth > SMALL_PRODUCT)
        return multiply_large(product);
    multiply_small(product);
    return true;
}
