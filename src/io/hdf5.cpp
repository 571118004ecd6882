#include "io/hdf5.hpp"

#include <fmt/core.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <type_traits>

#include "io/hdf5_driver.hpp"
#include "undula/error.hpp"

namespace undula::io::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// The innermost message on HDF5's error stack, or the system's own if it quotes one.
std::string last_error() {
    std::string message = "unknown error";
    const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
        if (depth == 0 && error->desc) *static_cast<std::string*>(out) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &message);
    constexpr std::string_view marker = "error message = '";
    const auto quoted = message.find(marker);
    if (quoted == std::string::npos) return message;
    const auto start = quoted + marker.size();
    return message.substr(start, message.find('\'', start) - start);
}

template <class Status>
Status check(Status status) {
    if (status < 0) throw RunError("HDF5: " + last_error());
    return status;
}

/// A type, a space, a property list or an attribute, for the length of a call.
class Handle {
public:
    explicit Handle(hid_t id) : id_(check(id)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { H5Idec_ref(id_); }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

using PartNames = std::array<std::string, 2>;

hid_t complex_type(hid_t part, const PartNames& names) {
    const Handle type(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
    check(H5Tinsert(type, names[0].c_str(), 0, part));
    check(H5Tinsert(type, names[1].c_str(), H5Tget_size(part), part));
    return H5Tcopy(type);
}

/// The names of a complex type's real and imaginary parts: r and i, re and im, or real and imag.
std::optional<PartNames> part_names(hid_t type) {
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2) return {};
    PartNames names;
    for (unsigned member = 0; member < 2; ++member) {
        const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, member),
                                                                   H5free_memory);
        const int initial = name ? std::tolower(static_cast<unsigned char>(*name)) : 0;
        if (initial == 'r' || initial == 'i') names[initial == 'r' ? 0 : 1] = name.get();
    }
    return names[0].empty() || names[1].empty() ? std::nullopt : std::optional(names);
}

std::vector<hsize_t> sizes(const Extent& extent) {
    return {extent.begin(), extent.end()};
}

hid_t space_of(const Extent& shape) {
    return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

/// Calls `move(memory space, file space)` for a block of a dataset.
template <class Move>
void transfer(hid_t dataset, const Extent& first, const Extent& count, const Move& move) {
    const Handle in_file(H5Dget_space(dataset));
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, sizes(first).data(), nullptr, sizes(count).data(),
                              nullptr));
    check(move(Handle(space_of(count)), in_file));
}

/// With no shape it is a scalar. One that is there already keeps its type and its shape.
void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value,
                     const Extent& shape = {}) {
    const Handle space(shape.empty() ? H5Screate(H5S_SCALAR) : space_of(shape));
    const Handle attribute(check(H5Aexists(object, name.c_str())) > 0
                               ? H5Aopen(object, name.c_str(), H5P_DEFAULT)
                               : H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

/// The properties of a new link, which make the groups on its path.
hid_t with_parents() {
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(links, 1));
    return H5Pcopy(links);
}

/// The oldest layout is the one that has no checksums and no flags which a kill could leave wrong.
hid_t access_through(const std::shared_ptr<OrderedFile>& bytes) {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
    // Values are written once and in order, so a cache of chunks would only add copies.
    check(H5Pset_cache(access, 0, 0, 0, 1));
    check(use_driver(access, bytes));
    return H5Pcopy(access);
}

}  // namespace

Object::Object(std::int64_t id)
    : id_(new std::int64_t(check(id)), [](const std::int64_t* owned) {
          H5Idec_ref(*owned);
          delete owned;
      }) {}

void Object::set_attribute(const std::string& name, const std::string& text) const {
    const Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    const char* const characters = text.c_str();
    write_attribute(id(), name, type, static_cast<const void*>(&characters));
}

void Object::set_attribute(const std::string& name, int number) const {
    write_attribute(id(), name, H5T_NATIVE_INT, &number);
}

