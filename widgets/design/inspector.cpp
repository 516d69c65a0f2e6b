#include "widgets/design/inspector.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/estimate/estimate.hpp"
#include "core/model/layer_facts.hpp"
#include "core/workbench/widths.hpp"
#include "widgets/design/input_manners.hpp"
#include "widgets/design/setting_row.hpp"
#include "widgets/design/type_fields.hpp"
#include "widgets/design/width_maps.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScrollArea>

#include <algorithm>

namespace lutra {
namespace {

constexpr int usualWidth = 330;
constexpr int leastWidth = 300;
constexpr int margin = 10;

enum class Section { Hardware, Types, Forms, Target };

Section sectionOf(const std::string& id) {
    const Knob& knob = knobOf(id);
    if (knob.affects == Knob::Affects::Hardware) {
        return knob.modelWide ? Section::Target : Section::Hardware;
    }
    return knob.form == Knob::Form::Type ? Section::Types : Section::Forms;
}

QString layerCount(std::size_t count) {
    return count == 1 ? Inspector::tr("1 layer") : Inspector::tr("%1 layers").arg(count);
}

QString shapesOf(const Model& model, const Layer& layer) {
    constexpr int mostShown = 6;
    QStringList inputs;
    for (const Operand& operand : layer.operands) {
        if (inputs.size() == mostShown) {
            inputs += Inspector::tr("%1 more").arg(layer.operands.size() - mostShown);
            break;
        }
        inputs += toQString(toString(model.shapeOf(operand)));
    }
    const QString output = layer.outputShapes.empty() ? QString() : toQString(toString(layer.outputShapes.front()));
    return inputs.isEmpty() ? output : inputs.join(", ") + " → " + output;
}

/// Puts the widget's inputs after `last` in the tab order, and returns the last of them.
QWidget* chainTabs(QWidget* last, const QWidget& widget) {
    for (QWidget* child : widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (qobject_cast<TypeFields*>(child) != nullptr) {
            last = chainTabs(last, *child);
        } else if ((child->focusPolicy() & Qt::TabFocus) != 0) {
            QWidget::setTabOrder(last, child);
            last = child;
        }
    }
    return last;
}

} // namespace

Inspector::Inspector(QWidget* parent)
    : QWidget(parent), title_(headingLabel()), subtitle_(hintLabel()), parameters_(hintLabel()),
      subjectList_(new QComboBox), figures_(plainLabel()), scroller_(new QScrollArea), column_(new QVBoxLayout),
      maps_(new WidthMaps) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setMinimumWidth(leastWidth);
    title_->setObjectName("title");
    subtitle_->setObjectName("subtitle");
    parameters_->setObjectName("parameters");
    parameters_->setAlignment(Qt::AlignTop);
    figures_->setObjectName("figures");
    figures_->setWordWrap(true);
    // If it grew and shrank with its figures, the fields below would jump while they are being stepped.
    figures_->setMinimumHeight(2 * fontMetrics().lineSpacing());
    figures_->setAlignment(Qt::AlignTop);
    for (QLabel* label : {title_, subtitle_, parameters_, figures_}) {
        label->setMinimumWidth(1);
    }
    subjectList_->setObjectName("subject");
    subjectList_->setAccessibleName(tr("What to edit"));
    subjectList_->setToolTip(tr("A layer's setting beats its kind's, which beats the model's"));
    subjectList_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    mindManners(subjectList_);
    connect(subjectList_, &QComboBox::currentIndexChanged, this,
            [this](int index) { setSubject(subjects_.at(index)); });

    auto* page = new QWidget;
    page->setLayout(column_);
    maps_->setParent(page);
    column_->setContentsMargins(margin, 0, margin, margin);
    for (const QString& title : {tr("Hardware"), tr("Types"), tr("Tables and forms"), tr("Target")}) {
        sectionTitles_.push_back(headingLabel(title, 1));
        sectionTitles_.back()->setParent(page);
        sectionTitles_.back()->setContentsMargins(0, 6, 0, 0);
        sectionTitles_.back()->hide();
    }
    scroller_->setWidget(page);
    scroller_->setWidgetResizable(true);
    scroller_->setFrameShape(QFrame::NoFrame);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* choice = new QHBoxLayout;
    choice->addWidget(plainLabel(tr("Edit")));
    choice->addWidget(subjectList_, 1);
    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(margin, 8, margin, 4);
    heading->setSpacing(3);
    heading->addWidget(title_);
    heading->addWidget(subtitle_);
    heading->addWidget(parameters_);
    heading->addWidget(figures_);
    heading->addLayout(choice);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(heading);
    layout->addWidget(scroller_, 1);
    listSubjects();
}

QSize Inspector::sizeHint() const {
    const QLayoutItem* heading = layout()->itemAt(0);
    return {usualWidth, heading->sizeHint().height() + column_->sizeHint().height()};
}

