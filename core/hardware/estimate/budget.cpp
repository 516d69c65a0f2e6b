#include "core/hardware/estimate/budget.hpp"

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/hardware/estimate/estimate.hpp"

#include <cmath>

namespace lutra {
namespace {

constexpr double largestAmount = 1e15;

std::optional<Limit> readLimit(std::string_view text, bool isTime) {
    const auto limitOf = [](std::optional<double> amount, Limit::Unit unit) {
        return amount ? std::optional(Limit{*amount, unit}) : std::nullopt;
    };
    if (text.ends_with('%')) {
        return isTime ? std::nullopt : limitOf(parseReal(text.substr(0, text.size() - 1)), Limit::Unit::Percent);
    }
    if (const std::optional<double> time = parseNanoseconds(text); time && isTime) {
        return limitOf(time, Limit::Unit::Nanoseconds);
    }
    constexpr std::string_view cycles = "cycles";
    return limitOf(lowered(text).ends_with(cycles) ? parseReal(text.substr(0, text.size() - cycles.size()))
                                                   : parseAmount(text),
                   Limit::Unit::Count);
}

} // namespace

Limit parseLimit(Figure figure, std::string_view text) {
    const bool isTime = figure == Figure::Latency || figure == Figure::Ii;
    if (const auto limit = readLimit(trimmed(text), isTime);
        limit && limit->amount >= 0 && limit->amount <= largestAmount) {
        return *limit;
    }
    fail("'{}' is not a limit on {}; give {}", text, labelOf(figure),
         isTime ? "cycles or a time, such as 20 or 100ns" : "a count or a share of the part, such as 1200, 50k or 30%");
}

std::string toString(const Limit& limit) {
    if (limit.unit == Limit::Unit::Count) {
        return fmt::format("{}", limit.amount);
    }
    return fmt::format("{}{}", limit.amount, limit.unit == Limit::Unit::Percent ? "%" : "ns");
}

Budget parseBudget(std::string_view text) {
    Budget budget;
    for (const std::string_view entry : split(text, ',')) {
        if (trimmed(entry).empty()) {
            continue;
        }
        const std::size_t equals = entry.find('=');
        const std::string name = lowered(trimmed(entry.substr(0, equals)));
        const auto figure = name == "bram" ? Figure::Bram18 : findFigure(name);
        if (!figure || equals == std::string_view::npos) {
            fail("'{}' is not a limit; write FIGURE=AMOUNT for latency, ii, lut, ff, dsp or bram18, such as lut=30%",
                 entry);
        }
        budget[*figure] = parseLimit(*figure, entry.substr(equals + 1));
    }
    return budget;
}

std::string toString(const Budget& budget) {
    std::vector<std::string> entries;
    for (const Figure figure : allFigures) {
        if (budget[figure]) {
            entries.push_back(fmt::format("{}={}", nameOf(figure), toString(*budget[figure])));
        }
    }
    return join(entries, ",");
}

void checkBudget(const Budget& budget, const Part& part) {
    for (const Figure figure : resourceFigures) {
        if (budget[figure] && budget[figure]->unit == Limit::Unit::Percent && !part.hasCapacity()) {
            fail("the size of the part {} is not known, so {}={} means nothing; give a count, or add the part to {}",
                 part.name, nameOf(figure), toString(*budget[figure]), userPartsFile().string());
        }
    }
}

std::optional<std::int64_t> allowanceOf(const Budget& budget, Figure figure, const Target& target) {
    const std::optional<Limit>& limit = budget[figure];
    if (!limit || (limit->unit == Limit::Unit::Percent && !target.part.hasCapacity())) {
        return std::nullopt;
    }
    double amount = limit->amount;
    if (limit->unit == Limit::Unit::Percent) {
        amount *= static_cast<double>(capacityOf(target.part, figure)) / 100;
    } else if (limit->unit == Limit::Unit::Nanoseconds) {
        amount /= target.clockNs;
    }
    // 8.1 ns at 2.7 ns is three cycles, though the quotient of the doubles falls just short.
    return static_cast<std::int64_t>(std::floor(std::min(amount, largestAmount) + 1e-9));
}

std::vector<Figure> overBudget(const Figures& figures, const Budget& budget, const Target& target) {
    std::vector<Figure> over;
    for (const Figure figure : allFigures) {
        const auto allowance = allowanceOf(budget, figure, target);
        if (allowance && figures[figure] > *allowance) {
            over.push_back(figure);
        }
    }
    return over;
}

Budget withinPart(Budget budget) {
    for (const Figure figure : resourceFigures) {
        budget[figure] = budget[figure].value_or(Limit{100, Limit::Unit::Percent});
    }
    return budget;
}

std::string excessOver(const Figures& figures, const Budget& budget, const Target& target) {
    const Budget whole = withinPart(budget);
    std::vector<std::string> parts;
    for (const Figure figure : overBudget(figures, whole, target)) {
        parts.push_back(fmt::format("{} is {} against {} {}", labelOf(figure), figures[figure],
                                    budget[figure] ? "a limit of" : "the part's", *allowanceOf(whole, figure, target)));
    }
    return join(parts, ", and ");
}

} // namespace lutra
