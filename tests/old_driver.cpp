// Preloaded into the program, this passes for an NVIDIA driver of the days of CUDA 11.8, as far as the
// runtime looks before it gives up.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int cuDriverGetVersion(int* version) {
    *version = 11080;
    return 0;
}
