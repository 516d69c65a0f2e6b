#include "core/read/containers/hdf5_library.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/read/containers/side_process.hpp"

#include <hdf5.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace lutra::hdf5 {
namespace {

using Kind = Hdf5DataSet::Kind;

/// A data set may always unpack to this size, and beyond it to `maxInflation` times what the file stores of it.
constexpr double harmlessBytes = 16 << 20;
constexpr double maxInflation = 1100;
constexpr std::size_t maxTextBytes = std::size_t{256} << 20;

/// Owns an identifier of any kind. An invalid one makes every call that takes it fail.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    ~Handle() {
        if (isValid()) {
            H5Idec_ref(id_);
        }
    }
    bool isValid() const { return id_ >= 0; }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

[[noreturn]] void failDamaged(std::string_view path) {
    fail("the HDF5 file is truncated or damaged at '/{}'", path);
}

[[noreturn]] void failExternal(std::string_view path) {
    fail("'/{}' refers to another file, which Lutra does not follow; copy the data into this file", path);
}

std::string childPath(const std::string& group, const std::string& name) {
    return group.empty() ? name : group + '/' + name;
}

/// The object at a path, or an invalid handle if there is none.
Handle findObject(hid_t file, const std::string& path) {
    bool leavesFile = false;
    const Handle access(H5Pcreate(H5P_LINK_ACCESS));
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void* flag) -> herr_t {
        *static_cast<bool*>(flag) = true;
        return -1;
    };
    H5Pset_elink_cb(access, refuse, &leavesFile);
    Handle object(H5Oopen(file, ('/' + path).c_str(), access));
    if (leavesFile) {
        failExternal(path);
    }
    return object;
}

Handle openObject(hid_t file, const std::string& path, H5I_type_t type) {
    Handle object = findObject(file, path);
    if (!object.isValid() || H5Iget_type(object) != type) {
        fail("the HDF5 file has no {} '/{}'", type == H5I_GROUP ? "group" : "data set", path);
    }
    return object;
}

struct Link {
    std::string name;
    H5L_type_t type;
};

std::vector<Link> linksOf(hid_t file, const std::string& group) {
    std::vector<Link> links;
    const auto collect = [](hid_t, const char* name, const H5L_info_t* info, void* list) -> herr_t {
        auto& found = *static_cast<std::vector<Link>*>(list);
        found.push_back({name, info->type});
        return std::ssize(found) > maxHdf5Objects ? -1 : 0;
    };
    if (H5Literate(openObject(file, group, H5I_GROUP), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &links) < 0) {
        failDamaged(group);
    }
    return links;
}

Kind kindOf(H5T_class_t typeClass) {
    switch (typeClass) {
    case H5T_FLOAT:
        return Kind::Real;
    case H5T_INTEGER:
    case H5T_ENUM:
        return Kind::Integer;
    case H5T_STRING:
        return Kind::Text;
    case H5T_COMPOUND:
        return Kind::Compound;
    default:
        return Kind::Other;
    }
}

bool isNumeric(Kind kind) {
    return kind == Kind::Real || kind == Kind::Integer;
}

std::vector<std::string> numericFields(hid_t type) {
    std::vector<std::string> fields;
    for (int i = 0; i < H5Tget_nmembers(type); ++i) {
        const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, i), H5free_memory);
        if (name && isNumeric(kindOf(H5Tget_member_class(type, i)))) {
            fields.emplace_back(name.get());
        }
    }
    return fields;
}

std::vector<std::int64_t> shapeOf(hid_t space, const std::string& path) {
    if (H5Sget_simple_extent_type(space) == H5S_NULL) {
        return {0};
    }
    std::vector<hsize_t> extents(H5S_MAX_RANK);
    const int rank = H5Sget_simple_extent_dims(space, extents.data(), nullptr);
    if (rank < 0 || std::ranges::max(extents) > INT64_MAX) {
        failDamaged(path);
    }
    return {extents.begin(), extents.begin() + rank};
}

