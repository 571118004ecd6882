#include <fmt/core.h>

#include <bit>
#include <complex>
#include <cstring>
#include <random>
#include <system_error>

#include "io/npy.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

/// Of format 1.0, padded so that the values are aligned.
std::string header_of(const Extents& shape, char kind, std::size_t value_bytes) {
    constexpr std::size_t lead = 10;
    std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   std::endian::native == std::endian::little ? '<' : '>', kind, value_bytes,
                                   describe_shape(shape));
    text.resize(64 * ceil_div<std::size_t>(lead + text.size() + 1, 64) - lead, ' ');
    text.back() = '\n';
    return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
           static_cast<char>(text.size() / 256) + text;
}

}  // namespace

template <class Real>
NpyWriter<Real>::NpyWriter(const fs::path& file, const Extents& shape, bool complex)
    : file_(fs::is_symlink(file) ? fs::weakly_canonical(file) : file),
      strides_(dense_strides(shape)),
      parts_(complex ? 2 : 1) {
    const fs::path name = fmt::format("{}.{:08x}.draft", file_.string(), std::random_device{}());
    const BinaryFile draft = BinaryFile::create(name);
    draft_ = {new fs::path(name), [](const fs::path* path) {
                  std::error_code ignored;
                  fs::remove(*path, ignored);
                  delete path;
              }};
    std::error_code error;  // not every file system has permissions
    if (const fs::file_status earlier = fs::status(file_, error); fs::exists(earlier))
        fs::permissions(name, earlier.permissions(), error);
    const std::string header = header_of(shape, complex ? 'c' : 'f', parts_ * sizeof(Real));
    draft.reserve(std::ssize(header) + product(shape) * parts_ * Index{sizeof(Real)});
    mapping_ = draft.map(true);
    std::memcpy(mapping_.get(), header.data(), header.size());
    values_ = reinterpret_cast<Real*>(mapping_.get() + header.size());
}

template <class Real>
void NpyWriter<Real>::write(const Region& box, const Real* copy, int threads) const {
    Real* const first = values_ + parts_ * offset_of(box.first, strides_);
    if (parts_ == 1) {
        copy_strided(box.shape, copy, box.strides, first, strides_, threads);
    } else {
        using Value = std::complex<Real>;
        copy_strided(box.shape, reinterpret_cast<const Value*>(copy), box.strides,
                     reinterpret_cast<Value*>(first), strides_, threads);
    }
    if (last_offset(box.shape, strides_) < product(box.shape))
        release_pages(reinterpret_cast<std::byte*>(first), product(box.shape) * parts_ * Index{sizeof(Real)});
}

template <class Real>
void NpyWriter<Real>::commit() const {
    std::error_code error;
    fs::rename(*draft_, file_, error);
    if (error) throw RunError(fmt::format("cannot write {}: {}", file_.string(), error.message()));
}

template class NpyWriter<float>;
template class NpyWriter<double>;

}  // namespace undula::io
