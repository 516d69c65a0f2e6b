#pragma once

#include "core/hardware/export/firmware_project.hpp"

#include <functional>

namespace lutra {

/// A generated file, indexed so that a view can show any part of it at once, whatever its size. Lines count from 0.
class Listing {
public:
    /// The lines of one layer, from `first` up to but without `end`.
    struct Section {
        LayerId layer = noLayer;
        int first = 0;
        int end = 0;
    };

    explicit Listing(ProjectFile file, std::vector<Section> sections = {});

    const std::string& path() const { return file_.path; }
    bool isVerilog() const { return path().ends_with(".v"); }
    std::string_view text() const { return file_.content; }
    int lineCount() const;
    /// Without its line end.
    std::string_view line(int index) const;
    /// In bytes.
    std::size_t longestLine() const { return longestLine_; }
    std::size_t offsetOf(int line) const { return starts_[line]; }
    int lineAt(std::size_t offset) const;

    /// In the order of their lines.
    const std::vector<Section>& sections() const { return sections_; }
    const Section* sectionOf(LayerId layer) const;
    const Section* sectionAt(int line) const;

private:
    ProjectFile file_;
    std::vector<Section> sections_;
    /// Of each line, and of the one that would follow the last.
    std::vector<std::size_t> starts_{0};
    std::size_t longestLine_ = 0;
};

/// The firmware of a design, for reading.
struct FirmwareListing {
    std::string top;
    /// The first holds the top.
    std::vector<Listing> files;
    /// Both by LayerId. A layer that takes no hardware has no function.
    std::vector<std::string> layerNames;
    std::vector<std::string> layerFunctions;
    /// It is of adder graphs that have not been searched yet, so an export will differ.
    bool isQuick = false;
};

/// Finds the layers in a file that holds no layer's code, such as one of weights.
using FindSections = std::function<std::vector<Listing::Section>(const ProjectFile&)>;

FirmwareListing listProject(const Model& model, FirmwareProject project, const FindSections& findSections = {});

} // namespace lutra
