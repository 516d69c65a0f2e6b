#pragma once

#include "core/model/design/setting.hpp"

#include <optional>
#include <vector>

namespace lutra {

/// The names of the knobs that code outside the lowering refers to.
namespace knobs {
inline constexpr const char* precision = "precision";
inline constexpr const char* weight = "weight";
inline constexpr const char* bias = "bias";
inline constexpr const char* accum = "accum";
inline constexpr const char* result = "result";
inline constexpr const char* port = "port";
inline constexpr const char* table = "table";
inline constexpr const char* tableSize = "table_size";
inline constexpr const char* tableForm = "table_form";
inline constexpr const char* softmaxForm = "softmax_form";
inline constexpr const char* fold = "fold";
inline constexpr const char* score = "score";
inline constexpr const char* scoreOf = "score_of";
inline constexpr const char* cut = "cut";
inline constexpr const char* match = "match";
inline constexpr const char* reuse = "reuse";
inline constexpr const char* recurrentReuse = "recurrent_reuse";
inline constexpr const char* strategy = "strategy";
inline constexpr const char* parallel = "parallel";
inline constexpr const char* fifoDepth = "fifo_depth";
inline constexpr const char* ioType = "io_type";
inline constexpr const char* part = "part";
inline constexpr const char* clock = "clock";
inline constexpr const char* backend = "tool";
inline constexpr const char* cycles = "cycles";
} // namespace knobs

/// The one declaration of something that the user can set. Inspector, sweeps, config files and storage read it.
///
/// A knob's id is its name, after the part of the layer that it belongs to if there are several:
/// "weight", "activation.result", "backward.recurrent_weight".
struct Knob {
    enum class Form { Type, Integer, Real, Choice, Text };
    /// What a type is the type of. `precision` stands in for weights and values.
    enum class Holds { Nothing, Weights, Values, Accumulator, Table };
    enum class Affects { Numbers, Hardware };

    std::string name;
    std::string label;
    std::string help;
    Form form = Form::Type;
    Holds holds = Holds::Nothing;
    Affects affects = Affects::Numbers;
    Setting fallback;
    /// The default under the Verilog back end, if that is another.
    std::optional<Setting> verilogFallback;
    /// The range of an Integer or a Real.
    double least = 0;
    double most = 0;
    /// The words of a Choice, and those that an Integer takes besides numbers.
    std::vector<std::string> choices;
    bool allowsAuto = true;
    /// It is set for the whole model only.
    bool modelWide = false;
    /// Its key in config files, such as "ReuseFactor". Types are listed under "Precision" by name.
    std::string configKey;
};

const std::vector<Knob>& allKnobs();
/// The id that a typed name means: itself, but for "backend", which is the knob "tool".
std::string_view knobMeantBy(std::string_view typed);
/// The declaration behind an id, or null.
const Knob* findKnob(std::string_view id);
/// The same, throwing an Error that suggests the nearest name.
const Knob& knobOf(std::string_view id);
/// "Activation result" for "activation.result".
std::string knobLabel(std::string_view id);

/// Reads a value of the knob. Throws an Error that says what it accepts.
Setting parseSetting(std::string_view id, std::string_view text);

} // namespace lutra
