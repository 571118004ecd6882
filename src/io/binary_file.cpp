#include "io/binary_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "io/text_file.hpp"
#include "undula/error.hpp"

namespace undula::io {

BinaryFile::BinaryFile(int descriptor, std::string name) : name_(std::move(name)) {
    if (descriptor < 0) fail("open", errno);
    descriptor_ = {new int(descriptor), [](const int* owned) {
                       close(*owned);
                       delete owned;
                   }};
}

BinaryFile BinaryFile::open(const std::filesystem::path& path) {
    if (const std::string obstacle = obstacle_to_reading(path); !obstacle.empty()) throw InputError(obstacle);
    if (!std::filesystem::is_regular_file(path))
        throw InputError("it is a pipe or a device; save it as a file first");
    return {::open(path.c_str(), O_RDONLY | O_CLOEXEC), path.string()};
}

BinaryFile BinaryFile::create(const std::filesystem::path& path) {
    std::string name = path.string();
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return {descriptor, std::move(name)};
}

BinaryFile BinaryFile::update(const std::filesystem::path& path) {
    std::string name = path.string();
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    return {descriptor, std::move(name)};
}

BinaryFile BinaryFile::temporary() {
    const char* const chosen = std::getenv("TMPDIR");
    const std::string folder = chosen && *chosen ? chosen : "/tmp";
    std::string name = fmt::format("a temporary file in {} (TMPDIR names another folder)", folder);
    std::string path = folder + "/undula-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
    return {descriptor, std::move(name)};
}

void BinaryFile::fail(const char* action, int error) const {
    throw RunError(
        fmt::format("cannot {} {}: {}", action, name_,
                    error == 0 ? "it has become shorter" : std::generic_category().message(error)));
}

Index BinaryFile::size() const {
    struct stat status{};
    if (fstat(*descriptor_, &status) != 0) fail("read", errno);
    return status.st_size;
}

void BinaryFile::read(Index offset, void* to, Index bytes) const {
    for (Index done = 0; done < bytes;) {
        const Index count = pread(*descriptor_, static_cast<char*>(to) + done, bytes - done, offset + done);
        if (count <= 0) fail("read", count < 0 ? errno : 0);
        done += count;
    }
}

void BinaryFile::write(Index offset, const void* from, Index bytes) const {
    for (Index done = 0; done < bytes;) {
        const Index count =
            pwrite(*descriptor_, static_cast<const char*>(from) + done, bytes - done, offset + done);
        if (count < 0) fail("write", errno);
        done += count;
    }
}

void BinaryFile::resize(Index bytes) const {
    if (ftruncate(*descriptor_, bytes) != 0) fail("write", errno);
}

void BinaryFile::sync() const {
    if (fsync(*descriptor_) != 0 && errno != EINVAL) fail("write", errno);
}

void BinaryFile::try_lock() const {
    flock(*descriptor_, LOCK_EX | LOCK_NB);
}

void BinaryFile::reserve(Index bytes) const {
    if (const int error = posix_fallocate(*descriptor_, 0, bytes); error != 0) fail("write", error);
}

std::shared_ptr<std::byte> BinaryFile::map(bool writable) const {
    const Index bytes = size();
    void* const memory =
        mmap(nullptr, bytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, *descriptor_, 0);
    if (memory == MAP_FAILED) fail("map", errno);
    return {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

void remove_file(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) throw InputError(fmt::format("cannot replace {}: {}", path.string(), error.message()));
}

double free_bytes(const std::filesystem::path& folder) {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(folder, error);
    return error || space.capacity == 0 ? HUGE_VAL : static_cast<double>(space.available);
}

void sync_folder(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

void release_pages(std::byte* first, Index bytes) {
    const auto before = static_cast<Index>(reinterpret_cast<std::uintptr_t>(first) % sysconf(_SC_PAGESIZE));
    madvise(first - before, before + bytes, MADV_DONTNEED);
}

}  // namespace undula::io
