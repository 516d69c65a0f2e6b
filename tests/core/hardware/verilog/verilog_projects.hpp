#pragma once

#include "core/hardware/verilog/project.hpp"
#include "tests/support/files.hpp"

#include <gtest/gtest.h>

namespace lutra::testing {

Design forVerilog(Design design = {}, const Setting& cycles = Automatic());

/// Random samples, after some with every element at an end of its type.
std::vector<Array> extremeInputs(const Model& model, const Plan& plan, unsigned seed, std::size_t samples);

/// A project in a scratch folder, whose path has a space in it.
class VerilogFolder {
public:
    explicit VerilogFolder(const FirmwareProject& project);

    /// The message of a failure is the log.
    ::testing::AssertionResult make(const std::string& target) const;
    /// Yosys reads the design and finds no undriven wire, no second driver and no loop. It maps nothing.
    ::testing::AssertionResult passesYosysCheck() const;
    std::string read(const std::string& file) const;
    void write(const std::string& file, std::string_view content) const;
    const std::filesystem::path& path() const { return path_; }

private:
    ::testing::AssertionResult succeeds(const std::vector<std::string>& command) const;

    ScratchFolder scratch_;
    std::filesystem::path path_ = scratch_ / "my design";
    std::string top_;
};

} // namespace lutra::testing
