#include "io/hdf5_driver.hpp"

#include <hdf5.h>
#if H5_VERSION_GE(1, 13, 2)
#include <H5FDdevelop.h>
#endif

#include <cstring>
#include <exception>
#include <new>

namespace undula::io::hdf5 {
namespace {

struct Opened : H5FD_t {
    std::shared_ptr<OrderedFile> file;
    haddr_t allocated = 0;
};

/// What the access properties hold. HDF5 copies it byte by byte.
struct Choice {
    const std::shared_ptr<OrderedFile>* file;
};

Opened& opened(const H5FD_t* handle) {
    return *static_cast<Opened*>(const_cast<H5FD_t*>(handle));
}

/// No exception may pass through HDF5.
template <class Work>
herr_t status_of(const Work& work) try {
    work();
    return 0;
} catch (const std::exception&) {
    return -1;
}

/// Whatever a piece points to changes before it: the file's end, the heaps, the indices and last the headers.
/// In an index the upper levels go first, so that a node which splits keeps its entries until they can be
/// reached in its new neighbour.
int turn_of(H5FD_mem_t type, std::span<const std::byte> bytes) {
    constexpr std::size_t level_byte = 5;
    switch (type) {
    case H5FD_MEM_SUPER: return 0;
    case H5FD_MEM_BTREE:
        return std::memcmp(bytes.data(), "TREE", 4) == 0 ? 300 - static_cast<int>(bytes[level_byte]) : 301;
    case H5FD_MEM_OHDR: return 400;
    default: return 1;
    }
}

herr_t write(H5FD_t* handle, H5FD_mem_t type, hid_t /*transfer*/, haddr_t offset, std::size_t size,
             const void* from) {
    const std::span bytes(static_cast<const std::byte*>(from), size);
    // The heap of attributes' text comes as data, but changes in place.
    const bool is_data = type == H5FD_MEM_DRAW && (size < 4 || std::memcmp(from, "GCOL", 4) != 0);
    return status_of([&] {
        OrderedFile& file = *opened(handle).file;
        is_data ? file.write_data(static_cast<Index>(offset), bytes)
                : file.write_structure(static_cast<Index>(offset), bytes, turn_of(type, bytes));
    });
}

H5FD_class_t callbacks() {
    H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED;  // the first number that is free for private use
#endif
    driver.name = "undula";
    driver.maxaddr = haddr_t{1} << 62;
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.fapl_size = sizeof(Choice);
    driver.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
        return new (std::nothrow) Opened{{}, *static_cast<const Choice*>(H5Pget_driver_info(access))->file};
    };
    driver.close = [](H5FD_t* handle) -> herr_t {
        delete &opened(handle);
        return 0;
    };
    driver.query = [](const H5FD_t*, unsigned long* features) -> herr_t {
        *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
        return 0;
    };
    driver.get_eoa = [](const H5FD_t* handle, H5FD_mem_t) { return opened(handle).allocated; };
    driver.set_eoa = [](H5FD_t* handle, H5FD_mem_t, haddr_t end) -> herr_t {
        opened(handle).allocated = end;
        return 0;
    };
    driver.get_eof = [](const H5FD_t* handle, H5FD_mem_t) -> haddr_t {
        return opened(handle).file->length();
    };
    driver.truncate = [](H5FD_t* handle, hid_t, hbool_t) -> herr_t {
        opened(handle).file->lengthen(static_cast<Index>(opened(handle).allocated));
        return 0;
    };
    driver.read = [](H5FD_t* handle, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size, void* to) {
        return status_of([&] {
            opened(handle).file->read(static_cast<Index>(offset), {static_cast<std::byte*>(to), size});
        });
    };
    driver.write = write;
    // Data and structure never take over each other's room.
    for (int type = 0; type < H5FD_MEM_NTYPES; ++type)
        driver.fl_map[type] =
            type == H5FD_MEM_DRAW || type == H5FD_MEM_GHEAP ? H5FD_MEM_DRAW : H5FD_MEM_SUPER;
    return driver;
}

}  // namespace

int use_driver(std::int64_t access, const std::shared_ptr<OrderedFile>& file) {
    static const H5FD_class_t description = callbacks();
    static const hid_t driver = H5FDregister(&description);
    const Choice choice{&file};
    return H5Pset_driver(access, driver, &choice);
}

}  // namespace undula::io::hdf5
