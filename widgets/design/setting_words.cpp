#include "widgets/design/setting_words.hpp"

#include "widgets/theme/labels.hpp"

#include <QObject>

#include <algorithm>

namespace lutra {
namespace {

QString counted(int count, const QString& one, const QString& many) {
    return count == 1 ? one : many.arg(count);
}

QString placeOf(Origin origin, const Subject& subject) {
    switch (origin) {
    case Origin::Default:
        return QObject::tr("default");
    case Origin::Trained:
        return QObject::tr("trained");
    case Origin::Model:
        return QObject::tr("model");
    case Origin::Kind:
        return QObject::tr("kind");
    case Origin::Layer:
        break;
    }
    return subject.isOneLayer() ? QObject::tr("this layer") : QObject::tr("each layer");
}

QString sourceHelp(const SettingSummary& summary, const Subject& subject) {
    if (!summary.origin) {
        return QObject::tr("The layers take it from different places.");
    }
    const QString how =
        summary.fromPrecision ? QObject::tr("It follows the precision that is set") : QObject::tr("Set");
    switch (*summary.origin) {
    case Origin::Default:
        return summary.settled ? QObject::tr("Nothing is set, and the default would not hold the data, so the type is "
                                             "settled from the data.")
                               : QObject::tr("Nothing is set, so the default applies.");
    case Origin::Trained:
        return QObject::tr(
            "The model was trained with this quantiser. A type set for the layer or its kind replaces it.");
    case Origin::Model:
        return QObject::tr("%1 for the whole model.").arg(how);
    case Origin::Kind:
        return QObject::tr("%1 for all layers of this kind.").arg(how);
    case Origin::Layer:
        break;
    }
    return QObject::tr("%1 for %2.").arg(how, placeOf(Origin::Layer, subject));
}

} // namespace

bool isPicked(std::string_view knob) {
    return movesToLegalValue(knob) || knobOf(knob).form == Knob::Form::Choice;
}

std::vector<SettingChoice> choicesOf(const SettingSummary& summary) {
    const Knob& knob = knobOf(summary.knob);
    const Setting* value = summary.value();
    std::vector<SettingChoice> choices;
    if (knob.allowsAuto) {
        const bool isKnown =
            summary.mode == SettingMode::Automatic && value != nullptr && *value != Setting(Automatic());
        choices.push_back({isKnown ? QString("auto (%1)").arg(shortText(*value)) : QString("auto"), Automatic()});
    }
    for (const std::string& word : knob.choices) {
        choices.push_back({toQString(word), word});
    }
    std::map<int, bool> isLegal;
    for (const int factor : summary.partlyLegalValues) {
        isLegal[factor] = false;
    }
    for (const int factor : summary.legalValues) {
        isLegal[factor] = true;
    }
    if (const int* current = std::get_if<int>(value)) {
        isLegal[*current] = true;
    }
    for (const auto& [factor, legal] : isLegal) {
        choices.push_back({legal ? QString::number(factor) : QObject::tr("%1 or nearest").arg(factor), factor});
    }
    return choices;
}

int currentChoice(const SettingSummary& summary, const std::vector<SettingChoice>& choices) {
    const Setting automatic = Automatic();
    const Setting* value = summary.mode == SettingMode::Automatic ? &automatic : summary.value();
    const auto found = std::find_if(choices.begin(), choices.end(), [&](const SettingChoice& choice) {
        return value != nullptr && choice.value == *value;
    });
    return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

QString valueText(const SettingSummary& summary) {
    constexpr int mostSpeltOut = 256;
    const auto* list = std::get_if<ElementTypes>(summary.value());
    const bool isShown = summary.value() != nullptr && (list == nullptr || list->size() <= mostSpeltOut);
    return isShown ? toQString(toString(*summary.value())) : QString();
}

QString placeholderText(const SettingSummary& summary) {
    if (summary.value() != nullptr) {
        return shortText(*summary.value());
    }
    return summary.values.empty() ? QObject::tr("not set") : QObject::tr("mixed");
}

QString shortText(const Setting& value) {
    if (const auto* list = std::get_if<ElementTypes>(&value)) {
        return toQString(toShortString(*list));
    }
    const auto* type = std::get_if<FixedType>(&value);
    if (type == nullptr) {
        return toQString(toString(value));
    }
    QString text = toQString(toShortString(*type));
    if (type->rounding != Rounding::Trn) {
        text += ' ' + toQString(nameOf(type->rounding));
    }
    if (type->overflow != Overflow::Wrap) {
        text += ' ' + toQString(nameOf(type->overflow));
    }
    return text;
}

QString originText(const SettingSummary& summary, const Subject& subject) {
    if (summary.values.empty()) {
        return {};
    }
    if (summary.mode == SettingMode::Dormant) {
        return QObject::tr("no cast");
    }
    if (summary.settled) {
        return QObject::tr("settled from the data");
    }
    QString place = summary.origin ? placeOf(*summary.origin, subject) : QObject::tr("mixed");
    if (summary.fromPrecision && summary.origin) {
        place = QObject::tr("%1's precision").arg(place);
    }
    return summary.mode == SettingMode::Grown ? QObject::tr("grown, %1").arg(place) : place;
}

QString originHelp(const SettingSummary& summary, const Subject& subject) {
    switch (summary.mode) {
    case SettingMode::Dormant:
        return QObject::tr("Values pass by in this type. Setting one adds a cast.");
    case SettingMode::Automatic:
        return sourceHelp(summary, subject) + QObject::tr(" It is auto: Lutra works the value out.");
    case SettingMode::Grown:
        return sourceHelp(summary, subject) + QObject::tr(" It grows from the operands' types, as in hls4ml.");
    default:
        return sourceHelp(summary, subject);
    }
}

QString lockHelp(const SettingSummary& summary, const Subject& subject) {
    switch (summary.lockState) {
    case LockState::Pointless:
        return {};
    case LockState::Open:
        return QObject::tr("Fit, Sweep and Search may change this.");
    case LockState::Partly:
        return QObject::tr("Locked in some of the layers.");
    case LockState::Locked:
        break;
    }
    const Design::Key& widest = summary.locks.front();
    QString reach;
    if (widest.scope.level < subject.level) {
        reach = widest.scope.level == Scope::Level::Model ? QObject::tr(" for the whole model")
                                                          : QObject::tr(" for all layers of this kind");
    } else if (widest.knob == knobs::precision && summary.knob != knobs::precision) {
        reach = QObject::tr(" through the precision");
    }
    return QObject::tr("Locked%1: Fit, Sweep and Search leave it alone.").arg(reach);
}

QString caveatText(const SettingSummary& summary, const Subject& subject) {
    QStringList caveats;
    if (summary.mode == SettingMode::Unused) {
        caveats += QObject::tr("This has no effect in the present design.");
    }
    if (summary.exceptions > 0) {
        caveats += counted(summary.exceptions, QObject::tr("1 closer setting overrides this."),
                           QObject::tr("%1 closer settings override this."));
    }
    if (summary.trained > 0 && !summary.resettable.empty()) {
        caveats += counted(summary.trained, QObject::tr("1 trained quantiser keeps its type."),
                           QObject::tr("%1 trained quantisers keep their types."));
    }
    if (summary.moved > 0) {
        caveats += subject.isOneLayer() ? QObject::tr("The factor that is set is not legal here; this is the nearest.")
                                        : counted(summary.moved, QObject::tr("1 layer uses its nearest legal factor."),
                                                  QObject::tr("%1 layers use their nearest legal factor."));
    }
    return caveats.join(' ');
}

QString knobHelp(const std::string& knob) {
    const Knob& declared = knobOf(knob);
    QString help = toQString(declared.help);
    if (declared.form == Knob::Form::Type) {
        help += QObject::tr("\nType it as ap_fixed<12,4,AP_RND,AP_SAT>, <12,4>, u<8,0>, auto or grow.");
        help += followsPrecision(declared)
                    ? QObject::tr(" A list such as [<8,3>, none, u<4,0>] has one for each channel.")
                    : "";
    } else if (declared.form != Knob::Form::Text && !isPicked(knob)) {
        help += toQString(
            fmt::format("\nFrom {} to {}{}.", declared.least, declared.most, declared.allowsAuto ? ", or auto" : ""));
    }
    return help;
}

QString rangeText(const FixedType& type) {
    return toQString(fmt::format("{:.6g} to {:.6g}, step {:.6g}", type.lowest(), type.highest(), type.step()));
}

} // namespace lutra