void Object::set_attribute(const std::string& name, std::span<const Index> numbers) const {
    static_assert(sizeof(Index) == 8);
    write_attribute(id(), name, H5T_NATIVE_INT64, numbers.data(), {std::ssize(numbers)});
}

void Object::set_attribute(const std::string& name, std::span<const double> numbers) const {
    write_attribute(id(), name, H5T_NATIVE_DOUBLE, numbers.data(), {std::ssize(numbers)});
}

void Object::set_ascii_attribute(const std::string& name, const std::string& text) const {
    const Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, text.size()));
    check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    write_attribute(id(), name, type, text.data());
}

std::optional<std::string> Object::text_attribute(const std::string& name) const {
    if (check(H5Aexists(id(), name.c_str())) == 0) return {};
    const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1 || H5Tis_variable_str(type) <= 0)
        return {};
    char* characters = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&characters)));
    const std::unique_ptr<char, decltype(&H5free_memory)> owner(characters, H5free_memory);
    return characters ? characters : "";
}

std::optional<int> Object::integer_attribute(const std::string& name) const {
    if (check(H5Aexists(id(), name.c_str())) == 0) return {};
    const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) return {};
    int number = 0;
    check(H5Aread(attribute, H5T_NATIVE_INT, &number));
    return number;
}

Extent Dataset::shape() const {
    const Handle space(H5Dget_space(id()));
    std::vector<hsize_t> extent(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
    return {extent.begin(), extent.end()};
}

void Dataset::resize(Index length) const {
    Extent extent = shape();
    extent[0] = length;
    check(H5Dset_extent(id(), sizes(extent).data()));
}

bool Dataset::is_numeric() const {
    const Handle type(H5Dget_type(id()));
    return H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER ||
           H5Tget_class(type) == H5T_ENUM || part_names(type);
}

std::vector<std::complex<double>> Dataset::read(const Extent& first, const Extent& count) const {
    Index size = 1;
    for (const Index length : count) size *= length;
    const auto read_as = [&](hid_t type, void* values) {
        transfer(id(), first, count, [&](hid_t memory, hid_t file) {
            return H5Dread(id(), type, memory, file, H5P_DEFAULT, values);
        });
    };
    if (const auto names = part_names(Handle(H5Dget_type(id())))) {
        std::vector<std::complex<double>> values(size);
        read_as(Handle(complex_type(H5T_NATIVE_DOUBLE, *names)), values.data());
        return values;
    }
    std::vector<double> reals(size);
    read_as(H5T_NATIVE_DOUBLE, reals.data());
    return {reals.begin(), reals.end()};
}

void Dataset::write(const Extent& first, const Extent& count,
                    std::span<const std::complex<double>> values) const {
    // HDF5 converts compounds very slowly.
    const Handle type(H5Dget_type(id()));
    const std::size_t parts = H5Tget_class(type) == H5T_COMPOUND ? 2 : 1;
    const auto write_as = [&]<class Real>(Real) {
        std::vector<Real> numbers(parts * values.size());
        for (std::size_t n = 0; n < values.size(); ++n) {
            numbers[parts * n] = static_cast<Real>(values[n].real());
            if (parts == 2) numbers[2 * n + 1] = static_cast<Real>(values[n].imag());
        }
        write_as_stored(first, count, numbers.data());
    };
    if (H5Tget_size(type) == parts * sizeof(float)) return write_as(float{});
    write_as(double{});
}

void Dataset::write_as_stored(const Extent& first, const Extent& count, const void* values) const {
    const Handle type(H5Dget_type(id()));
    transfer(id(), first, count, [&](hid_t memory, hid_t file) {
        return H5Dwrite(id(), type, memory, file, H5P_DEFAULT, values);
    });
}

void Dataset::append(std::span<const double> values) const {
    const Index length = shape()[0];
    resize(length + std::ssize(values));
    write({length}, {std::ssize(values)}, std::vector<std::complex<double>>(values.begin(), values.end()));
}

void Dataset::make_scale(const std::string& name) const {
    check(H5DSset_scale(id(), name.c_str()));
}

void Dataset::attach(int axis, const Dataset& scale) const {
    check(H5DSattach_scale(id(), scale.id(), axis));
    std::array<char, 64> name{};
    check(H5DSget_scale_name(scale.id(), name.data(), name.size()));
    check(H5DSset_label(id(), axis, name.data()));
}

bool File::recognises(const std::filesystem::path& path) {
    silence();
    return H5Fis_hdf5(path.c_str()) > 0;
}

File File::open(const std::filesystem::path& path) {
    silence();
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), nullptr};
}

