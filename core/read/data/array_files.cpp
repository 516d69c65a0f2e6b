#include "core/read/data/array_files.hpp"

#include "core/base/text.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/data/data_file.hpp"
#include "core/read/data/npy/npy.hpp"

namespace lutra {
namespace {

std::string toText(const Array& array, char delimiter) {
    std::string text;
    std::vector<double> sample(array.sampleSize());
    for (std::size_t row = 0; row < array.samples(); ++row) {
        array.read(row, 1, sample.data());
        for (const double value : sample) {
            text += fmt::format("{}{}", value, delimiter);
        }
        text.back() = '\n';
    }
    return text;
}

} // namespace

Array readArray(const std::filesystem::path& path, const std::string& selector) {
    const Sheet sheet = readSheet(path, selector);
    sheet.requireNumbers();
    return sheet.numbers;
}

void writeNpy(const std::filesystem::path& path, const Array& array) {
    writeFileAtomically(path, toNpy(array));
}

void writeArray(const std::filesystem::path& path, const Array& array) {
    const std::map<std::string, char> delimiters{{".csv", ','}, {".tsv", '\t'}, {".dat", ' '}, {".txt", ' '}};
    const auto delimiter = delimiters.find(lowered(path.extension().string()));
    writeFileAtomically(path, delimiter == delimiters.end() ? toNpy(array) : toText(array, delimiter->second));
}

void writeNpz(const std::filesystem::path& path, const std::vector<NamedArray>& arrays) {
    std::vector<ZipEntry> entries;
    for (const auto& [name, array] : arrays) {
        entries.push_back({name + ".npy", toNpy(array)});
    }
    writeFileAtomically(path, writeZip(entries));
}

} // namespace lutra
