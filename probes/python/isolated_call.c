#include "probes/python/isolated_call.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probes/recorder/block.h"
#include "probes/recorder/recorder.h"

static py_object *failure_judge;

static int raise_now(void *exception)
{
    py.PyErr_Restore(py.PyObject_GetAttrString(exception, "__class__"), exception, NULL);
    return -1;
}

/* Only the main thread runs pending calls. Others can only have been sent a bare class. */
static void raise_later(py_object *type, py_object *exception)
{
    if (syscall(SYS_gettid) != getpid()) {
        py.PyThreadState_SetAsyncExc((unsigned long)pthread_self(), type);
        return;
    }
    py.Py_IncRef(exception);
    py.Py_AddPendingCall(raise_now, exception);
}

static bool is_interruption(py_object *type)
{
    return !py.PyErr_GivenExceptionMatches(type, *py.PyExc_Exception);
}

void gb_settle_exception(void)
{
    py_object *type, *exception, *traceback, *answer = NULL;
    py.PyErr_Fetch(&type, &exception, &traceback);
    py.PyErr_NormalizeException(&type, &exception, &traceback);
    if (failure_judge != NULL && !is_interruption(type))
        answer = py.PyObject_CallFunctionObjArgs(
            failure_judge, exception, traceback != NULL ? traceback : py._Py_NoneStruct, NULL);
    py.PyErr_Clear();
    if (answer == NULL)
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "the Python adapter failed or was interrupted, and may "
                               "have missed a compile");
    if (is_interruption(type) || answer == exception)
        raise_later(type, exception);
    py.Py_DecRef(answer);
    py.Py_DecRef(traceback);
    py.Py_DecRef(exception);
    py.Py_DecRef(type);
}

py_object *gb_call_isolated(py_object *callback, py_object *arguments, py_object *keywords)
{
    py_object *result = arguments != NULL ? py.PyObject_Call(callback, arguments, keywords) : NULL;
    if (result == NULL)
        gb_settle_exception();
    py.Py_DecRef(arguments);
    return result;
}

py_object *gb_host_on_failure(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    if (!py.PyArg_ParseTuple(arguments, "O", &failure_judge))
        return NULL;
    py.Py_IncRef(failure_judge);
    return py_none();
}

static py_object *call_guarded(py_object *state, py_object *arguments, py_object *keywords)
{
    if (!gb_is_recording())
        return py_none();
    py.Py_IncRef(arguments);
    py.Py_DecRef(gb_call_isolated(py.PyTuple_GetItem(state, 0), arguments, keywords));
    return py_none();
}

py_object *gb_host_guarded(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    static const py_method method = {"guarded", call_guarded, PY_ANY_ARGUMENTS, NULL};
    py.Py_IncRef(arguments);
    return py_closure(&method, arguments);
}

static py_object *call_observed(py_object *state, py_object *arguments, py_object *keywords)
{
    if (!gb_is_recording())
        return py.PyObject_Call(py.PyTuple_GetItem(state, 0), arguments, keywords);
    py.Py_IncRef(arguments);
    py_object *after = gb_call_isolated(py.PyTuple_GetItem(state, 1), arguments, keywords);
    py_object *result = py.PyObject_Call(py.PyTuple_GetItem(state, 0), arguments, keywords);
    py_object *type, *exception, *traceback;
    py.PyErr_Fetch(&type, &exception, &traceback);
    if (after != NULL && after != py._Py_NoneStruct) {
        py_object *outcome = py.Py_BuildValue("(O)", result != NULL ? result : type);
        py.Py_DecRef(gb_call_isolated(after, outcome, NULL));
    }
    py.Py_DecRef(after);
    py.PyErr_Restore(type, exception, traceback);
    return result;
}

py_object *gb_host_observed(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    static const py_method method = {"observed", call_observed, PY_ANY_ARGUMENTS, NULL};
    py_object *real, *before;
    if (!py.PyArg_ParseTuple(arguments, "OO", &real, &before))
        return NULL;
    py.Py_IncRef(arguments);
    return py_closure(&method, arguments);
}
