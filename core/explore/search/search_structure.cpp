#include "core/explore/search/search_structure.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// In a deeper model, neighbouring layers change together.
constexpr int mostStructureDials = 6;
/// A structure that needs so many more bits than the base will not pay.
constexpr int mostExtraBits = 6;

Design withStructure(Design design, const Structure& structure) {
    for (const auto& [key, value] : structure) {
        design.set(key.scope, key.knob, value);
    }
    return design;
}

/// The words other than the present one that are worth a try.
std::vector<std::string> alternativesTo(const EffectiveSetting& setting, const Model& model, const Design& base) {
    const Layer& layer = model.layers[setting.layer];
    std::vector<std::string> words;
    if (base.isLocked(layer, setting.knob)) {
        return words;
    }
    // Retrained weights have their types, which would not suit a fold.
    if (setting.knob == knobs::fold && !base.isRetrained()) {
        const ModelTraits traits(model);
        words = {"no", "yes", "next"};
        std::erase_if(words, [&](const std::string& word) {
            return (word == "yes" && traits.foldTarget(setting.layer) == noLayer) ||
                   (word == "next" && traits.nextFoldTarget(setting.layer) == noLayer);
        });
    } else if (knobOf(setting.knob).name == knobs::softmaxForm && setting.value != Setting("skip") &&
               setting.value != Setting("argmax")) {
        words = {"stable", "precise", "latency"};
        const std::string result = TypeKey{setting.layer, setting.knob}.sibling(knobs::result).knob;
        if (endsInPlainSoftmax(model, setting.layer) && !base.isLocked(layer, result)) {
            words.insert(words.begin(), "skip");
        }
    }
    // An automatic form changes with the widths, so it is no choice of any.
    std::erase_if(words, [&](const std::string& word) {
        return setting.value == Setting(word) && (setting.knob == knobs::fold || !setting.automatic);
    });
    return words;
}

/// The cost at which uniform designs come to this harm. It is read off between two widths, since a whole bit costs
/// more than most structures save.
double costAtHarm(const SearchJudge& judge, const UniformFits& fits, int bits, double harm) {
    const auto trialOf = [&](int width) { return judge.tryDesign(fits.ofWidth(width)); };
    const int widest = std::min(bits + mostExtraBits, mostFitBits);
    Trial fine = trialOf(bits);
    while (!(fine.harm <= harm) && std::isfinite(fine.cost) && bits < widest) {
        fine = trialOf(++bits);
    }
    if (!(fine.harm <= harm)) {
        return HUGE_VAL;
    }
    for (; bits > leastFitBits; --bits) {
        const Trial coarse = trialOf(bits - 1);
        if (!(coarse.harm <= harm)) {
            const bool isBetween = fine.harm > 0 && std::isfinite(coarse.harm);
            return isBetween ? std::lerp(fine.cost, coarse.cost,
                                         std::log(harm / fine.harm) / std::log(coarse.harm / fine.harm))
                             : fine.cost;
        }
        fine = coarse;
    }
    return fine.cost;
}

} // namespace

UniformFits::UniformFits(const SearchJudge& judge, const Evaluator& evaluator, Design base, Structure structure,
                         const Job& job)
    : model_(&evaluator.model()), base_(withStructure(std::move(base), structure)), structure_(std::move(structure)),
      ranges_(std::make_shared<const Ranges>(measureRanges(*model_, base_, evaluator.data()->inputs, job.quiet()))),
      headroom_(judge.metrics(), ranges_) {}

Design UniformFits::ofWidth(int bits) const {
    Design design = fitDesign(*model_, base_, *ranges_, FitOptions::ofWidth(bits));
    for (const auto& [key, demand] : ranges_->demands) {
        FixedType type = fittedType(demand, bits);
        if (const int least = headroom_.leastIntegerBits(key, bits); type.integer < least) {
            type.integer = least;
            design.set(Scope::layer(model_->layers[key.layer].name), key.knob, type);
        }
    }
    return withStructure(std::move(design), structure_).withLocksOf(base_, *model_);
}

Structure cheapestStructure(const SearchJudge& judge, const Design& base, int bits, double harm, const Job& job) {
    const Model& model = judge.searched().model();
    std::vector<EffectiveSetting> settings = judge.searched().plan(base)->settings;
    std::erase_if(settings,
                  [&](const EffectiveSetting& setting) { return alternativesTo(setting, model, base).empty(); });
    const auto costOf = [&](const Structure& structure) {
        try {
            return costAtHarm(judge, UniformFits(judge, judge.searched(), base, structure, job), bits, harm);
        } catch (const Error&) {
            return HUGE_VAL;
        }
    };
    Structure best;
    double least = settings.empty() ? 0 : costOf(best);
    for (const Dial& dial : dialsOf(settings, mostStructureDials)) {
        std::map<std::string, Structure> changes;
        for (const EffectiveSetting& setting : settings) {
            if (setting.knob == dial.knob && std::ranges::count(dial.layers, setting.layer) > 0) {
                for (const std::string& word : alternativesTo(setting, model, base)) {
                    const Design::Key key{Scope::layer(model.layers[setting.layer].name), setting.knob};
                    changes.try_emplace(word, best).first->second[key] = word;
                }
            }
        }
        for (const auto& [word, structure] : changes) {
            if (const double cost = costOf(structure); cost < least) {
                least = cost;
                best = structure;
            }
        }
    }
    return best;
}

Notices structureNotices(const Evaluator& evaluator, const Design& base, const Design& design) {
    std::vector<std::string> folded;
    Notices notices;
    const std::shared_ptr<const Plan> plan = evaluator.plan(design);
    for (const EffectiveSetting& setting : plan->settings) {
        const Layer& layer = evaluator.model().layers[setting.layer];
        if (base.resolve(layer, setting.knob).value == setting.value) {
            continue;
        }
        if (setting.value == Setting("skip")) {
            notices.push_back(
                fmt::format("the softmax in layer {} is dropped, so the outputs are logits; to keep it, lock "
                            "its form",
                            layer.name));
        } else if (setting.knob == knobs::fold && setting.value != Setting("no")) {
            folded.push_back(layer.name);
        }
    }
    if (!folded.empty()) {
        notices.push_back("folded into a neighbour's weights: " + firstFewOf(folded));
    }
    return notices;
}

} // namespace lutra
