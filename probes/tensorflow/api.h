/* TensorFlow's C API, as far as we hook or call it. Declared here so that the build needs no
 * TensorFlow. Everything is as in 1.14 and later, unless it says otherwise. */
#ifndef GB_TENSORFLOW_API_H
#define GB_TENSORFLOW_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "probes/base/guest.h"

typedef struct TF_Function TF_Function;
typedef struct TF_Graph TF_Graph;
typedef struct TF_Operation TF_Operation;
typedef struct TF_OperationDescription TF_OperationDescription;
typedef struct TF_Session TF_Session;
typedef struct TF_Status TF_Status;
typedef struct TF_Tensor TF_Tensor;

typedef struct TF_Buffer {
    const void *data;
    size_t length;
    void (*data_deallocator)(void *data, size_t length);
} TF_Buffer;

/* TF_Input has the same layout. */
typedef struct TF_Output {
    TF_Operation *oper;
    int index;
} TF_Output;

typedef struct TF_WhileParams {
    int ninputs;
    TF_Graph *cond_graph;
    const TF_Output *cond_inputs;
    TF_Output cond_output;
    TF_Graph *body_graph;
    const TF_Output *body_inputs;
    TF_Output *body_outputs;
    const char *name;
} TF_WhileParams;

/* The functions that we only call, always through TF_REAL. */
TF_Status *TF_NewStatus(void);
void TF_DeleteStatus(TF_Status *status);
void TF_SetStatus(TF_Status *status, int code, const char *message);
int TF_GetCode(const TF_Status *status);
TF_Buffer *TF_NewBuffer(void);
void TF_DeleteBuffer(TF_Buffer *buffer);
size_t TF_DataTypeSize(int type);
size_t TF_TensorByteSize(const TF_Tensor *tensor);
const char *TF_FunctionName(TF_Function *function);
TF_Operation *TF_GraphNextOperation(TF_Graph *graph, size_t *cursor);
TF_Operation *TF_GraphOperationByName(TF_Graph *graph, const char *name);
int TF_GraphGetTensorNumDims(TF_Graph *graph, TF_Output output, TF_Status *status);
void TF_GraphGetTensorShape(TF_Graph *graph, TF_Output output, int64_t *dimensions, int rank,
                            TF_Status *status);
const char *TF_OperationName(TF_Operation *operation);
const char *TF_OperationOpType(TF_Operation *operation);
int TF_OperationNumInputs(TF_Operation *operation);
int TF_OperationNumOutputs(TF_Operation *operation);
int TF_OperationGetControlInputs(TF_Operation *operation, TF_Operation **controls, int capacity);
TF_Output TF_OperationInput(TF_Output input);
int TF_OperationOutputType(TF_Output output);
void TF_OperationGetAttrValueProto(TF_Operation *operation, const char *name, TF_Buffer *value,
                                   TF_Status *status);

/* TensorFlow's own `function`, whose symbol is `name`. It is looked up on first use, since
 * TensorFlow is usually loaded long after we are. */
#define TF_REAL_NAMED(function, name)                                                   \
    __extension__({                                                                     \
        static void *_Atomic cached;                                                    \
        (__typeof__(&(function)))(cached != NULL ? cached : tf_resolve(&cached, name)); \
    })

#define TF_REAL(function) TF_REAL_NAMED(function, #function)

/* Never returns NULL. Our exports let a program find a TensorFlow function where there is no
 * TensorFlow; it then gets a message on standard error, and a function that returns 0. */
void *tf_resolve(void *_Atomic *cached, const char *name);

/* Whether any call has come through a hook. */
bool tf_was_called(void);

#endif
