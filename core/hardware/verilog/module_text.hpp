#pragma once

#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/export/source_text.hpp"
#include "core/hardware/netlist/netlist.hpp"

#include <map>

/// The pieces of every generated module.
namespace lutra::verilog {

/// "[7:0] name", or the name alone for one bit.
std::string sized(int width, std::string_view name);
std::string literalOf(UnsignedWide value, int width);

/// A module in a file of its own name. `about` completes the file's first comment.
ProjectFile moduleFile(const Model& model, const std::string& name, std::string_view about,
                       const std::vector<std::string>& ports, const SourceText& body, std::string_view parameters = "");

/// The words of a netlist that one module knows, and which of their bits it reads.
class WordScope {
public:
    explicit WordScope(const Netlist& netlist) : netlist_(netlist) {}

    void add(int cell, std::string name);
    /// The name of a word, all of which is read.
    const std::string& whole(int cell);
    /// An expression of just the row's width: a concatenation of slices, repeated bits and constants.
    std::string row(std::span<const NetBit> bits);

    /// Gathers all bits that nothing has read, and these signals, in wires that linters know to be unused.
    void writeUnused(SourceText& code, std::vector<std::string> signals = {}) const;

private:
    struct Word {
        std::string name;
        std::vector<bool> isRead;

        std::string slice(int low, int count) const;
    };

    /// Takes the longest piece that it can from the low end of the bits.
    std::string takePiece(std::span<const NetBit>& bits);

    const Netlist& netlist_;
    std::map<int, Word> words_;
};

} // namespace lutra::verilog
