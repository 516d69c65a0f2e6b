#pragma once

#include "core/hardware/export/names.hpp"
#include "core/hardware/hls/code/code_text.hpp"
#include "core/hardware/schedule/schedule.hpp"

#include <map>
#include <set>
#include <span>

namespace lutra::hls {

struct AdderTable;

/// Names the values of a Plan, and declares each type and constant where it is first asked for.
///
/// Every name holds an underscore, so the counters and scratch arrays of generated loops, which have none, never clash.
class Symbols {
public:
    Symbols(const Model& model, const Plan& plan, const Schedule& schedule);

    const Model& model() const { return model_; }
    const Plan& plan() const { return plan_; }
    const Program& program() const { return plan_.program; }
    const Schedule& schedule() const { return schedule_; }
    bool streams() const { return schedule_.target.io == IoType::Stream; }

    /// How often nodes and ports read the value.
    int usesOf(ValueId value) const { return uses_[value]; }

    const std::string& layerName(LayerId layer) const { return layerNames_[layer]; }
    std::string claim(const std::string& wanted) { return names_.claim(wanted); }
    /// A new name for something of the layer that computes the value.
    std::string claimFor(ValueId value, std::string_view what);
    /// "fc1_result".
    const std::string& name(ValueId value);
    /// "fc1_result_stream", the same each time.
    const std::string& name(ValueId value, const std::string& suffix);
    const std::string& type(ValueId value);
    /// Whether a word of the value is one integer, as at the ports, so that no tool can pad its lanes.
    bool isPacked(ValueId value, int lanes) const;
    /// The type of a stream of the value.
    std::string streamType(ValueId value, int lanes);

    /// A constant's codes as they are built: a weight that can change no output is zero.
    const std::vector<Wide>& codesOf(ValueId constant) const;
    /// The name of the array of a constant's codes.
    const std::string& codes(ValueId constant);
    /// Declares codes of a constant as a matrix of this width, and returns its name.
    std::string codeMatrix(ValueId constant, std::span<const Wide> codes, int width, std::string_view layout);
    /// Declares the rows and the constants of the adders that compute a value, and returns both names as arguments.
    std::string adderTables(ValueId output, const AdderTable& table);
    /// The expression for one value of a type.
    std::string literal(ValueId typed, Wide code);
    /// Notes that a kernel header is needed: "product.h".
    void include(const std::string& kernel) { kernels_.insert(kernel); }

    /// What has been declared since the last call of takeDeclarations.
    CodeText& declarations() { return declarations_; }
    CodeText takeDeclarations();
    const CodeText& constants() const { return constants_; }
    const std::set<std::string>& kernels() const { return kernels_; }

private:
    void survey(const std::vector<Node>& nodes);
    void findLiveWeights();
    void describeConstant(ValueId constant, std::string_view layout);

    const Model& model_;
    const Plan& plan_;
    const Schedule& schedule_;
    std::vector<int> uses_;
    std::vector<bool> isPort_;
    /// By value, the one whose type it copies, or noValue.
    std::vector<ValueId> originals_;
    std::map<ValueId, std::vector<Wide>> liveWeights_;
    NameTable names_;
    std::vector<std::string> layerNames_;
    /// By value and suffix.
    std::map<std::pair<ValueId, std::string>, std::string> valueNames_;
    std::set<std::string> declared_;
    CodeText typedefs_;
    CodeText declarations_;
    CodeText constants_;
    std::set<std::string> kernels_;
};

} // namespace lutra::hls
