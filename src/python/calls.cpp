#include "python/calls.hpp"

#include "python/values.hpp"

namespace undula::python {

template <class Tell>
void Call::relay(const Tell& tell) {
    if (interruption_) return;
    const WithGil gil;
    try {
        if (PyErr_CheckSignals() != 0) nb::raise_python_error();
        or_sleep(tell);
    } catch (nb::python_error& error) {
        interruption_.emplace(std::move(error));
    }
}

Listener Call::listener() {
    constexpr double least_interval = 0.05;  // another thread may keep the GIL for 5 ms
    return {.on_progress =
                [this](const Progress& now) {
                    if (since_report_.seconds() > least_interval) {
                        relay([&] {
                            observer_.attr("progress")(now.done, now.total, now.seconds,
                                                       nb::str(now.unit.data(), now.unit.size()));
                        });
                        since_report_ = {};
                    }
                    return !interruption_;
                },
            .on_warning =
                [this](const std::string& warning) {
                    relay([&] { observer_.attr("warn")(to_python(warning)); });
                }};
}

void Call::finish() {
    if (interruption_) throw std::move(*interruption_);
}

}  // namespace undula::python
