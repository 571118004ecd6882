// When Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack, which would abort
// the process in a destructor. These guards let such a thread sleep instead, as Python 3.14 itself does.
#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace undula::python {

template <class Ask>
auto or_sleep(const Ask& ask) {
    try {
        return ask();
    } catch (const abi::__forced_unwind&) {
        while (true) pause();
    }
}

class WithoutGil {
public:
    WithoutGil() = default;
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() {
        or_sleep([this] { PyEval_RestoreThread(state_); });
    }

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
public:
    WithGil() {
        while (Py_IsInitialized() == 0) pause();
        state_ = or_sleep(PyGILState_Ensure);
    }
    WithGil(const WithGil&) = delete;
    WithGil& operator=(const WithGil&) = delete;
    ~WithGil() { PyGILState_Release(state_); }

private:
    PyGILState_STATE state_;
};

}  // namespace undula::python