File File::create(const std::filesystem::path& path) {
    silence();
    const BinaryFile file = BinaryFile::create(path);
    file.try_lock();
    const auto bytes = std::make_shared<OrderedFile>(file);
    // If the root's heap of names moved to grow, its old place would be used again before the disk knew of
    // that.
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_local_heap_size_hint(creation, 2048));
    return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, Handle(access_through(bytes))), bytes};
}

File File::reopen(const std::filesystem::path& path, const Outline& outline, bool for_writing) {
    silence();
    const BinaryFile file = BinaryFile::update(path);
    const auto bytes = std::make_shared<OrderedFile>(file, outline);
    if (for_writing) {
        file.try_lock();
        bytes->roll_back();
    }
    return {H5Fopen(path.c_str(), for_writing ? H5F_ACC_RDWR : H5F_ACC_RDONLY, Handle(access_through(bytes))),
            bytes};
}

std::vector<std::string> File::datasets() const {
    std::vector<std::string> paths;
    const auto collect = [](hid_t group, const char* name, const H5L_info_t*, void* out) -> herr_t {
        if (const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT); dataset >= 0) {
            static_cast<std::vector<std::string>*>(out)->emplace_back(name);
            H5Dclose(dataset);
        }
        return 0;
    };
    check(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, collect, &paths));
    return paths;
}

Dataset File::dataset(const std::string& path) const {
    return Dataset(H5Dopen2(id(), path.c_str(), H5P_DEFAULT));
}

Dataset File::add_dataset(const std::string& path, Type type, const Extent& shape,
                          const Extent& chunk) const {
    const hid_t part = type == Type::f32 || type == Type::c32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const Handle element(type == Type::f32 || type == Type::f64 ? H5Tcopy(part)
                                                                : complex_type(part, {"r", "i"}));

    const Handle links(with_parents());
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    std::vector<hsize_t> limits = sizes(shape);
    if (!chunk.empty()) {
        check(H5Pset_chunk(layout, static_cast<int>(chunk.size()), sizes(chunk).data()));
        limits[0] = H5S_UNLIMITED;
    }
    const Handle space(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), limits.data()));
    return Dataset(H5Dcreate2(id(), path.c_str(), element, space, links, layout, H5P_DEFAULT));
}

Object File::group(const std::string& path) const {
    if (H5Lexists(id(), path.c_str(), H5P_DEFAULT) > 0)
        return Object(H5Gopen2(id(), path.c_str(), H5P_DEFAULT));
    return Object(H5Gcreate2(id(), path.c_str(), Handle(with_parents()), H5P_DEFAULT, H5P_DEFAULT));
}

void File::add_link(const std::string& path, const std::string& target) const {
    check(H5Lcreate_soft(target.c_str(), id(), path.c_str(), Handle(with_parents()), H5P_DEFAULT));
}

void File::flush() const {
    check(H5Fflush(id(), H5F_SCOPE_LOCAL));
    bytes_->flush();
}

void silence() {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

bool is_thread_safe() {
    hbool_t is_safe = false;
    check(H5is_library_threadsafe(&is_safe));
    return is_safe;
}

std::string library_version() {
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    check(H5get_libversion(&major, &minor, &release));
    return fmt::format("{}.{}.{}", major, minor, release);
}

}  // namespace undula::io::hdf5
