#pragma once

namespace undula {

/// Names a phase of a run on a profiler's timeline (an NVTX range), for as long as it lives.
class Trace {
public:
    explicit Trace(const char* name);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace();
};

}  // namespace undula
