// Long calls, which go without the GIL and still answer Python.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>
#include <optional>

#include "core/host.hpp"
#include "core/listener.hpp"

namespace undula::python {

namespace nb = nanobind;

/// Passes one call's progress and warnings to a Python object's `progress` and `warn`.
///
/// Ctrl-C, or an exception from either method, stops the work at its next report, so that its state stays
/// whole. The exception is raised once the work has returned.
class Call {
public:
    explicit Call(nb::handle observer) : observer_(observer) {}

    Listener listener();
    /// Raises what stopped the work, if anything did.
    void finish();

private:
    template <class Tell>
    void relay(const Tell& tell);

    nb::handle observer_;
    std::optional<nb::python_error> interruption_;
    Stopwatch since_report_;
};

/// Runs `work` without the GIL, and one at a time with others of the same mutex.
template <class Work>
auto in_turn(std::recursive_mutex& mutex, const Work& work) {
    const nb::gil_scoped_release release;
    const std::scoped_lock lock(mutex);
    return work();
}

/// One of the library's objects, which any of Python's threads may use.
template <class T>
class Shared {
public:
    /// `make(listener)` gives the object.
    template <class Make>
    Shared(nb::handle observer, const Make& make) {
        call(observer, [&](const Listener& listener) { object_.emplace(make(listener)); });
    }

    /// Runs `work(object)` without the GIL.
    template <class Work>
    auto use(const Work& work) {
        return in_turn(mutex_, [&] { return work(*object_); });
    }

    /// The same for `work(object, listener)`, which gives nothing.
    template <class Work>
    void use(nb::handle observer, const Work& work) {
        call(observer, [&](const Listener& listener) { work(*object_, listener); });
    }

private:
    template <class Work>
    void call(nb::handle observer, const Work& work) {
        Call current(observer);
        in_turn(mutex_, [&] { work(current.listener()); });
        current.finish();
    }

    std::recursive_mutex mutex_;
    std::optional<T> object_;
};

}  // namespace undula::python
