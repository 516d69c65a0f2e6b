#include "core/explore/diagnosis/settle.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/difference.hpp"
#include "core/explore/diagnosis/table_fit.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lutra {
namespace {

/// Defaults that overflow nowhere and leave no larger an error than this are kept.
constexpr double servingError = 0.025;
/// Once the bits change anyway, more is asked of them.
constexpr double settledError = 0.015;

/// How much a try at settling may spend.
struct Allowance {
    /// A type is starved if its typical values have fewer bits than this above its step.
    int signalBits = 0;
    int extraWidth = 0;
    bool fitsTables = false;
};

/// The cheapest first.
constexpr std::array<Allowance, 9> allowances{{{0, 0, false},
                                               {6, 0, false},
                                               {0, 4, false},
                                               {10, 0, true},
                                               {6, 4, true},
                                               {6, 16, true},
                                               {10, 16, true},
                                               {14, 16, true},
                                               {18, 16, true}}};

double quantileOf(std::vector<double> values, double share) {
    const auto position = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::ranges::nth_element(values, position);
    return *position;
}

/// Judges designs on rows from all parts of the data. Ranges need every row, but rounding shows in a few.
class RoundingTrial {
public:
    RoundingTrial(const Evaluator& evaluator, const Job& job) : job_(job.quiet()) {
        constexpr std::size_t mostRows = 256;
        const DataSet& data = evaluator.data().value();
        const std::size_t count = std::min(data.samples(), mostRows);
        for (std::size_t i = 0; i < count; ++i) {
            // The offset keeps the rows out of step with data that repeats, as sorted classes do.
            const std::size_t first = i * data.samples() / count;
            rows_.push_back(first + i * i % ((i + 1) * data.samples() / count - first));
        }
        inputs_ = rowsOf(data.inputs);
        exact_ = runFloat(evaluator.exactProgram(), inputs_, job_);
        // Moving a cut must not move the types, and with them the score.
        if (const std::optional<AddedScore>& score = evaluator.model().score; score && score->cut) {
            exact_.pop_back();
        }
    }

    /// Of outputs for all of the data.
    double errorOf(const std::vector<Array>& outputs) const { return errorOnRows(rowsOf(outputs)); }

    double errorOf(const Plan& plan) const { return errorOnRows(emulate(plan, inputs_, job_)); }

private:
    std::vector<Array> rowsOf(std::vector<Array> arrays) const {
        for (Array& array : arrays) {
            array = array.samples() > rows_.size() || array.isDerived() ? array.taken(rows_) : array;
        }
        return arrays;
    }

    double errorOnRows(const std::vector<Array>& outputs) const {
        double error = 0;
        for (std::size_t i = 0; i < exact_.size(); ++i) {
            error = std::max(error, outputError(outputs[i], exact_[i]));
        }
        return error;
    }

    /// The RMS error or, if it is larger, the error that nine rows in ten stay within, against the size of the outputs.
    /// The latter takes quantiles, so that a few huge rows cannot hide what happens to the rest.
    static double outputError(const Array& fixed, const Array& exact) {
        const auto size = static_cast<std::size_t>(exact.sampleSize());
        const std::span<const double> got = fixed.doubles();
        const std::span<const double> wanted = exact.doubles();
        std::vector<double> errors(exact.samples());
        std::vector<double> sizes(exact.samples());
        std::vector<double> changes(exact.samples());
        std::vector<double> changeErrors(exact.samples());
        Difference whole;
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            const std::size_t next = (i + size) % wanted.size();
            if (const double change = wanted[next] - wanted[i]; std::isfinite(change)) {
                const std::size_t row = i / size;
                whole += {
                    .count = 1, .squares = std::pow(got[i] - wanted[i], 2), .referenceSquares = std::pow(wanted[i], 2)};
                errors[row] = std::max(errors[row], std::abs(got[i] - wanted[i]));
                sizes[row] = std::max(sizes[row], std::abs(wanted[i]));
                changes[row] = std::max(changes[row], std::abs(change));
                changeErrors[row] = std::max(changeErrors[row], std::abs(got[next] - got[i] - change));
            }
        }
        const auto share = [](const std::vector<double>& parts, const std::vector<double>& wholes) {
            const double largest = quantileOf(wholes, 0.99);
            return largest > 0 ? quantileOf(parts, 0.9) / largest : 0;
        };
        // Outputs may be close to float and yet no longer tell the rows apart. That counts from about a third.
        constexpr double changeWeight = 3 * servingError;
        return std::max({whole.relative(), share(errors, sizes), changeWeight * share(changeErrors, changes)});
    }

