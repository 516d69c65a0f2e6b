#include "core/hardware/export/firmware_project.hpp"

#include "core/base/error.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/hardware/export/names.hpp"

#include <algorithm>

namespace lutra {
namespace {

bool isAlphanumeric(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether `word` is in the text, and not as a part of a longer word.
bool holdsWord(std::string_view text, std::string_view word) {
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !isAlphanumeric(text[at - 1])) && (end == text.size() || !isAlphanumeric(text[end]))) {
            return true;
        }
    }
    return false;
}

bool isReserved(const std::string& name) {
    for (const std::string_view line : split(resource("export/reserved_names.txt"), '\n')) {
        if (!line.starts_with('#') && std::ranges::count(split(line, ' '), lowered(name)) > 0) {
            return true;
        }
    }
    return false;
}

} // namespace

const ProjectFile* FirmwareProject::findFile(std::string_view path) const {
    const auto found = std::find_if(files.begin(), files.end(), [&](const auto& file) { return file.path == path; });
    return found == files.end() ? nullptr : &*found;
}

const LayerCode* FirmwareProject::findLayer(LayerId layer) const {
    const auto found =
        std::find_if(layers.begin(), layers.end(), [&](const auto& code) { return code.layer == layer; });
    return found == layers.end() ? nullptr : &*found;
}

LayerId FirmwareProject::layerOfModule(std::string_view module) const {
    // The tools put words around a function's name, and one layer's name may start another's.
    const LayerCode* longest = nullptr;
    for (const LayerCode& code : layers) {
        if (holdsWord(module, code.function) &&
            (longest == nullptr || code.function.size() > longest->function.size())) {
            longest = &code;
        }
    }
    return longest != nullptr ? longest->layer : noLayer;
}

ExportNames exportNamesOf(const Model& model, const std::string& chosen) {
    if (chosen.empty()) {
        return {toIdentifier(model.name) + "_top", toIdentifier(model.name)};
    }
    if (toIdentifier(chosen) != chosen) {
        fail("the name {} is no identifier. Use up to 40 letters, digits and single underscores, as in {}",
             quotedName(chosen), toIdentifier(chosen));
    }
    if (isReserved(chosen)) {
        fail("the name {0} is taken in C++, Verilog, VHDL or the project itself. Choose another, such as {0}_net",
             chosen);
    }
    return {chosen, chosen};
}

} // namespace lutra
