#include "core/read/data/data_file.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/containers/hdf5.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/data/npy/header.hpp"
#include "core/read/data/npy/npy.hpp"
#include "core/read/data/text/encoding.hpp"
#include "core/read/data/text/table.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cctype>

namespace lutra {
namespace {

constexpr std::string_view npySuffix = ".npy";

bool looksLikeRoot(std::string_view bytes) {
    return bytes.starts_with(std::string_view("root\0", 5));
}

bool looksLikeParquet(std::string_view bytes) {
    // A header of text may start with the same letters, but not go on with a control character.
    return bytes.starts_with("PAR1") && bytes.size() > 4 && !std::isprint(static_cast<unsigned char>(bytes[4]));
}

void refuseForeignFormats(std::string_view bytes) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> formats{{
        {"\x80\x02", "a Python pickle, which Lutra never loads"},
        {"\x80\x03", "a Python pickle, which Lutra never loads"},
        {"\x80\x04", "a Python pickle, which Lutra never loads"},
        {"\x80\x05", "a Python pickle, which Lutra never loads"},
        {"\x1f\x8b", "compressed with gzip"},
    }};
    for (const auto& [signature, description] : formats) {
        if (bytes.starts_with(signature)) {
            fail("it is {}; save the samples with numpy.save, or as HDF5 or CSV", description);
        }
    }
}

std::vector<StoredArray> npzArrays(std::string_view bytes) {
    const ZipReader zip(bytes);
    std::vector<StoredArray> arrays;
    for (const std::string& entry : zip.names()) {
        if (!entry.ends_with(npySuffix)) {
            continue;
        }
        StoredArray& array = arrays.emplace_back(StoredArray{entry.substr(0, entry.size() - npySuffix.size())});
        try {
            const NpyHeader header = parseNpyHeader(zip.readStart(entry, maxNpyHeaderBytes));
            array.shape = header.shape;
            array.isText = !header.isRecord && header.fields.front().isText();
            if (header.isRecord) {
                array.shape.push_back(sizeOf(header.fields));
            }
        } catch (const Error&) {
            // One unreadable array must not hide the others. Reading it gives the cause.
            array.shape.clear();
        }
    }
    if (arrays.empty()) {
        fail("the archive holds no NumPy arrays; save a spreadsheet as CSV, and tensors with numpy.save");
    }
    return arrays;
}

std::vector<StoredArray> hdf5Arrays(const std::filesystem::path& path) {
    std::vector<StoredArray> arrays;
    for (const Hdf5DataSet& set : Hdf5File::open(path).dataSets()) {
        if (set.kind != Hdf5DataSet::Kind::Other && !set.shape.empty()) {
            arrays.push_back({set.path, set.shape, set.kind == Hdf5DataSet::Kind::Text});
            if (set.kind == Hdf5DataSet::Kind::Compound) {
                arrays.back().shape.push_back(sizeOf(set.fields));
            }
        }
    }
    if (arrays.empty()) {
        fail("the HDF5 file holds no array of numbers or text");
    }
    return arrays;
}

std::vector<StoredArray> rootTrees(ColumnReader& reader, const std::filesystem::path& path, const Job& job) {
    std::vector<StoredArray> trees;
    const Json answer = reader.ask(ColumnFormat::Root, path, {{"verb", "trees"}}, job);
    for (const Json& tree : answer.at("trees")) {
        trees.push_back({tree.at("name"), {tree.at("rows").get<std::int64_t>()}});
    }
    if (trees.empty()) {
        fail("the ROOT file holds no TTree or RNTuple");
    }
    return trees;
}

/// "jets" for "jets;2", which is how ROOT names one of the versions of a tree that a file keeps.
std::string_view withoutCycle(std::string_view name) {
    const std::size_t mark = name.rfind(';');
    return mark != std::string_view::npos && parseInteger(name.substr(mark + 1)) ? name.substr(0, mark) : name;
}

Sheet hdf5Words(const Hdf5File& file, const Hdf5DataSet& set) {
    if (elementCount(sampleShapeOf(set.shape)) > 1) {
        fail("an array of text must have one entry a sample, but its shape is {}", extentsText(set.shape));
    }
    std::vector<std::string> words = file.readStrings(set.path);
    std::transform(words.begin(), words.end(), words.begin(), [](const std::string& word) { return asUtf8(word); });
    Sheet sheet{.numbers = Array({}, std::vector(words.size(), std::numeric_limits<double>::quiet_NaN()))};
    sheet.words[0] = std::move(words);
    return sheet;
}

Sheet hdf5Records(const Hdf5File& file, const Hdf5DataSet& set, std::int64_t rows, const Job& job) {
    std::vector<std::int64_t> extents = set.shape;
    extents.push_back(sizeOf(set.fields));
    const Shape shape = sampleShapeOf(extents);
    if (rows > maxHdf5Elements / elementCount(shape)) {
        fail("it has more than the {} values that Lutra reads from records", maxHdf5Elements);
    }
    std::vector<double> values(rows * elementCount(shape));
    for (std::size_t column = 0; column < set.fields.size(); ++column) {
        job.throwIfStopped();
        const std::vector<double> field = file.readNumbers(set.path, {rows, set.fields[column]});
        for (std::size_t i = 0; i < field.size(); ++i) {
            values[i * set.fields.size() + column] = field[i];
        }
    }
    return {.numbers = Array(shape, std::move(values)), .columnNames = set.fields};
}

/// Reals that lie in the file as they would in memory are read as they are.
std::optional<Array> hdf5PlainReals(const Hdf5File& file, const std::filesystem::path& path, const Hdf5DataSet& set,
                                    std::size_t rows) {
    const std::optional<Hdf5Extent> extent = file.plainReals(set.path);
    const Shape shape = sampleShapeOf(set.shape);
    std::error_code ignored;
    const std::uintmax_t size = std::filesystem::file_size(path, ignored);
    if (!extent || extent->offset > size ||
        (size - extent->offset) / extent->elementBytes / elementCount(shape) < std::size_t(set.shape.front())) {
        return std::nullopt;
    }
    const std::size_t count = rows * elementCount(shape) * extent->elementBytes;
    const FileBytes bytes = FileBytes::open(path, extent->offset, count);
    if (bytes.view.size() != count) {
        return std::nullopt;
    }
    const auto element = extent->elementBytes == sizeof(float) ? Array::Element::Float32 : Array::Element::Float64;
    return Array(shape, rows, element, {bytes.owner, bytes.view.data()});
}

/// An HDF5, ROOT or Parquet file may hold far more than the arrays that are wanted, so its start will do.
FileBytes bytesToKeep(const std::filesystem::path& path) {
    constexpr std::size_t startBytes = 1 << 20;
    FileBytes start = FileBytes::open(path, 0, startBytes);
    const bool isPlain = start.view.starts_with(npyMagic) || looksLikeZip(start.view) ||
                         !(looksLikeHdf5(start.view) || looksLikeRoot(start.view) || looksLikeParquet(start.view));
    return isPlain && start.view.size() == startBytes ? FileBytes::open(path) : start;
}

std::filesystem::file_time_type lastWritten(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
}

Sheet readHdf5(const std::filesystem::path& path, const std::string& name, std::size_t maxRows, const Job& job) {
    const Hdf5File file = Hdf5File::open(path);
    const Hdf5DataSet set = file.describe(name);
    Shape shape = sampleShapeOf(set.shape);
    const auto rows = static_cast<std::int64_t>(std::min<std::size_t>(set.shape.front(), maxRows));
    if (set.kind == Hdf5DataSet::Kind::Text) {
        return hdf5Words(file, set);
    }
    if (set.kind == Hdf5DataSet::Kind::Compound) {
        return hdf5Records(file, set, rows, job);
    }
    auto plain = hdf5PlainReals(file, path, set, rows);
    return {.numbers = plain ? std::move(*plain) : Array(std::move(shape), file.readNumbers(name, {.rows = rows}))};
}

} // namespace

