#include "device/trace.hpp"

#if UNDULA_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace undula {

#if UNDULA_WITH_CUDA
Trace::Trace(const char* name) {
    nvtxRangePushA(name);
}

Trace::~Trace() {
    nvtxRangePop();
}
#else
Trace::Trace(const char*) {}
Trace::~Trace() = default;
#endif

}  // namespace undula
