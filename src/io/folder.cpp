#include "io/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <sstream>

#include "core/text.hpp"
#include "io/checkpoints.hpp"
#include "io/json.hpp"
#include "io/result_file.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

/// `undula plot` lists there, one to a line, the pictures that it has drawn into a result's folder.
constexpr const char* picture_list_name = ".pictures";

bool is_there(const fs::path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

/// Over a network, a lock on a folder holds only on one machine, but one on a file holds on all.
bool is_being_written(const fs::path& folder) {
    const int descriptor = open((folder / result_name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

std::string in_use(const fs::path& folder) {
    return fmt::format("another run is writing to {}; choose another folder with --out", folder.string());
}

/// Empty if the folder has no result of ours that can be read, or that has no such attribute.
std::string attribute_in(const fs::path& folder, const char* name) try {
    const hdf5::File file = hdf5::File::open(folder / result_name);
    return complete_frames(file) ? file.text_attribute(name).value_or("") : "";
} catch (const Error&) {
    return {};
}

/// Why the folder's result is beyond this release, if it is.
std::string later_format_in(const fs::path& folder) {
    std::optional<hdf5::File> file;
    try {
        file = hdf5::File::open(folder / result_name);
        complete_frames(*file);
    } catch (const InputError& error) {
        if (file) return fmt::format("{}: {}", (folder / result_name).string(), error.what());
    } catch (const RunError&) {
        return {};  // a damaged file is merely in the way
    }
    return {};
}

std::vector<fs::path> listed_in(const fs::path& folder, const char* attribute) {
    std::vector<fs::path> paths;
    std::istringstream names(attribute_in(folder, attribute));
    for (std::string name; std::getline(names, name, '/');) {
        if (!name.empty() && !name.starts_with('.')) paths.push_back(folder / name);
    }
    return paths;
}

std::vector<fs::path> pictures_in(const fs::path& folder) {
    std::vector<fs::path> pictures;
    std::error_code error;
    if (!fs::is_regular_file(folder / picture_list_name, error)) return pictures;
    std::ifstream list(folder / picture_list_name);
    for (std::string name; std::getline(list, name);) {
        if (name.find('/') == std::string::npos && fs::is_regular_file(folder / name, error))
            pictures.push_back(folder / name);
    }
    return pictures;
}

/// The file that names the others comes last, so that a kill in removing them leaves no stray.
std::vector<fs::path> results_in(const fs::path& folder) {
    std::vector<fs::path> files = listed_in(folder, "files");
    files.insert(files.begin(), folder / summary_name);
    files.push_back(folder / result_name);
    return files;
}

std::vector<fs::path> parts_of(const fs::path& folder) {
    std::vector<fs::path> parts = listed_in(folder, "parts");
    std::erase_if(parts, [](const fs::path& part) { return !is_there(part); });
    return parts;
}

std::string obstacle_in_place(const fs::path& folder, const fs::path& existing) {
    std::error_code error;
    if (!fs::is_directory(existing, error))
        return fmt::format("cannot write to {}: {} is a file, not a folder", folder.string(),
                           existing.string());
    if (access(existing.c_str(), W_OK) != 0)
        return fmt::format("cannot write to {}: {} is read-only; choose another folder with --out",
                           folder.string(), existing.string());
    return {};
}

}  // namespace

std::string obstacle_to_writing(const fs::path& folder, Leave leave, const FolderNeeds& needs) {
    std::error_code error;
    fs::path existing = fs::absolute(folder, error);
    while (!is_there(existing) && existing.has_relative_path()) existing = existing.parent_path();
    if (std::string obstacle = obstacle_in_place(folder, existing); !obstacle.empty()) return obstacle;

    std::vector<fs::path> at_stake = results_in(folder);
    std::ranges::copy(pictures_in(folder), std::back_inserter(at_stake));
    for (const std::string& name : needs.outputs) at_stake.push_back(folder / name);
    for (const fs::path& part : parts_of(folder))
        std::ranges::copy(results_in(part), std::back_inserter(at_stake));
    std::erase_if(at_stake, [](const fs::path& file) { return !is_there(file); });
    for (const auto& [input, label] : needs.inputs) {
        if (std::ranges::any_of(at_stake,
                                [&](const fs::path& file) { return fs::equivalent(input, file, error); }))
            return fmt::format(
                "{}: this run would replace the result that it starts from; choose another folder with --out",
                label);
    }

    const bool has_run = holds_a_run(folder);
    if (is_being_written(folder)) return in_use(folder);  // last, since that may have begun meanwhile
    if (leave == Leave::none && has_run)
        return fmt::format(
            "{} holds a result already; choose another folder with --out, replace it with --force, or go on "
            "with --resume",
            folder.string());
    if (std::string later = leave == Leave::to_replace ? "" : later_format_in(folder); !later.empty())
        return later;
    if (leave != Leave::to_replace && !has_run && !at_stake.empty())
        return fmt::format("{} is in the way; choose another folder with --out, or replace it with --force{}",
                           at_stake.back().string(),
                           leave == Leave::to_resume ? " in place of --resume" : "");

    double room = free_bytes(existing);
    for (const fs::path& file : std::set(at_stake.begin(), at_stake.end()))
        room += fs::is_regular_file(file, error) ? static_cast<double>(fs::file_size(file, error)) : 0;
    if (needs.bytes + disk_margin <= room) return {};
    return fmt::format(
        "the output needs {} of disk, but {} has {} free; write fewer frames or rows, or choose another "
        "folder with --out",
        describe_bytes(needs.bytes + disk_margin), existing.string(), describe_bytes(room));
}

bool holds_a_run(const fs::path& folder) {
    return std::ranges::any_of(Checkpoints::names,
                               [&](const char* name) { return is_there(folder / name); }) ||
           !attribute_in(folder, "case").empty();
}

Value record_in(const fs::path& folder) {
    Value record = Value::Table{};
    for (const char* const name : {"case", "inputs", "summary"})
        record.set(name, from_json(attribute_in(folder, name)));
    std::ifstream in(folder / summary_name);
    record.set("verdict", from_json(std::string(std::istreambuf_iterator<char>(in), {})));
    return record;
}

/// Some file systems have no locks.
Claim claim(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    DIR* const directory = opendir(folder.c_str());
    if (!directory) {
        throw InputError(fmt::format("cannot write to {}: {}", folder.string(),
                                     error ? error.message() : std::generic_category().message(errno)));
    }
    Claim lock(directory, closedir);
    if ((flock(dirfd(directory), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || is_being_written(folder))
        throw InputError(in_use(folder));
    return lock;
}

void remove_pictures(const fs::path& folder) {
    for (const fs::path& picture : pictures_in(folder)) remove_file(picture);
    remove_file(folder / picture_list_name);
}

void remove_results(const fs::path& folder) {
    remove_pictures(folder);
    for (const fs::path& file : results_in(folder)) remove_file(file);
}

void remove_run(const fs::path& folder) {
    for (const char* const name : Checkpoints::names) remove_file(folder / name);
    for (const fs::path& part : parts_of(folder)) {
        const Claim lock = claim(part);
        remove_run(part);
        rmdir(part.c_str());  // unless it has files of the user's
    }
    remove_results(folder);
}

}  // namespace undula::io
