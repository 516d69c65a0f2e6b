#include "core/run/metrics/row_terms.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Makes the values what a port of this type holds. Most only need truncating, which spares them the exact cast.
void castToPort(std::span<double> values, const FixedType& type) {
    const double scale = std::ldexp(1.0, type.fraction());
    const auto least = static_cast<double>(type.minCode());
    const auto most = static_cast<double>(type.maxCode());
    for (double& value : values) {
        const double code = std::floor(value * scale);
        const bool isPlain = (type.rounding == Rounding::Trn || code == value * scale) && code > least && code < most;
        value = (isPlain ? code : static_cast<double>(castReal(value, type))) / scale;
    }
}

/// Some rows of the outputs and the targets, each read when it is first needed.
class OutputBlock {
public:
    OutputBlock(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
                std::size_t first, std::size_t count)
        : data_(data), outputs_(outputs), floatOutputs_(floatOutputs), first_(first), count_(count) {}

    /// `terms` starts as zeros, one for each of the rows.
    void compute(RowTerm term, std::span<double> terms) {
        const auto squared = [](double sum, double a, double b) { return sum + (a - b) * (a - b); };
        const auto absolute = [](double sum, double a, double b) { return sum + std::abs(a - b); };
        switch (term) {
        case RowTerm::SquaredError:
        case RowTerm::SquaredErrorAtPort:
            return meanOverTargets(term == RowTerm::SquaredErrorAtPort, terms, squared);
        case RowTerm::AbsoluteError:
        case RowTerm::AbsoluteErrorAtPort:
            return meanOverTargets(term == RowTerm::AbsoluteErrorAtPort, terms, absolute);
        case RowTerm::SquaredDeparture:
            return foldOverFloat(terms, squared);
        case RowTerm::FloatPower:
            return foldOverFloat(terms, [](double sum, double, double exact) { return sum + exact * exact; });
        case RowTerm::LargestDeparture:
            return foldOverFloat(terms, [](double largest, double fixed, double exact) {
                const double error = std::abs(fixed - exact);
                return std::isnan(error) ? error : std::max(largest, error);
            });
        }
    }

private:
    template <typename Step>
    static void fold(std::span<const double> left, std::span<const double> right, std::span<double> terms,
                     const Step& step) {
        const std::size_t size = left.size() / terms.size();
        for (std::size_t row = 0; row < terms.size(); ++row) {
            double term = terms[row];
            for (std::size_t i = row * size; i < (row + 1) * size; ++i) {
                term = step(term, left[i], right[i]);
            }
            terms[row] = term;
        }
    }

    template <typename Step>
    void meanOverTargets(bool atPort, std::span<double> terms, const Step& step) {
        std::vector<double> targets = data_.targets->slice(first_, count_).toVector();
        if (atPort && data_.reconstruction && data_.reconstruction->portType) {
            castToPort(targets, *data_.reconstruction->portType);
        }
        fold(rowsOf(outputs_[data_.output]), targets, terms, step);
        for (double& term : terms) {
            term /= data_.targets->sampleSize();
        }
    }

    template <typename Step>
    void foldOverFloat(std::span<double> terms, const Step& step) {
        for (std::size_t output = 0; output < outputs_.size(); ++output) {
            fold(rowsOf(outputs_[output]), rowsOf(floatOutputs_[output]), terms, step);
        }
    }

    std::span<const double> rowsOf(const Array& array) {
        const auto [entry, isNew] = read_.try_emplace(&array);
        if (isNew) {
            entry->second = array.slice(first_, count_);
        }
        return entry->second.doubles();
    }

    const DataSet& data_;
    const std::vector<Array>& outputs_;
    const std::vector<Array>& floatOutputs_;
    std::size_t first_;
    std::size_t count_;
    std::map<const Array*, Array> read_;
};

} // namespace

std::vector<RowTerm> rowTermsFor(const DataSet& data) {
    using enum RowTerm;
    std::vector<RowTerm> terms{SquaredDeparture, FloatPower, LargestDeparture};
    if (data.targets) {
        terms.insert(terms.end(), {SquaredError, AbsoluteError});
    }
    if (data.targets && data.labels && data.labels->kind == Labels::Kind::Anomalies) {
        terms.insert(terms.end(), {SquaredErrorAtPort, AbsoluteErrorAtPort});
    }
    return terms;
}

RowTerms rowTermsOf(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
                    const std::vector<RowTerm>& wanted, const Job& job) {
    // Deriving a block starts with preparing the model, which a small one would not repay.
    const Array& scored = outputs[data.output];
    const bool derives = scored.isDerived() || floatOutputs[data.output].isDerived();
    const auto blockSamples = ceilDivide<std::size_t>(derives ? 1 << 18 : 1 << 14, scored.sampleSize());
    RowTerms terms;
    for (const RowTerm term : wanted) {
        terms[term].resize(data.samples());
    }
    parallelFor(ceilDivide(data.samples(), blockSamples), job, [&](std::size_t index, int) {
        const std::size_t first = index * blockSamples;
        const std::size_t count = std::min(blockSamples, data.samples() - first);
        OutputBlock block(data, outputs, floatOutputs, first, count);
        for (auto& [term, values] : terms) {
            block.compute(term, std::span(values).subspan(first, count));
        }
    });
    return terms;
}

} // namespace lutra