DataFile::DataFile(std::filesystem::path path, const Job& job, std::shared_ptr<ColumnReader> reader)
    : path_(std::move(path)), written_(lastWritten(path_)), bytes_(bytesToKeep(path_)), reader_(std::move(reader)) {
    naming(path_.string(), [&] {
        requireUnchanged();
        format_ = detectFormat();
        if (format_ == Format::Npz || format_ == Format::Hdf5) {
            arrays_ = format_ == Format::Npz ? npzArrays(bytes_.view) : hdf5Arrays(path_);
        } else if (format_ == Format::Root) {
            arrays_ = rootTrees(*reader_, path_, job);
        }
    });
}

void DataFile::requireUnchanged() const {
    if (lastWritten(path_) != written_) {
        fail("the file changed while it was read; try again when it is complete");
    }
}

DataFile::Format DataFile::detectFormat() const {
    if (bytes_.view.empty()) {
        fail("the file is empty");
    }
    if (bytes_.view.starts_with(npyMagic)) {
        return Format::Npy;
    }
    if (looksLikeZip(bytes_.view)) {
        return Format::Npz;
    }
    if (looksLikeRoot(bytes_.view) || looksLikeParquet(bytes_.view)) {
        return looksLikeRoot(bytes_.view) ? Format::Root : Format::Parquet;
    }
    if (looksLikeHdf5(bytes_.view)) {
        return Format::Hdf5;
    }
    refuseForeignFormats(bytes_.view);
    const std::string extension = lowered(path_.extension().string());
    constexpr std::array binary{".npy", ".npz", ".h5", ".hdf5", ".root", ".parquet"};
    if (std::ranges::count(binary, extension) > 0) {
        fail("it does not start as a {} file does; it is damaged, or of another format", extension);
    }
    return Format::Text;
}

