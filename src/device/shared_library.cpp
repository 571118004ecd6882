#include "device/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <utility>
#include <vector>

#include "undula/error.hpp"

namespace undula {

SharedLibrary::SharedLibrary(std::string file) : file_(std::move(file)) {
    std::vector<std::string> folders{""};
#if UNDULA_WITH_CUDA
    if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(std::string(home) + "/lib64/");
    folders.insert(folders.end(), {UNDULA_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"});
#endif
    for (const std::string& folder : folders) {
        handle_ = dlopen((folder + file_).c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_) return;
    }
    throw Error(fmt::format("cannot load {}; install it, or add its folder to LD_LIBRARY_PATH", file_));
}

void SharedLibrary::load_neighbour(const std::string& file) const {
    std::array<char, PATH_MAX> folder{};
    if (dlinfo(handle_, RTLD_DI_ORIGIN, folder.data()) == 0)
        dlopen(fmt::format("{}/{}", folder.data(), file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = dlsym(handle_, name);
    if (!address) throw Error(fmt::format("{} has no function {}; install a newer one", file_, name));
    return address;
}

}  // namespace undula
