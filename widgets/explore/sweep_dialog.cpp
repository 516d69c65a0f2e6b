#include "widgets/explore/sweep_dialog.hpp"

#include "widgets/explore/slurm_form.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolButton>

#include <algorithm>
#include <set>

namespace lutra {
namespace {

QComboBox* makeBox(const char* name, const QString& accessibleName, int letters) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(accessibleName);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(letters);
    box->setMaxVisibleItems(24);
    return box;
}

} // namespace

/// One setting, where it applies, and its values.
class SweepDialog::AxisRow : public QWidget {
public:
    AxisRow(SweepDialog& dialog, const std::string& knob)
        : knob_(makeBox("knob", SweepDialog::tr("Setting"), 18)),
          scope_(makeBox("scope", SweepDialog::tr("Layers"), 18)), values_(new QLineEdit) {
        for (const AxisChoice& choice : choices_) {
            knob_->addItem(toQString(choice.label), toQString(choice.knob));
            knob_->setItemData(knob_->count() - 1, plainToolTip(toQString(choice.help)), Qt::ToolTipRole);
        }
        knob_->setCurrentIndex(knob_->findData(toQString(knob)));
        values_->setObjectName("values");
        values_->setAccessibleName(SweepDialog::tr("Values"));
        auto* remove = new QToolButton;
        remove->setObjectName("removeAxis");
        remove->setIcon(icon("close"));
        remove->setToolTip(SweepDialog::tr("Do not vary this"));
        remove->setAutoRaise(true);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(0, 0, 0, 0);
        row->addWidget(knob_);
        row->addWidget(plainLabel(SweepDialog::tr("of")));
        row->addWidget(scope_);
        row->addWidget(values_, 1);
        row->addWidget(remove);
        offerScopes(*dialog.model_, dialog.selection_);
        followKnob();

        connect(knob_, &QComboBox::currentIndexChanged, this, [this, &dialog] {
            followKnob();
            dialog.check();
        });
        connect(scope_, &QComboBox::currentIndexChanged, &dialog, &SweepDialog::check);
        connect(values_, &QLineEdit::textChanged, &dialog, &SweepDialog::check);
        connect(remove, &QToolButton::clicked, this, [this, &dialog] {
            dialog.rows_.removeOne(this);
            hide();
            deleteLater();
            dialog.check();
        });
    }

    const AxisChoice& choice() const { return choices_[knob_->currentIndex()]; }

    SweepAxis axis() const {
        return {scopes_[scope_->currentIndex()], choice().knob,
                parseAxisValues(choice().knob, values_->text().toStdString())};
    }

    /// The layers that were chosen stay chosen, even if they are no longer the selected ones.
    void offerScopes(const Model& model, const std::vector<LayerId>& selection) {
        const QSignalBlocker quiet(scope_);
        const std::vector<Scope> chosen = scopes_.empty() ? std::vector<Scope>() : scopes_[scope_->currentIndex()];
        scopes_.clear();
        scope_->clear();
        offer(SweepDialog::tr("the whole model"), {});
        std::vector<Scope> selected;
        for (const LayerId layer : selection) {
            selected.push_back(Scope::layer(model.layers[layer].name));
        }
        if (!selected.empty()) {
            offer(SweepDialog::tr("selected: %1").arg(namesOf(selected)), selected);
        }
        std::set<std::string> kinds;
        for (const Layer& layer : model.layers) {
            if (kinds.insert(layer.kind).second) {
                offer(SweepDialog::tr("every %1").arg(toQString(layer.kind)), {Scope::kind(layer.kind)});
            }
        }
        for (const Layer& layer : model.layers) {
            offer(toQString(layer.name), {Scope::layer(layer.name)});
        }
        if (std::find(scopes_.begin(), scopes_.end(), chosen) == scopes_.end()) {
            offer(namesOf(chosen), chosen);
        }
        scope_->setCurrentIndex(static_cast<int>(std::find(scopes_.begin(), scopes_.end(), chosen) - scopes_.begin()));
    }

private:
    static QString namesOf(const std::vector<Scope>& scopes) {
        QStringList names;
        for (const Scope& scope : scopes) {
            names.append(toQString(scope.name));
        }
        return names.join(", ");
    }

    void offer(const QString& text, std::vector<Scope> scopes) {
        scopes_.push_back(std::move(scopes));
        scope_->addItem(text);
    }

    void followKnob() {
        knob_->setToolTip(plainToolTip(toQString(choice().help)));
        values_->setText(toQString(choice().example));
        scope_->setEnabled(!choice().modelWide);
        if (choice().modelWide) {
            scope_->setCurrentIndex(0);
        }
    }

    std::vector<AxisChoice> choices_ = axisChoices();
    /// One for each item of `scope_`.
    std::vector<std::vector<Scope>> scopes_;
    QComboBox* knob_;
    QComboBox* scope_;
    QLineEdit* values_;
};