/// As a double, which no shape overflows.
double elementsOf(const std::vector<std::int64_t>& shape) {
    double count = 1;
    for (const std::int64_t extent : shape) {
        count = extent == 0 ? 0 : count * static_cast<double>(extent);
    }
    return count;
}

std::size_t checkedCount(const std::vector<std::int64_t>& shape, const std::string& path) {
    const double count = elementsOf(shape);
    if (count > maxHdf5Elements) {
        fail("'/{}' has {:.0f} elements, and the limit is {}", path, count, maxHdf5Elements);
    }
    return static_cast<std::size_t>(count);
}

Hdf5DataSet describeOpened(hid_t dataSet, const std::string& path) {
    // Merely asking a virtual data set for its shape can open the files behind it.
    const Handle creation(H5Dget_create_plist(dataSet));
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
        failExternal(path);
    }
    const Handle type(H5Dget_type(dataSet));
    const Kind kind = kindOf(H5Tget_class(type));
    return {path, kind, shapeOf(Handle(H5Dget_space(dataSet)), path),
            kind == Kind::Compound ? numericFields(type) : std::vector<std::string>{}};
}

hsize_t bytesOf(hid_t file) {
    hsize_t bytes = 0;
    H5Fget_filesize(file, &bytes);
    return bytes;
}

/// A chunk is unpacked whole, and may be far larger than its data set.
double chunkElementsOf(hid_t creation) {
    std::vector<hsize_t> extents(H5S_MAX_RANK);
    const int rank = H5Pget_layout(creation) == H5D_CHUNKED ? H5Pget_chunk(creation, H5S_MAX_RANK, extents.data()) : 0;
    return elementsOf({extents.begin(), extents.begin() + std::max(rank, 0)});
}

/// Gives a sound data set at least ten times the time that reading it takes.
void allowReading(const Hdf5DataSet& info, hid_t creation) {
    const double elements = std::min<double>(elementsOf(info.shape), maxHdf5Elements);
    const double chunk = chunkElementsOf(creation);
    const double chunks = H5Pget_layout(creation) == H5D_CHUNKED ? elements / std::max(chunk, 1.0) : 0;
    allowCpuSeconds(stepSeconds + elements * (info.kind == Kind::Text ? 2e-5 : 1e-6) + chunks * 2e-4);
}

void checkStorage(hid_t file, hid_t dataSet, const Hdf5DataSet& info) {
    const Handle creation(H5Dget_create_plist(dataSet));
    allowReading(info, creation);
    if (H5Pall_filters_avail(creation) <= 0) {
        fail("'/{}' is compressed with a plug-in, such as LZF or Blosc; save it with gzip or uncompressed", info.path);
    }
    const hsize_t stored = std::min(H5Dget_storage_size(dataSet), bytesOf(file));
    const double elements = std::max(elementsOf(info.shape), chunkElementsOf(creation));
    const double claimed = elements * static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataSet))));
    if (claimed > std::max(harmlessBytes, maxInflation * static_cast<double>(stored))) {
        fail("'/{}' claims {:.0f} bytes, but the file stores only {} of them", info.path, claimed, stored);
    }
}

/// Reads a whole data set or attribute into a buffer, as elements of a type.
using ReadAll = std::function<herr_t(hid_t, void*)>;

std::vector<std::string> readTexts(hid_t type, std::size_t count, const std::string& path, const ReadAll& read) {
    const std::size_t width = H5Tget_size(type);
    if (width == 0 || count > maxTextBytes / std::max(width, sizeof(std::string))) {
        fail("'/{}' holds more than {} MiB of text, which is the limit", path, maxTextBytes >> 20);
    }
    std::vector<std::string> texts;
    if (H5Tis_variable_str(type) > 0) {
        std::vector<char*> pointers(count);
        if (read(type, static_cast<void*>(pointers.data())) < 0) {
            failDamaged(path);
        }
        for (char* text : pointers) {
            texts.emplace_back(text != nullptr ? text : "");
            H5free_memory(text);
        }
        return texts;
    }
    std::string block(count * width, '\0');
    if (read(type, block.data()) < 0) {
        failDamaged(path);
    }
    for (std::size_t i = 0; i < count; ++i) {
        const std::string_view padded = std::string_view(block).substr(i * width, width);
        texts.emplace_back(padded.substr(0, padded.find('\0')));
    }
    return texts;
}

