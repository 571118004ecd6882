#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "core/portable.hpp"

namespace undula::io {

/// An open file that is read and written by position, from any number of threads. Copies share it.
/// Failures throw RunError, with the file's name and the system's reason.
class BinaryFile {
public:
    /// Throws InputError with the bare reason, if it is not a regular file that can be read.
    static BinaryFile open(const std::filesystem::path& path);
    /// Fails if there is a file already.
    static BinaryFile create(const std::filesystem::path& path);
    /// One that is there, for writing too.
    static BinaryFile update(const std::filesystem::path& path);
    /// In $TMPDIR or /tmp. It has no name, so nothing is left of it however the process ends.
    static BinaryFile temporary();

    Index size() const;
    void read(Index offset, void* to, Index bytes) const;
    void write(Index offset, const void* from, Index bytes) const;
    void resize(Index bytes) const;
    /// Waits until the disk has all that was written.
    void sync() const;
    /// Takes the lock by which HDF5 keeps other programs out, unless one of them has it.
    void try_lock() const;
    /// Takes the room on the disk now, so that writing to a mapping cannot fail.
    void reserve(Index bytes) const;
    /// The whole file in memory, while the result lives.
    std::shared_ptr<std::byte> map(bool writable) const;

private:
    BinaryFile(int descriptor, std::string name);
    [[noreturn]] void fail(const char* action, int error) const;

    std::shared_ptr<const int> descriptor_;
    std::string name_;
};

/// If it is there. Throws InputError if it stays.
void remove_file(const std::filesystem::path& path);

/// Of the disk that a folder is on; infinite if that is not known.
double free_bytes(const std::filesystem::path& folder);

/// Waits until the disk has the names in a folder, as far as its file system can say.
void sync_folder(const std::filesystem::path& path);

/// Gives back the memory that a part of a mapping took. Its contents stay.
void release_pages(std::byte* first, Index bytes);

}  // namespace undula::io
