#include "core/hardware/export/listing.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
using Section = Listing::Section;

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

FirmwareListing listProject(const Model& model, FirmwareProject project, const FindSections& findSections) {
    FirmwareListing listing{.top = project.top};
    for (LayerId layer = 0; layer < sizeOf(model.layers); ++layer) {
        const LayerCode* code = project.findLayer(layer);
        listing.layerNames.push_back(model.layers[layer].name);
        listing.layerFunctions.push_back(code != nullptr ? code->function : "");
    }
    for (ProjectFile& file : project.files) {
        std::vector<Section> sections = findSections ? findSections(file) : std::vector<Section>();
        for (const LayerCode& code : project.layers) {
            if (code.path == file.path) {
                sections.push_back({code.layer, code.firstLine - 1, code.lastLine});
            }
        }
        listing.files.emplace_back(std::move(file), std::move(sections));
    }
    return listing;
}

} // namespace lutra