SweepDialog::SweepDialog(std::shared_ptr<const Model> model, QWidget* parent)
    : QDialog(parent), model_(std::move(model)), axes_(new QVBoxLayout),
      onSlurm_(new QCheckBox(tr("Run on a S&lurm cluster"))), slurm_(new SlurmForm(SlurmForm::Purpose::Sweep)),
      forecast_(plainLabel()) {
    setWindowTitle(tr("Sweep"));
    resize(700, 460);
    auto* add = new QPushButton(tr("&Add a setting"));
    add->setObjectName("addAxis");
    add->setAutoDefault(false);
    auto* sheet = new QWidget;
    auto* sheetColumn = new QVBoxLayout(sheet);
    sheetColumn->addLayout(axes_);
    sheetColumn->addWidget(add, 0, Qt::AlignLeft);
    sheetColumn->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(sheet);
    onSlurm_->setObjectName("onSlurm");
    forecast_->setObjectName("forecast");
    forecast_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    start_ = buttons->addButton(tr("&Start"), QDialogButtonBox::AcceptRole);
    start_->setObjectName("startSweep");

    auto* column = new QVBoxLayout(this);
    column->addWidget(hintLabel(tr("Every point starts from the current design. Values are a list (1,2,4), a range "
                                   "(4:16, or 4:16:2 in steps of 2), doublings (1:64:x2), or all.")));
    column->addWidget(scroller, 1);
    column->addLayout(makeSamplingRow());
    column->addWidget(onSlurm_);
    column->addWidget(slurm_);
    column->addWidget(forecast_);
    column->addWidget(buttons);
    start_->setDefault(true);

    connect(add, &QPushButton::clicked, this, &SweepDialog::addAnotherAxis);
    connect(onSlurm_, &QCheckBox::toggled, this, &SweepDialog::check);
    connect(slurm_, &SlurmForm::edited, this, &SweepDialog::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, slurm_, &SlurmForm::remember);
    addAxis("bits");
    addAxis(knobs::reuse);
    addAxis(knobs::strategy);
}

QBoxLayout* SweepDialog::makeSamplingRow() {
    random_ = new QCheckBox(tr("&Draw at random"));
    random_->setObjectName("random");
    connect(random_, &QCheckBox::toggled, this, &SweepDialog::check);
    auto* row = new QHBoxLayout;
    row->addWidget(random_);
    const auto addCount = [&](const char* name, int least, int most, int usual) {
        auto* box = new QSpinBox;
        box->setObjectName(name);
        box->setRange(least, most);
        box->setValue(usual);
        connect(box, &QSpinBox::valueChanged, this, &SweepDialog::check);
        row->addWidget(box);
        return box;
    };
    samples_ = addCount("samples", 1, mostSweepPoints, 100);
    samples_->setSuffix(tr(" points"));
    seed_ = addCount("seed", 0, 999999, SweepSpec().seed);
    seed_->setPrefix(tr("seed "));
    row->addStretch();
    return row;
}

void SweepDialog::setContext(const Design& base, const std::vector<LayerId>& selection, bool isDraft) {
    base_ = base;
    selection_ = selection;
    isDraft_ = isDraft;
    pace_.reset();
    for (AxisRow* row : std::as_const(rows_)) {
        row->offerScopes(*model_, selection_);
    }
    check();
}

void SweepDialog::setPace(const Pace& pace, int threads) {
    pace_ = pace;
    threads_ = threads;
    check();
}

SweepSpec SweepDialog::spec() const {
    SweepSpec spec{.base = base_, .samples = random_->isChecked() ? samples_->value() : 0, .seed = seed_->value()};
    for (const AxisRow* row : rows_) {
        spec.axes.push_back(row->axis());
    }
    checkSweep(spec);
    return spec;
}

std::optional<ClusterSettings> SweepDialog::cluster() const {
    if (!onSlurm_->isChecked()) {
        return std::nullopt;
    }
    if (isDraft_) {
        fail("save the project first, in a folder that the cluster's nodes can reach");
    }
    return slurm_->settings();
}

void SweepDialog::addAxis(const std::string& knob) {
    rows_.append(new AxisRow(*this, knob));
    axes_->addWidget(rows_.last());
    check();
}

void SweepDialog::addAnotherAxis() {
    for (const char* knob : {"bits", knobs::reuse, knobs::strategy, "rounding", knobs::tableSize}) {
        if (std::none_of(rows_.begin(), rows_.end(), [&](const AxisRow* row) { return row->choice().knob == knob; })) {
            addAxis(knob);
            return;
        }
    }
    addAxis("weight_bits");
}

void SweepDialog::check() {
    samples_->setEnabled(random_->isChecked());
    seed_->setEnabled(random_->isChecked());
    slurm_->setVisible(onSlurm_->isChecked());
    try {
        const SweepSpec sweep = spec();
        cluster();
        QString text = pointCount(sweep) == 1 ? tr("1 point") : tr("%L1 points").arg(pointCount(sweep));
        if (pace_) {
            text +=
                tr(", %1 on this machine").arg(toQString(describeDuration(expectedSeconds(sweep, *pace_, threads_))));
        }
        forecast_->setText(text);
        start_->setEnabled(true);
    } catch (const Error& error) {
        forecast_->setText(tr("Cannot start: %1").arg(toQString(error.what())));
        start_->setEnabled(false);
    }
}

} // namespace lutra
