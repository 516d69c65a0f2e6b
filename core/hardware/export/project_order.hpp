#pragma once

#include "core/hardware/export/export_options.hpp"
#include "core/hardware/export/readme_text.hpp"
#include "core/hardware/export/test_samples.hpp"

namespace lutra {

/// What goes into a project besides the design.
struct ProjectOrder {
    ExportOptions options;
    TestInputs inputs;
    ReadmeNotes notes;
};

} // namespace lutra
