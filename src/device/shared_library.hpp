#pragma once

#include <string>

namespace undula {

/// A library of CUDA's or MPI's, loaded on first use so that the same binary runs where it is missing.
/// It stays loaded: they do not survive being unloaded.
class SharedLibrary {
public:
    /// Looks on the loader's path, then in the CUDA toolkit. Throws Error if `file` is in neither.
    explicit SharedLibrary(std::string file);

    template <class Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

    /// Loads a library from the same folder, if it is there, for this one to find by name.
    void load_neighbour(const std::string& file) const;

private:
    void* symbol(const char* name) const;

    std::string file_;
    void* handle_ = nullptr;
};

}  // namespace undula

/// Declares a member that holds the function `name` of the member `library`, with the header's type.
#define UNDULA_IMPORT(name) decltype(&::name) name = library.function<decltype(::name)>(#name)
