#include "core/read/data/held_array.hpp"

#include "core/base/files.hpp"
#include "core/read/data/npy/header.hpp"
#include "core/read/data/npy/npy.hpp"

namespace lutra {

Sheet readHeld(const ArraySource& source) {
    try {
        Sheet sheet = readNpyValues(parseNpyHeader(source.held->npyHeader), source.held->values);
        sheet.name = source.path.string();
        return sheet;
    } catch (const Error& error) {
        fail("{}: {}", source.path.string(), error.what());
    }
}

ArraySource writeHeld(const ArraySource& source, const std::filesystem::path& folder) {
    const HeldArray& array = *source.held;
    const Hash hash = Hasher().add(array.npyHeader).add(array.values.view).value();
    const std::filesystem::path file = folder / fmt::format("array-{}.npy", toHex(hash));
    writeFileInPieces(file, [&](const ByteSink& write) {
        write(array.npyHeader);
        write(array.values.view);
    });
    return {file, source.selector};
}

} // namespace lutra