DataFile::Selection DataFile::select(const std::string& selector) const {
    if (arrays_.empty()) {
        return {"", selector};
    }
    const std::string text = selector.substr(selector.starts_with('/') ? 1 : 0);
    std::vector<std::string> names;
    for (const StoredArray& array : arrays_) {
        names.push_back(array.name);
    }
    for (std::size_t end = text.size(); end != std::string::npos && end > 0; end = text.rfind(':', end - 1)) {
        const std::string name = text.substr(0, end);
        if (std::ranges::count(names, format_ == Format::Root ? withoutCycle(name) : name) > 0) {
            return {name, text.substr(std::min(end + 1, text.size()))};
        }
    }
    if (text.empty()) {
        return {names.size() == 1 ? std::optional(names.front()) : std::nullopt, ""};
    }
    // A file's only tree need not be named. No list of columns has a colon outside brackets.
    const std::size_t colon = text.find(':');
    if (format_ == Format::Root && names.size() == 1 && (colon == std::string::npos || text.find('[') < colon)) {
        return {names.front(), selector};
    }
    askForArray(fmt::format("there is no {} '{}'", arrayNoun(),
                            excerpt(format_ == Format::Root ? text.substr(0, colon) : text)));
}

ColumnTable DataFile::table(const std::string& array, const Job& job) const {
    return {{reader_, format_ == Format::Root ? ColumnFormat::Root : ColumnFormat::Parquet, path_}, array, job};
}

Sheet DataFile::read(const std::string& array, const Job& job, std::size_t maxRows) const {
    const std::string name = path_.string() + (array.empty() ? "" : ":" + array);
    Sheet sheet = naming(name, [&] {
        switch (format_) {
        case Format::Npy:
            return readNpy(bytes_);
        case Format::Npz:
            return readNpy(FileBytes::of(ZipReader(bytes_.view).read(array + std::string(npySuffix))));
        case Format::Hdf5: {
            Sheet read = readHdf5(path_, array, maxRows, job);
            requireUnchanged();
            return read;
        }
        case Format::Root:
        case Format::Parquet:
            throw std::logic_error("DataFile::read is not for tables");
        case Format::Text:
            break;
        }
        return readTable(bytes_, maxRows, job);
    });
    sheet.name = name;
    for (std::string& notice : sheet.notices) {
        notice = fmt::format("{}: {}", name, notice);
    }
    return sheet;
}

void DataFile::askForArray(std::string_view reason) const {
    constexpr std::size_t mostListed = 20;
    std::vector<std::string> listed;
    for (const StoredArray& array : std::span(arrays_).first(std::min(arrays_.size(), mostListed))) {
        listed.push_back(array.shape.empty() || format_ == Format::Root ? array.name
                                                                        : array.name + ' ' + extentsText(array.shape));
    }
    fail("{}: {}. It holds {}{}; name one, as in {}:{}", path_.string(), reason, join(listed, ", "),
         arrays_.size() > mostListed ? ", ..." : "", path_.filename().string(), arrays_.front().name);
}

Sheet readSheet(const std::filesystem::path& path, const std::string& selector, const Job& job) {
    const DataFile file(path, job);
    const auto [array, columns] = file.select(selector);
    if (!array) {
        file.askForArray("the file has several arrays");
    }
    if (file.hasTables()) {
        const ColumnTable table = file.table(*array, job);
        return table.read(columns.empty() ? groupsOf(table.outline().allColumns(), table.columns())
                                          : table.parse(columns),
                          std::nullopt, job);
    }
    const Sheet sheet = file.read(*array, job);
    return columns.empty() ? sheet : sheet.withColumns(sheet.findColumns(columns));
}

} // namespace lutra
