// Raises findings in Python. A C++ exception cannot carry them there, since a kernel may be launched through
// ctypes or from a function that may not throw. So the exception is set for the thread as Ctrl-C's is, and
// Python raises it as soon as the call that launched returns.
#include <Python.h>

#include "aicsim/framework.h"

namespace aicsim::npu {
namespace {

PyObject* on_news = nullptr;  // _findings.on_news

// Returns the current exception, which is then no longer set.
PyObject* take_exception() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return value;
}

void call_python(const char* news) {
  const unsigned long thread = PyThread_get_thread_ident();
  PyThreadState_SetAsyncExc(thread,
                            nullptr);  // An earlier launch's exception must not go off inside on_news.
  PyObject* raiser = PyObject_CallFunction(on_news, "y", news);
  if (raiser == nullptr) {
    PyObject* interruption = take_exception();
    raiser = PyObject_CallFunction(on_news, "yO", news, interruption);
    Py_DECREF(interruption);
  }
  if (raiser == nullptr) return PyErr_WriteUnraisable(on_news);
  if (raiser != Py_None) PyThreadState_SetAsyncExc(thread, raiser);
  Py_DECREF(raiser);
}

bool tell_python(const char* news) {
  if (Py_IsInitialized() == 0) return false;
  const PyGILState_STATE lock = PyGILState_Ensure();
  // A thread that runs no Python, such as autograd's, leaves the news for the next call on one that does.
  const bool can_raise = PyEval_GetFrame() != nullptr && PyErr_Occurred() == nullptr;
  if (can_raise) call_python(news);
  PyGILState_Release(lock);
  return can_raise;
}

}  // namespace

extern "C" void aicsim_npu_listen(PyObject* listener) {
  on_news = listener;
  aicsim_set_listener(tell_python);
}

}  // namespace aicsim::npu