void Inspector::setSheet(std::shared_ptr<const SettingSheet> sheet) {
    const bool isSameModel = sheet && sheet_ && &sheet->model() == &sheet_->model();
    sheet_ = std::move(sheet);
    if (isSameModel) {
        showRows();
        return;
    }
    selection_.clear();
    estimate_.reset();
    widths_.reset();
    arrangeRows({});
    listSubjects();
}

void Inspector::setSelection(const std::vector<LayerId>& layers) {
    if (sheet_ && layers != selection_) {
        selection_ = layers;
        listSubjects();
    }
}

void Inspector::setEstimate(std::shared_ptr<const Estimate> estimate, bool isCurrent) {
    estimate_ = std::move(estimate);
    isEstimateCurrent_ = isCurrent;
    showEstimate();
}

void Inspector::setWidths(std::shared_ptr<const LayerWidths> widths) {
    widths_ = std::move(widths);
    showWidths();
}

void Inspector::setTypeDecorator(TypeDecorator decorator) {
    decorator_ = std::move(decorator);
    decorated_.clear();
    showRows();
}

void Inspector::listSubjects() {
    const QSignalBlocker quiet(subjectList_);
    subjectList_->clear();
    subjects_.clear();
    const auto add = [this](const Subject& subject, const QString& label) {
        if (std::find(subjects_.begin(), subjects_.end(), subject) == subjects_.end()) {
            subjects_.push_back(subject);
            subjectList_->addItem(label);
        }
    };
    const Subject selected = Subject::of(selection_);
    if (!selection_.empty()) {
        add(selected, selected.isOneLayer() ? tr("This layer") : tr("The selected layers"));
    } else {
        add({}, tr("The whole model"));
    }
    for (const LayerId layer : sheet_ ? sheet_->layersOf(selected) : std::vector<LayerId>()) {
        const std::string& kind = sheet_->model().layers[layer].kind;
        add(Subject::ofKind(kind), tr("All %1 layers").arg(toQString(kind)));
    }
    add({}, tr("The whole model"));
    subjectList_->setEnabled(sheet_ != nullptr);
    setSubject(selected);
}

void Inspector::setSubject(const Subject& subject) {
    subject_ = subject;
    showHeading();
    showEstimate();
    showWidths();
    showRows();
}

void Inspector::showHeading() {
    QString title = tr("No model");
    QString subtitle;
    if (sheet_ && subject_.isOneLayer()) {
        const Layer& layer = sheet_->model().layers[subject_.layers.front()];
        title = toQString(layer.name);
        subtitle = toQString(layer.kind) + "  " + shapesOf(sheet_->model(), layer);
        const LayerAttributes attributes = attributesOf(layer);
        subtitle += attributes.empty() ? QString() : '\n' + toQString(toString(attributes));
        subtitle += layer.note.empty() ? QString() : '\n' + toQString(layer.note);
    } else if (sheet_ && subject_.level == Scope::Level::Layer) {
        title = layerCount(subject_.layers.size());
        subtitle = tr("A change to one field leaves each layer its others.");
    } else if (sheet_) {
        const bool isKind = subject_.level == Scope::Level::Kind;
        title = isKind ? tr("All %1 layers").arg(toQString(subject_.kind)) : tr("Whole model");
        subtitle = layerCount(sheet_->layersOf(subject_).size());
        subtitle += selection_.empty() ? tr(". Select one to edit it alone.") : QString();
    }
    title_->setText(title_->fontMetrics().elidedText(title, Qt::ElideMiddle, leastWidth - 2 * margin));
    title_->setToolTip(plainToolTip(title));
    subtitle_->setText(subtitle);
}

void Inspector::showEstimate() {
    figures_->setHidden(!sheet_ || !estimate_ || subject_.level == Scope::Level::Model);
    if (!sheet_ || !estimate_) {
        return;
    }
    const std::vector<LayerId> layers = sheet_->layersOf(subject_);
    const auto isShown = [&](LayerId layer) { return std::binary_search(layers.begin(), layers.end(), layer); };
    QStringList parts;
    Figures sum;
    for (const LayerEstimate& layer : estimate_->layers) {
        if (!isShown(layer.layer)) {
            continue;
        }
        for (const Figure figure : resourceFigures) {
            sum[figure] += layer.figures[figure];
        }
        // Layers overlap in time, so the latencies of several do not add up.
        if (layers.size() == 1) {
            parts += layer.figures.latency == 1 ? tr("1 cycle") : tr("%1 cycles").arg(layer.figures.latency);
            parts += tr("II %1").arg(layer.figures.ii);
        }
    }
    for (const Figure figure : resourceFigures) {
        if (sum[figure] > 0) {
            parts += compactNumber(static_cast<double>(sum[figure])) + ' ' + toQString(labelOf(figure));
        }
    }
    if (isShown(estimate_->limitingLayer) && estimate_->hls.total.ii > 1) {
        parts += tr("sets the design's II");
    }
    // A line breaks between figures, never within one.
    parts.replaceInStrings(" ", QString(QChar::Nbsp));
    QString basis = toQString(nameOf(estimate_->basis()));
    basis.front() = basis.front().toUpper();
    figures_->setText(parts.isEmpty() ? tr("Takes no hardware")
                                      : QStringLiteral("%1: %2").arg(basis, parts.join(", ")));
    figures_->setToolTip(plainToolTip(toQString(estimateBasis(estimate_->target))));
    figures_->setEnabled(isEstimateCurrent_);
}

