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

/// The inline namespaces around all names of an export: MODEL_hls and design_FINGERPRINT.
struct FirmwareScope {
    std::string model;
    std::string design;

    std::string around(const std::string& code) const;
    /// Under Vitis a top function stands outside them.
    std::string aroundTop(const std::string& code) const;
};

struct Firmware {
    FirmwareProject project;
    FirmwareScope scope;
    /// The inputs, then the outputs.
    std::vector<FirmwarePort> ports;
};

Firmware writeFirmware(const Model& model, const Plan& plan, const Schedule& schedule, const ExportNames& names);

} // namespace lutra::hls
