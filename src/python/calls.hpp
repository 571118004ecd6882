// Long calls, which go without the GIL and still answer Python.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>
#include <optional>
#include <utility>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "python/gil.hpp"
#include "undula/error.hpp"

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
    const WithoutGil released;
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
        Call call(observer);
        in_turn(mutex_, [&] { object_.emplace(make(call.listener())); });
        call.finish();
    }

    /// Runs `work(object)` without the GIL.
    template <class Work>
    auto use(const Work& work) {
        return in_turn(mutex_, [&] {
            if (is_busy_)
                throw Error(
                    "it is in the middle of a call; only a function given as `progress` may use it "
                    "meanwhile");
            const Marked busy(is_busy_, true);
            return work(*object_);
        });
    }

    /// The same for `work(object, listener)`, which gives nothing.
    template <class Work>
    void use(nb::handle observer, const Work& work) {
        Call call(observer);
        Listener listener = call.listener();
        listener.on_progress = [this, relay = listener.on_progress](const Progress& now) {
            const Marked at_rest(is_busy_, false);
            return relay(now);
        };
        use([&](T& object) { work(object, listener); });
        call.finish();
    }

private:
    /// Gives a flag a value for a while.
    class Marked {
    public:
        Marked(bool& flag, bool value) : flag_(&flag), before_(std::exchange(flag, value)) {}
        Marked(const Marked&) = delete;
        Marked& operator=(const Marked&) = delete;
        ~Marked() { *flag_ = before_; }

    private:
        bool* flag_;
        bool before_;
    };

    std::recursive_mutex mutex_;
    bool is_busy_ = false;  ///< A function of the case may call back on the same thread.
    std::optional<T> object_;
};

}  // namespace undula::python