void Inspector::showWidths() {
    const bool isMapped = widths_ && subject_.layers == std::vector{widths_->layer};
    maps_->setWidths(isMapped ? widths_ : nullptr);
    std::int64_t count = 0;
    for (const LayerId layer : sheet_ ? sheet_->layersOf(subject_) : std::vector<LayerId>()) {
        count += parameterCount(sheet_->model().layers[layer]);
    }
    parameters_->setText(isMapped ? toQString(widths_->parameters) : tr("%1 parameters").arg(count));
    // The share of zeros arrives later, and must not push the fields down.
    parameters_->setMinimumHeight((subject_.isOneLayer() ? 2 : 1) * fontMetrics().lineSpacing());
    parameters_->setHidden(count == 0);
}

void Inspector::showRows() {
    if (!sheet_) {
        return;
    }
    std::vector<std::string> knobs = sheet_->knobsOf(subject_);
    std::stable_sort(knobs.begin(), knobs.end(),
                     [](const std::string& a, const std::string& b) { return sectionOf(a) < sectionOf(b); });
    if (knobs != knobs_) {
        arrangeRows(knobs);
    }
    for (const auto& [knob, row] : rows_) {
        row->setSummary(sheet_->summarise(subject_, knob), subject_);
        row->setChannels(subject_.isOneLayer() ? sheet_->channelsOf(subject_.layers.front(), knob) : 0);
        expandAndDecorate(knob, *row);
    }
}

/// Rows that stay keep their widgets, and with them the focus.
void Inspector::arrangeRows(const std::vector<std::string>& knobs) {
    knobs_ = knobs;
    while (const QLayoutItem* item = column_->takeAt(0)) {
        delete item;
    }
    for (auto entry = rows_.begin(); entry != rows_.end();) {
        if (std::find(knobs.begin(), knobs.end(), entry->first) != knobs.end()) {
            ++entry;
            continue;
        }
        // The row may be the sender of the edit that removes it, and may still hold typing, which must go nowhere.
        SettingRow* row = entry->second;
        row->disconnect(this);
        row->setObjectName({});
        row->hide();
        row->deleteLater();
        decorated_.erase(entry->first);
        entry = rows_.erase(entry);
    }
    QWidget* last = subjectList_;
    for (int section = 0; section < sizeOf(sectionTitles_); ++section) {
        column_->addWidget(sectionTitles_[section]);
        bool isEmpty = true;
        for (const std::string& knob : knobs) {
            if (sectionOf(knob) == static_cast<Section>(section)) {
                SettingRow*& row = rows_[knob];
                row = row != nullptr ? row : makeRow(knob);
                column_->addWidget(row);
                row->show();
                last = chainTabs(last, *row);
                isEmpty = false;
            }
        }
        sectionTitles_[section]->setHidden(isEmpty);
    }
    column_->addWidget(maps_);
    column_->addStretch();
}

SettingRow* Inspector::makeRow(const std::string& knob) {
    auto* row = new SettingRow(knob, scroller_->widget());
    connect(row, &SettingRow::edited, this, [this, knob](const KnobEdit& change) { edit(knob, change); });
    connect(row, &SettingRow::expansionEdited, this, [this, knob, row](bool expanded) {
        expanded_[{subject_.level == Scope::Level::Model, knob}] = expanded;
        expandAndDecorate(knob, *row);
    });
    return row;
}

void Inspector::expandAndDecorate(const std::string& knob, SettingRow& row) {
    if (row.fields() == nullptr) {
        return;
    }
    const bool isModel = subject_.level == Scope::Level::Model;
    const bool isUsual = isModel ? knob == knobs::precision : knob == knobs::weight || knob == knobs::result;
    row.setExpanded(expanded_.try_emplace({isModel, knob}, isUsual).first->second);

    const bool isDecorated = decorator_ && row.isExpanded() && subject_.isOneLayer() && !actsThroughOthers(knob) &&
                             row.listedTypes() == nullptr;
    const LayerId layer = isDecorated ? subject_.layers.front() : noLayer;
    if (const auto known = decorated_.find(knob); known == decorated_.end() || known->second != layer) {
        decorated_[knob] = layer;
        const auto setType = [this, knob](const FixedType& type) { edit(knob, Setting(type)); };
        row.fields()->setDecoration(isDecorated ? decorator_(layer, knob, setType) : nullptr);
    }
}

void Inspector::edit(const std::string& knob, const KnobEdit& edit) {
    if (sheet_) {
        emit edited(editKnob(*sheet_, subject_, knob, edit));
    }
}

} // namespace lutra