    Job job_;
    std::vector<std::size_t> rows_;
    std::vector<Array> inputs_;
    std::vector<Array> exact_;
};

/// The power of two that nine in ten of the values other than zero stay below.
int typicalExponent(const Distribution& values) {
    const std::uint64_t wanted = (values.count() - values.zeros()) * 9 / 10;
    int exponent = Distribution::leastExponent;
    for (std::uint64_t below = 0; exponent < Distribution::mostExponent && below <= wanted; ++exponent) {
        below += values.inOctave(exponent);
    }
    return exponent;
}

/// `usual` itself if it serves.
FixedType settledFor(const Demand& demand, const FixedType& usual, const Allowance& allowance) {
    // The ranges are those of float, which fixed point may pass by a little, and other data by more.
    const double slack = demand.isInput ? 1 : 1.05;
    constexpr double headroom = 1.5;
    const double low = demand.values.low();
    const double high = demand.values.high();
    const bool overflows = low * slack < usual.lowest() || high * slack >= usual.highest() + usual.step();
    if (overflows && demand.rows > 0) {
        return fittedType(demand, usual.width);
    }
    if (const std::optional<FixedType> whole = wholeNumberType(demand); overflows && whole) {
        return *whole;
    }
    int fraction = allowance.signalBits > 0 ? allowance.signalBits - typicalExponent(demand.values) : usual.fraction();
    fraction = std::max(usual.fraction(), std::min(fraction, demand.exactFraction.value_or(fraction)));
    const int widest = usual.width + allowance.extraWidth;
    FixedType moved = typeCovering(low * headroom, high * headroom, widest, true);
    moved.width = std::clamp(moved.integer + fraction, usual.width, widest);
    const bool starves = fraction > usual.fraction() && moved.fraction() > usual.fraction();
    return overflows || starves ? moved : usual;
}

Design settledWithin(const Allowance& allowance, const Model& model, const Plan& usual, const Ranges& ranges) {
    Design design;
    for (const auto& [key, demand] : ranges.demands) {
        const auto type = std::get<FixedType>(usual.findSetting(key.layer, key.knob)->value);
        if (const FixedType settled = settledFor(demand, type, allowance); settled != type) {
            design.settle(Scope::layer(model.layers[key.layer].name), key.knob, settled);
        }
    }
    if (allowance.fitsTables) {
        const Design tables = withFittedTables(model, design, ranges, FixedType().width);
        for (const auto& [key, value] : tables.entries()) {
            design.settle(key.scope, key.knob, value);
        }
    }
    return design;
}

struct SettlingTry {
    Design design;
    double error = 0;
};

/// The first try that is nearly as good as the best: an error that has other causes is no reason to spend bits.
Design cheapestGood(const std::vector<SettlingTry>& tries) {
    const double best = std::ranges::min(tries, {}, &SettlingTry::error).error;
    const double limit = best <= servingError ? std::clamp(2 * best, settledError, servingError) : 1.5 * best;
    return std::ranges::find_if(tries, [&](const SettlingTry& tried) { return tried.error <= limit; })->design;
}

} // namespace

Design movedDefaults(const Evaluator& evaluator, const Job& job) {
    const Model& model = evaluator.model();
    const std::shared_ptr<const Plan> usual = evaluator.plan({});
    const CountedRun run = evaluator.countedRun({}, job.part(0, 0.3));
    bool overflows = false;
    for (ValueId id = 0; id < sizeOf(run.overflows); ++id) {
        const EffectiveSetting* setting = usual->settingOf(id);
        overflows = overflows || (run.overflows[id] > 0 && setting != nullptr && setting->open);
    }
    const RoundingTrial trial(evaluator, job);
    if (!overflows && trial.errorOf(run.outputs) <= servingError) {
        return {};
    }
    const Ranges ranges = measureOpenRanges(model, evaluator.data().value().inputs, job.part(0.3, 1));
    std::vector<SettlingTry> tries;
    for (const Allowance& allowance : allowances) {
        try {
            Design design = settledWithin(allowance, model, *usual, ranges);
            if (std::ranges::count(tries, design, &SettlingTry::design) == 0) {
                const double error = trial.errorOf(compile(model, design));
                tries.push_back({std::move(design), error});
            }
        } catch (const Error&) {
            // Products of such wide types pass the limit of exact arithmetic, so the choice is among the others.
            continue;
        }
        if (tries.back().error <= settledError) {
            break;
        }
    }
    return tries.empty() ? Design() : cheapestGood(tries);
}

} // namespace lutra
