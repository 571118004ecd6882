#pragma once

namespace undula {

/// Names a phase of a run for as long as it lives: on a profiler's timeline (an NVTX range), and in the
/// account that a thread prints at the end of its outermost phase if UNDULA_TRACE is 1.
class Trace {
public:
    explicit Trace(const char* name);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace();

private:
    const char* outer_;
};

}  // namespace undula
