#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/project.hpp"

namespace lutra {
namespace {

/// Each constant follows a comment that starts with its layer's name, and ends with a brace on a line of its own.
std::vector<Listing::Section> constantSections(const Model& model, std::string_view text) {
    std::map<std::string, LayerId, std::less<>> layerOfComment;
    for (LayerId layer = 0; layer < sizeOf(model.layers); ++layer) {
        layerOfComment.emplace("// " + quotedName(model.layers[layer].name), layer);
    }
    std::vector<Listing::Section> sections;
    const std::vector<std::string_view> lines = split(text, '\n');
    for (int index = 0; index < sizeOf(lines); ++index) {
        const std::string_view line = lines[index];
        if (line.starts_with("// \"")) {
            const auto found = layerOfComment.find(line.substr(0, line.rfind('"') + 1));
            if (found != layerOfComment.end() && (sections.empty() || sections.back().layer != found->second)) {
                sections.push_back({found->second, index, index + 1});
            }
        } else if (line == "};" && !sections.empty()) {
            sections.back().end = index + 1;
        }
    }
    return sections;
}

} // namespace

FirmwareListing listFirmware(const Model& model, const Plan& plan, const Schedule& schedule, const std::string& name) {
    return listProject(model, generateFirmware(model, plan, schedule, name), [&](const ProjectFile& file) {
        return constantSections(model, file.path == networkSourcePath ? std::string_view() : file.content);
    });
}

} // namespace lutra
