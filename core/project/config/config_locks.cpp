#include "core/project/config/config_locks.hpp"

#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"

#include <algorithm>

namespace lutra::config {
namespace {

std::string fingerprintOf(const Design::Key& key, const Setting& value) {
    constexpr std::size_t digits = 6;
    Hasher hasher;
    hasher.add(static_cast<std::uint64_t>(key.scope.level)).add(toString(key)).add(toString(value));
    return toHex(hasher.value()).substr(0, digits);
}

/// A fit gives each layer saturating types of its own, and a search keeps them so.
bool isOfFittedForm(const Design::Key& key, const Setting& value) {
    const auto* type = std::get_if<FixedType>(&value);
    return key.scope.level == Scope::Level::Layer && key.knob != knobs::precision && type != nullptr &&
           type->overflow == Overflow::Sat;
}

/// Whether the design sets every type of weights and values, and most of them as a fit does.
bool looksFitted(const Model& model, const Design& design) {
    int balance = 0;
    for (const EffectiveSetting& setting : compile(model, design).settings) {
        if (setting.dormant || setting.origin == Origin::Trained || !followsPrecision(knobOf(setting.knob))) {
            continue;
        }
        const std::optional<Design::Key> source = design.sourceOf(model.layers[setting.layer], setting.knob);
        if (source ? !isLockable(*source) : !setting.automatic) {
            return false;
        }
        if (source) {
            balance += isOfFittedForm(*source, design.entries().at(*source)) ? 1 : -1;
        }
    }
    return balance > 0;
}

template <typename IsTyped>
void lockWhere(Design& design, const IsTyped& isTyped) {
    for (const auto& [key, value] : design.entries()) {
        if (isLockable(key) && isTyped(key, value)) {
            design.lock(key.scope, key.knob);
        }
    }
}

bool listsLocks(const Sections& sections) {
    const auto lists = [](const Section& section) { return section.locked.has_value(); };
    return lists(sections.model) || std::ranges::any_of(sections.kinds, lists) ||
           std::ranges::any_of(sections.layers, lists);
}

} // namespace

std::string fingerprintsOf(const Design& design) {
    std::vector<std::string> words;
    for (const auto& [key, value] : design.entries()) {
        if (isLockable(key)) {
            words.push_back(fingerprintOf(key, value));
        }
    }
    return join(words, " ");
}

void lockHandEdits(const Sections& sections, const Model& model, Design& design) {
    if (sections.written) {
        const std::vector<std::string_view> words = split(*sections.written, ' ');
        const std::set<std::string_view> written(words.begin(), words.end());
        lockWhere(design, [&](const Design::Key& key, const Setting& value) {
            return !written.contains(fingerprintOf(key, value));
        });
    } else if (!listsLocks(sections)) {
        const bool fitted = looksFitted(model, design);
        lockWhere(design, [&](const Design::Key& key, const Setting& value) {
            const bool isType = key.knob == knobs::precision || followsPrecision(knobOf(key.knob));
            return !fitted || (isType && !isOfFittedForm(key, value));
        });
    }
}

} // namespace lutra::config
