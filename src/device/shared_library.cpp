#include "device/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <utility>
#include <vector>

#include "undula/error.hpp"

namespace undula {

SharedLibrary::SharedLibrary(std::string file) : file_(std::move(file)) {
    std::vector<std::string> folders{""};
    if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(std::string(home) + "/lib64/");
    folders.emplace_back("/usr/local/cuda/lib64/");
    for (const std::string& folder : folders) {
        handle_ = dlopen((folder + file_).c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_) return;
    }
    throw Error(fmt::format("cannot load {}; install it, or add its folder to LD_LIBRARY_PATH", file_));
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = dlsym(handle_, name);
    if (!address) throw Error(fmt::format("{} has no function {}; install a newer one", file_, name));
    return address;
}

}  // namespace undula