/// The type in memory of one double, taken from the field if there is one.
Handle numberType(const Hdf5DataSet& info, const std::string& field) {
    if (field.empty()) {
        if (!isNumeric(info.kind)) {
            fail("'/{}' does not hold plain numbers", info.path);
        }
        return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    }
    if (std::ranges::find(info.fields, field) == info.fields.end()) {
        fail("'/{}' has no numeric field '{}'{}", info.path, field, didYouMean(field, info.fields));
    }
    Handle type(H5Tcreate(H5T_COMPOUND, sizeof(double)));
    H5Tinsert(type, field.c_str(), 0, H5T_NATIVE_DOUBLE);
    return type;
}

/// The visit of a group and of all below it. Hard links can form cycles, which the limits end.
struct DataSetWalk {
    hid_t file;
    int visited = 0;
    std::vector<Hdf5DataSet> found;

    void visit(const std::string& group, int depth) {
        for (const Link& link : linksOf(file, group)) {
            if (depth > maxHdf5Depth || ++visited > maxHdf5Objects) {
                fail("the HDF5 file's groups form a cycle, or are beyond the limits of {} levels and {} objects",
                     maxHdf5Depth, maxHdf5Objects);
            }
            if (link.type != H5L_TYPE_SOFT) {
                visitObject(childPath(group, link.name), depth);
            }
        }
    }

    void visitObject(const std::string& path, int depth) {
        allowCpuSeconds(stepSeconds);
        const Handle object = findObject(file, path);
        if (!object.isValid()) {
            failDamaged(path);
        }
        if (H5Iget_type(object) == H5I_GROUP) {
            visit(path, depth + 1);
        } else if (H5Iget_type(object) == H5I_DATASET) {
            found.push_back(describeOpened(object, path));
        }
    }
};

/// The one file of this process.
hid_t theFile = H5I_INVALID_HID;
double numbersRead = 0;

/// Many data sets that are each harmless, or one under many names, must not add up to all the memory there is.
void countNumbers(std::size_t count) {
    numbersRead += static_cast<double>(count);
    const double plausible = std::max(harmlessBytes, maxInflation * static_cast<double>(bytesOf(theFile)));
    if (const double limit = std::min<double>(plausible, maxHdf5Elements); numbersRead > limit) {
        fail("the HDF5 file unpacks to more than {:.0f} numbers, which is the limit for its size", limit);
    }
}

/// The upper halves of float32 numbers.
std::vector<double> readBfloat16(hid_t dataSet, const Hdf5DataSet& info) {
    const Handle type(H5Dget_type(dataSet));
    const std::size_t count = checkedCount(info.shape, info.path);
    checkStorage(theFile, dataSet, info);
    countNumbers(count);
    std::vector<std::uint16_t> halves(count);
    if (H5Tget_class(type) != H5T_OPAQUE || H5Tget_size(type) != sizeof(std::uint16_t) ||
        H5Dread(dataSet, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, halves.data()) < 0) {
        failDamaged(info.path);
    }
    std::vector<double> values(count);
    std::ranges::transform(halves, values.begin(), [](std::uint32_t half) { return std::bit_cast<float>(half << 16); });
    return values;
}

} // namespace

bool open(const std::string& path, const std::string_view& image) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    if (image.empty()) {
        // Locks fail on many network file systems.
        H5Pset_file_locking(access, false, true);
    } else {
        H5Pset_fapl_core(access, 4096, false);
        H5Pset_file_image(access, const_cast<char*>(image.data()), image.size());
    }
    theFile = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
    return theFile >= 0;
}

bool hasGroup(const std::string& path) {
    return H5Iget_type(findObject(theFile, path)) == H5I_GROUP;
}

