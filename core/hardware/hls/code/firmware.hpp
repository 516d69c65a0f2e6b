#pragma once

#include "core/hardware/hls/project.hpp"

namespace lutra::hls {

/// A parameter of the top function.
struct FirmwarePort {
    std::string name;
    LayerId layer = noLayer;
    bool isInput = true;
    /// The name of an element's type, and of the stream's under io_stream.
    std::string type;
    std::string streamType;
    Port port;
    Link link;
};

struct Firmware {
    FirmwareProject project;
    /// The inline namespaces around all its names: "MODEL_hls::design_FINGERPRINT".
    std::string scope;
    /// The inputs, then the outputs.
    std::vector<FirmwarePort> ports;
};

Firmware writeFirmware(const Model& model, const Plan& plan, const Schedule& schedule, const ExportNames& names);

} // namespace lutra::hls
