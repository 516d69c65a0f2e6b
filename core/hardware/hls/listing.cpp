#include "core/hardware/hls/listing.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/hls/code/names.hpp"

#include <algorithm>

namespace lutra {
namespace {

using Section = Listing::Section;

std::vector<Section> functionSections(const HlsProject& project) {
    std::vector<Section> sections;
    for (const LayerCode& code : project.layers) {
        sections.push_back({code.layer, code.firstLine - 1, code.lastLine});
    }
    return sections;
}

/// Each constant follows a comment that starts with its layer's name, and ends with a brace on a line of its own.
std::vector<Section> constantSections(const Model& model, std::string_view text) {
    std::map<std::string, LayerId, std::less<>> layerOfComment;
    for (LayerId layer = 0; layer < sizeOf(model.layers); ++layer) {
        layerOfComment.emplace("// " + hls::quotedName(model.layers[layer].name), layer);
    }
    std::vector<Section> sections;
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

Listing::Listing(ProjectFile file, std::vector<Section> sections)
    : file_(std::move(file)), sections_(std::move(sections)) {
    if (!file_.content.ends_with('\n')) {
        file_.content += '\n';
    }
    for (std::size_t end = text().find('\n'); end != std::string_view::npos; end = text().find('\n', end + 1)) {
        longestLine_ = std::max(longestLine_, end - starts_.back());
        starts_.push_back(end + 1);
    }
}

int Listing::lineCount() const {
    return sizeOf(starts_) - 1;
}

std::string_view Listing::line(int index) const {
    return text().substr(starts_[index], starts_[index + 1] - starts_[index] - 1);
}

int Listing::lineAt(std::size_t offset) const {
    const auto next = std::upper_bound(starts_.begin(), starts_.end() - 1, offset);
    return static_cast<int>(next - starts_.begin()) - 1;
}

const Section* Listing::sectionOf(LayerId layer) const {
    const auto found = std::ranges::find(sections_, layer, &Section::layer);
    return found == sections_.end() ? nullptr : &*found;
}

const Section* Listing::sectionAt(int line) const {
    const auto found = std::ranges::upper_bound(sections_, line, {}, &Section::end);
    return found != sections_.end() && found->first <= line ? &*found : nullptr;
}

FirmwareListing listFirmware(const Model& model, const Plan& plan, const Schedule& schedule) {
    HlsProject project = generateFirmware(model, plan, schedule);
    FirmwareListing listing{.topFunction = project.topFunction};
    for (LayerId layer = 0; layer < sizeOf(model.layers); ++layer) {
        const LayerCode* code = project.findLayer(layer);
        listing.layerNames.push_back(model.layers[layer].name);
        listing.layerFunctions.push_back(code != nullptr ? code->function : "");
    }
    for (ProjectFile& file : project.files) {
        std::vector<Section> sections =
            file.path == networkSourcePath ? functionSections(project) : constantSections(model, file.content);
        listing.files.emplace_back(std::move(file), std::move(sections));
    }
    return listing;
}

} // namespace lutra
