/* The large matrix products of one MLP step and one LSTM step, in a BLAS. usage: blas LIBRARY */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#include "tests/bench/worker.h"

enum {
    MOST_ELEMENTS = 784 * 512,
    CBLAS_ROW_MAJOR = 101,
    CBLAS_PLAIN = 111 /* the next is "transposed" */
};

static const struct product {
    int repeats, m, n, k;
    bool flips_a, flips_b;
} products[] = {
    {1, 128, 512, 784, false, false}, {1, 784, 512, 128, true, false},
    {20, 32, 512, 256, false, false}, {20, 32, 256, 512, false, true},
    {20, 256, 512, 32, true, false},
};

static _Alignas(64) float a[MOST_ELEMENTS], b[MOST_ELEMENTS], c[MOST_ELEMENTS];

static int (*dnnl)(char, char, int64_t, int64_t, int64_t, float, const float *, int64_t,
                   const float *, int64_t, float, float *, int64_t);
static void (*cblas)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                     float, float *, int);

static void multiply(const struct product *p)
{
    int a_stride = p->flips_a ? p->m : p->k, b_stride = p->flips_b ? p->k : p->n;
    if (dnnl != NULL)
        dnnl(p->flips_a ? 'T' : 'N', p->flips_b ? 'T' : 'N', p->m, p->n, p->k, 1, a, a_stride, b,
             b_stride, 0, c, p->n);
    else
        cblas(CBLAS_ROW_MAJOR, CBLAS_PLAIN + p->flips_a, CBLAS_PLAIN + p->flips_b, p->m, p->n, p->k,
              1, a, a_stride, b, b_stride, 0, c, p->n);
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    if (library == NULL || ((dnnl = dlsym(library, "dnnl_sgemm")) == NULL &&
                            (cblas = dlsym(library, "cblas_sgemm")) == NULL))
        errx(2, "give a library that has dnnl_sgemm or cblas_sgemm");
    for (int i = 0; i < MOST_ELEMENTS; i++)
        a[i] = b[i] = (float)(i % 7);
    for (long count; (count = next_count()) > 0;) {
        double start = now(), figure = 0;
        for (long i = 0; i < count; i++) {
            for (size_t p = 0; p < sizeof products / sizeof *products; p++) {
                for (int repeat = 0; repeat < products[p].repeats; repeat++)
                    multiply(&products[p]);
                figure += c[1000];
            }
        }
        answer(now() - start, count, figure);
    }
}