bool hasDataSet(const std::string& path) {
    return H5Iget_type(findObject(theFile, path)) == H5I_DATASET;
}

std::vector<std::string> members(const std::string& group) {
    std::vector<std::string> names;
    for (Link& link : linksOf(theFile, group)) {
        names.push_back(std::move(link.name));
    }
    return names;
}

std::vector<Hdf5DataSet> dataSets(const std::string& group) {
    DataSetWalk walk{theFile};
    walk.visit(group, 1);
    return std::move(walk.found);
}

Hdf5DataSet describe(const std::string& path) {
    return describeOpened(openObject(theFile, path, H5I_DATASET), path);
}

std::vector<double> readNumbers(const std::string& path, const Hdf5Selection& selection) {
    const Handle dataSet = openObject(theFile, path, H5I_DATASET);
    const Hdf5DataSet info = describeOpened(dataSet, path);
    // Keras stores bfloat16 as opaque bytes, and names the type beside them.
    if (info.kind == Kind::Other && !selection.rows &&
        textAttribute(path, "dtype") == std::vector<std::string>{"bfloat16"}) {
        return readBfloat16(dataSet, info);
    }
    const Handle type = numberType(info, selection.field);
    std::vector<std::int64_t> shape = info.shape;
    if (selection.rows && !shape.empty()) {
        shape[0] = std::clamp<std::int64_t>(*selection.rows, 0, shape[0]);
    }
    const std::size_t count = checkedCount(shape, path);
    if (count == 0) {
        return {};
    }
    checkStorage(theFile, dataSet, info);
    countNumbers(count);

    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    const Handle inMemory(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
    const Handle inFile(H5Dget_space(dataSet));
    if (shape != info.shape) {
        const std::vector<hsize_t> origin(extents.size(), 0);
        H5Sselect_hyperslab(inFile, H5S_SELECT_SET, origin.data(), nullptr, extents.data(), nullptr);
    }
    std::vector<double> values(count);
    if (H5Dread(dataSet, type, inMemory, inFile, H5P_DEFAULT, values.data()) < 0) {
        failDamaged(path);
    }
    return values;
}

std::optional<Hdf5Extent> plainReals(const std::string& path) {
    const Handle dataSet = openObject(theFile, path, H5I_DATASET);
    const Handle type(H5Dget_type(dataSet));
    const haddr_t offset = H5Dget_offset(dataSet);
    const bool isNative = H5Tequal(type, H5T_NATIVE_FLOAT) > 0 || H5Tequal(type, H5T_NATIVE_DOUBLE) > 0;
    if (!isNative || offset == HADDR_UNDEF || H5Dget_storage_size(dataSet) == 0) {
        return std::nullopt;
    }
    return Hdf5Extent{offset, H5Tget_size(type)};
}

std::vector<std::string> readStrings(const std::string& path) {
    const Handle dataSet = openObject(theFile, path, H5I_DATASET);
    const Hdf5DataSet info = describeOpened(dataSet, path);
    if (info.kind != Kind::Text) {
        fail("'/{}' does not hold text", path);
    }
    const std::size_t count = checkedCount(info.shape, path);
    checkStorage(theFile, dataSet, info);
    return readTexts(Handle(H5Dget_type(dataSet)), count, path, [&](hid_t type, void* buffer) {
        return H5Dread(dataSet, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    });
}

std::optional<std::vector<std::string>> textAttribute(const std::string& path, const std::string& name) {
    const Handle object = findObject(theFile, path);
    if (!object.isValid() || H5Aexists(object, name.c_str()) == 0) {
        return std::nullopt;
    }
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const std::size_t count = checkedCount(shapeOf(Handle(H5Aget_space(attribute)), path), path);
    // h5py gives an empty list the type float64.
    if (count == 0) {
        return std::vector<std::string>{};
    }
    const Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING) {
        fail("the attribute '{}' of '/{}' is not text", name, path);
    }
    return readTexts(type, count, path, [&](hid_t as, void* buffer) { return H5Aread(attribute, as, buffer); });
}

} // namespace lutra::hdf5
