#pragma once

#include "core/explore/cluster/slurm.hpp"

namespace lutra {

struct ClusterSettings {
    SlurmRequest request;
    /// The most tasks that a sweep is split into. A synthesis has one for each design.
    int tasks = 32;
    /// How often a task is submitted before it is given up.
    int attempts = 3;
    /// lutra-cli, as the cluster's nodes see it.
    std::filesystem::path program;
    /// vitis-run or vitis_hls, if the nodes will not find it by themselves.
    std::filesystem::path tool;

    bool operator==(const ClusterSettings&) const = default;
};

/// What a synthesis asks for unless the user says otherwise.
inline constexpr const char* synthesisMemory = "32G";
inline constexpr const char* synthesisTime = "12:00:00";

} // namespace lutra
