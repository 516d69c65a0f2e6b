#include "widgets/graph/node_card.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/model/design/effects.hpp"
#include "widgets/theme/labels.hpp"

#include <QObject>
#include <QStringList>

#include <algorithm>

namespace lutra {
namespace {

using Family = NodeCard::Family;
using Field = NodeCard::Field;
using Mark = NodeCard::Mark;

struct CardSetting : EffectiveSetting {
    std::optional<Design::Key> lock;
};
using Settings = std::vector<CardSetting>;

/// The types that a node has room for, most telling first, with their short labels.
constexpr std::array<std::pair<std::string_view, const char*>, 17> typeLabels{{{"weight", "w"},
                                                                               {"recurrent_weight", "rw"},
                                                                               {"embeddings", "w"},
                                                                               {"scale", "scale"},
                                                                               {"bias", "b"},
                                                                               {"accum", "acc"},
                                                                               {"state", "state"},
                                                                               {"result", "res"},
                                                                               {"table", "table"},
                                                                               {"exp_table", "exp"},
                                                                               {"inv_table", "inv"},
                                                                               {"inv_inp", "sum"},
                                                                               {"param", "par"},
                                                                               {"recurrent_bias", "rb"},
                                                                               {"constant", "const"},
                                                                               {"input", "in"},
                                                                               {"maximum", "max"}}};

/// The entry of typeLabels for a knob. What comes out of an input's quantiser is the layer's input.
std::string_view labelledAs(std::string_view knob) {
    return knob.starts_with("input") ? "input" : knob.substr(knob.rfind('.') + 1);
}

template <typename... Operations>
bool isAnyOf(const Layer& layer) {
    return (std::holds_alternative<Operations>(layer.operation) || ...);
}

Family familyOf(const Layer& layer) {
    using namespace layers;
    if (isAnyOf<Input>(layer)) {
        return Family::Port;
    }
    if (isAnyOf<Dense, Convolution, SeparableConvolution, Einsum, Embedding>(layer)) {
        return Family::Product;
    }
    if (isAnyOf<Recurrent, Attention, QuantisedAttention>(layer)) {
        return Family::Recurrent;
    }
    if (isAnyOf<Affine, LayerNorm>(layer)) {
        return Family::Normalisation;
    }
    if (isAnyOf<Pool, Reduction>(layer)) {
        return Family::Pooling;
    }
    if (isAnyOf<Merge, Concatenate>(layer)) {
        return Family::Merge;
    }
    if (isAnyOf<layers::Lookup, TableSoftmax>(layer)) {
        return Family::Activation;
    }
    return layer.activation.isIdentity() ? Family::Movement : Family::Activation;
}

bool multiplies(const Layer& layer) {
    using namespace layers;
    return isAnyOf<Dense, Convolution, SeparableConvolution, Einsum, Recurrent, Attention, QuantisedAttention>(layer);
}

/// Whether a layer has types besides that of its output.
bool hasInnerTypes(const Layer& layer) {
    using namespace layers;
    const auto* pool = std::get_if<Pool>(&layer.operation);
    const auto* reduction = std::get_if<Reduction>(&layer.operation);
    const bool sums =
        (pool != nullptr && pool->kind == Pool::Kind::Average) ||
        (reduction != nullptr && reduction->kind != Reduction::Kind::Max && reduction->kind != Reduction::Kind::Min);
    constexpr std::array plain{Function::Linear, Function::Relu, Function::Clamp, Function::HardSwish, Function::Abs};
    return sums || multiplies(layer) || !layer.inputQuantisers.empty() ||
           isAnyOf<Affine, LayerNorm, Embedding, layers::Lookup>(layer) ||
           std::find(plain.begin(), plain.end(), layer.activation.function) == plain.end();
}

/// Frameworks differ in which way a backward pass returns its steps.
QString stepOrderOf(const layers::Recurrent& recurrent) {
    const layers::Recurrent::Direction& first = recurrent.directions.front();
    const QString reads = recurrent.directions.size() > 1 ? QObject::tr("Reads both ways")
                          : first.readsBackwards          ? QObject::tr("Reads backwards")
                                                          : QObject::tr("Reads forwards");
    if (!recurrent.returnsSequences) {
        return QObject::tr("%1, returns its final step").arg(reads);
    }
    return first.readsBackwards == first.writesBackwards ? QObject::tr("%1, returns first step first").arg(reads)
                                                         : QObject::tr("%1, returns last step first").arg(reads);
}

QString shapeText(const Shape& shape) {
    QStringList extents;
    for (const int extent : shape) {
        extents.append(QString::number(extent));
    }
    return shape.empty() ? QObject::tr("scalar") : extents.join(u'×');
}

Mark markOf(const CardSetting* setting) {
    if (setting == nullptr || setting->origin == Origin::Default || setting->origin == Origin::Trained) {
        return Mark::None;
    }
    return setting->origin == Origin::Layer ? Mark::Own : Mark::Shared;
}

Field fieldOf(QString label, QString value, const CardSetting* setting) {
    return {std::move(label), std::move(value), markOf(setting), setting != nullptr ? setting->lock : std::nullopt};
}

const CardSetting* findIn(const Settings& settings, std::string_view knob) {
    const auto found = std::ranges::find(settings, knob, &CardSetting::knob);
    return found == settings.end() ? nullptr : &*found;
}

/// The widths of the setting's list if it has one, and else the type.
QString typeText(const CardSetting* setting, const FixedType& type) {
    const auto* list = setting != nullptr ? std::get_if<ElementTypes>(&setting->value) : nullptr;
    return toQString(list != nullptr ? toShortString(*list) : toShortString(type));
}

/// One type of each sort. Those that were set for this layer are the last to be left out.
std::vector<Field> typeFields(const Settings& settings, const CardSetting* output, int room) {
    std::vector<Field> fields;
    for (const auto& [name, label] : typeLabels) {
        const CardSetting* chosen = nullptr;
        for (const CardSetting& setting : settings) {
            if (labelledAs(setting.knob) == name && &setting != output && containerOf(setting.value) &&
                (chosen == nullptr || markOf(&setting) > markOf(chosen))) {
                chosen = &setting;
            }
        }
        if (chosen != nullptr) {
            fields.push_back(fieldOf(label, typeText(chosen, *containerOf(chosen->value)), chosen));
        }
    }
    for (int i = sizeOf(fields) - 1; i >= 0 && sizeOf(fields) > room; --i) {
        if (fields[i].mark != Mark::Own) {
            fields.erase(fields.begin() + i);
        }
    }
    fields.resize(std::min(sizeOf(fields), room));
    return fields;
}

NodeCard::Row hardwareFields(const Settings& settings) {
    const CardSetting* reuse = findIn(settings, knobs::reuse);
    const CardSetting* strategy = findIn(settings, knobs::strategy);
    if (strategy == nullptr) {
        return {};
    }
    QString name = toQString(toString(strategy->value));
    name.front() = name.front().toUpper();
    if (reuse == nullptr) {
        const CardSetting* parallel = findIn(settings, knobs::parallel);
        return parallel == nullptr
                   ? NodeCard::Row{fieldOf({}, name, strategy)}
                   : NodeCard::Row{fieldOf(QObject::tr("parallel"), toQString(toString(parallel->value)), parallel),
                                   fieldOf({}, name, strategy)};
    }
    Field factor = fieldOf(QObject::tr("reuse"), toQString(toString(reuse->value)), reuse);
    if (const CardSetting* recurrent = findIn(settings, knobs::recurrentReuse)) {
        factor.value += recurrent->value == reuse->value ? QString() : '/' + toQString(toString(recurrent->value));
        factor.mark = std::max(factor.mark, markOf(recurrent));
        factor.lock = factor.lock ? factor.lock : recurrent->lock;
    }
    if (const CardSetting* parallel = findIn(settings, knobs::parallel);
        parallel != nullptr && parallel->value != Setting(1)) {
        factor.value += " ×" + toQString(toString(parallel->value));
    }
    return {factor, fieldOf({}, name, strategy)};
}

QString originText(const CardSetting& setting) {
    switch (setting.origin) {
    case Origin::Layer:
        return QObject::tr(" (set for this layer)");
    case Origin::Kind:
        return QObject::tr(" (set for this kind of layer)");
    case Origin::Model:
        return QObject::tr(" (set for the model)");
    case Origin::Trained:
        return QObject::tr(" (trained)");
    case Origin::Default:
        break;
    }
    if (setting.settled) {
        return QObject::tr(" (settled from the data)");
    }
    return setting.automatic ? QObject::tr(" (automatic)") : QString();
}

QString detailsOf(const Model& model, const Layer& layer, const Settings& settings) {
    constexpr int mostOperands = 6;
    constexpr int mostSettings = 20;
    QStringList lines{toQString(layer.name + " · " + layer.kind)};
    const auto addList = [&](const QStringList& entries, int most) {
        lines += entries.mid(0, most);
        if (entries.size() > most) {
            lines.append(QObject::tr("and %1 more").arg(entries.size() - most));
        }
    };
    QStringList operands;
    for (const Operand& operand : layer.operands) {
        const QString source =
            operand.layer == noLayer ? QObject::tr("a constant") : toQString(model.layers[operand.layer].name);
        operands.append(QObject::tr("Reads %1: %2").arg(source, shapeText(model.shapeOf(operand))));
    }
    addList(operands, mostOperands);
    for (const Shape& shape : layer.outputShapes) {
        lines.append(QObject::tr("Gives %1").arg(shapeText(shape)));
    }
    if (!layer.note.empty()) {
        lines.append(toQString(layer.note));
    }
    QStringList values;
    for (const CardSetting& setting : settings) {
        values.append(toQString(knobLabel(setting.knob) + ": " + briefText(setting.value)) + originText(setting) +
                      (setting.lock ? QObject::tr(", locked") : QString()));
    }
    addList(values, mostSettings);
    return lines.join('\n');
}

NodeCard cardOf(const Model& model, LayerId id, const Plan* plan, const Settings& settings) {
    const Layer& layer = model.layers[id];
    NodeCard card{.name = toQString(layer.name),
                  .kind = toQString(layer.kind),
                  .family = familyOf(layer),
                  .activation = layer.activation.isIdentity() ? QString() : toQString(layer.activation.name),
                  .shape = shapeText(layer.outputShapes.front()),
                  .details = detailsOf(model, layer, settings)};
    for (const CardSetting& setting : settings) {
        card.isEdited = card.isEdited || markOf(&setting) == Mark::Own;
        card.hasLocks = card.hasLocks || (setting.lock && setting.lock->scope.level == Scope::Level::Layer);
    }
    if (layer.outputShapes.size() > 1) {
        card.shape += QStringLiteral(" +%1").arg(layer.outputShapes.size() - 1);
    }

    const CardSetting* output = nullptr;
    if (plan != nullptr && plan->program.layerOutputs[id].empty()) {
        card.output = {{}, QObject::tr("folded")};
    } else if (plan != nullptr) {
        const ValueId value = plan->program.layerOutputs[id].front().value;
        const Value& source = plan->program.values[value];
        output = source.layer == id ? findIn(settings, source.knob) : nullptr;
        card.output = fieldOf(QObject::tr("out"), typeText(output, plan->typeOf(value)), output);
    }

    const int typeRows = card.family == Family::Recurrent ? 2 : hasInnerTypes(layer) ? 1 : 0;
    card.rows.resize(typeRows);
    if (multiplies(layer)) {
        card.rows.push_back(hardwareFields(settings));
    }
    // The row of the reuse factor and the strategy has room for one more type.
    int index = 0;
    for (Field& field : typeFields(settings, output, typeRows * NodeCard::columns + (multiplies(layer) ? 1 : 0))) {
        card.rows[index++ / NodeCard::columns].push_back(std::move(field));
    }
    if (const auto* recurrent = std::get_if<layers::Recurrent>(&layer.operation)) {
        card.rows.push_back({Field{.value = stepOrderOf(*recurrent)}});
    }
    return card;
}

} // namespace

QString NodeCard::spoken() const {
    QStringList parts{name, kind, activation, shape};
    const auto add = [&](const Field& field) {
        parts.append((field.label + ' ' + field.value).trimmed() + (field.lock ? QObject::tr(" locked") : QString()));
    };
    for (const Row& row : rows) {
        std::ranges::for_each(row, add);
    }
    add(output);
    parts.removeAll(QString());
    return parts.join(QStringLiteral(", "));
}

std::vector<NodeCard> cardsOf(const Model& model, const Plan* plan, const Schedule* schedule, const Design& design) {
    std::vector<Settings> settings(model.layers.size());
    const auto gather = [&](const std::vector<EffectiveSetting>& all) {
        for (const EffectiveSetting& setting : all) {
            if (!setting.dormant) {
                settings[setting.layer].push_back({setting, lockOf(design, model, setting)});
            }
        }
    };
    if (plan != nullptr) {
        gather(plan->settings);
    }
    if (schedule != nullptr) {
        gather(schedule->settings);
    }
    std::vector<NodeCard> cards;
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        cards.push_back(cardOf(model, id, plan, settings[id]));
    }
    return cards;
}

} // namespace lutra
