#include "core/read/keras/layers/layer_kind.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

std::map<std::string_view, LayerKind> kindsByName() {
    std::map<std::string_view, LayerKind> kinds;
    for (const auto family :
         {activationKinds, attentionKinds, hgqKinds, linearKinds, logicKinds, mergingKinds, normalisationKinds,
          operatorKinds, poolingKinds, recurrentKinds, reshapingKinds, splittingKinds}) {
        for (const LayerKind& kind : family()) {
            for (const std::string_view name : split(kind.classNames, ' ')) {
                kinds.emplace(name, kind);
            }
        }
    }
    return kinds;
}

} // namespace

const LayerKind* findKind(const SavedLayer& layer) {
    static const std::map<std::string_view, LayerKind> kinds = kindsByName();
    const bool wrapsFunction = layer.className == "TFOpLambda" || layer.className == "SlicingOpLambda";
    const auto found = kinds.find(wrapsFunction ? "tf." + layer.options["function"].text("") : layer.className);
    return found == kinds.end() ? nullptr : &found->second;
}

bool listsWord(std::string_view list, std::string_view word) {
    const std::vector<std::string_view> words = split(list, ' ');
    return std::ranges::find(words, word) != words.end();
}

} // namespace lutra::keras
