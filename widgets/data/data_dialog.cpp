#include "widgets/data/data_dialog.hpp"

#include "core/base/text.hpp"
#include "core/model/model.hpp"
#include "core/read/data/several_files.hpp"
#include "widgets/data/array_picker.hpp"
#include "widgets/data/part_list.hpp"
#include "widgets/data/preview_view.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <QStackedWidget>
#include <QTimer>

#include <algorithm>
#include <limits>

namespace lutra {
namespace {

constexpr int typingPauseMs = 200;
constexpr int mostRandomSamples = 10'000'000;

} // namespace

DataDialog::DataDialog(const Model& model, QWidget* parent)
    : QDialog(parent), parts_(new PartList(this)), useFiles_(new QRadioButton(tr("From &files"))),
      useRandom_(new QRadioButton(tr("&Random inputs"))), classNames_(new QLineEdit), output_(new QComboBox(this)),
      samples_(new QSpinBox), seed_(new QSpinBox), preview_(new PreviewView), status_(plainLabel()),
      details_(new QPlainTextEdit), pause_(new QTimer(this)) {
    setWindowTitle(tr("Data"));
    resize(900, 720);
    useRandom_->setObjectName("random");
    useFiles_->setChecked(true);
    auto* modes = new QHBoxLayout;
    modes->addWidget(useFiles_);
    modes->addWidget(useRandom_);
    modes->addStretch();
    auto* add = new QPushButton(tr("&Add files…"));
    add->setToolTip(tr("Add the samples of further files, such as signals beside the background. Each file can have a "
                       "label and a weight."));
    add->setAutoDefault(false);
    connect(add, &QPushButton::clicked, this, &DataDialog::browseForParts);
    modes->addWidget(add);
    auto* pages = new QStackedWidget;
    pages->addWidget(makeFilesPage(model));
    pages->addWidget(makeRandomPage());

    status_->setObjectName("status");
    status_->setWordWrap(true);
    details_->setAccessibleName(tr("Messages"));
    details_->setReadOnly(true);
    details_->setFixedHeight(5 * fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    accept_ = buttons->button(QDialogButtonBox::Ok);
    accept_->setText(tr("&Use this data"));

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(modes);
    layout->addWidget(pages, 1);
    layout->addWidget(status_);
    layout->addWidget(details_);
    layout->addWidget(buttons);

    pause_->setSingleShot(true);
    pause_->setInterval(typingPauseMs);
    connect(pause_, &QTimer::timeout, this, &DataDialog::ask);
    connect(useRandom_, &QRadioButton::toggled, this, [this, pages](bool random) {
        pages->setCurrentIndex(random ? 1 : 0);
        onEdited();
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    current_ = inputs_.front();
    current_->setFocus();
    onArrayEdited();
    pause_->stop();
    ask();
}

QWidget* DataDialog::makeFilesPage(const Model& model) {
    auto* form = new QFormLayout;
    for (const LayerId id : model.inputs) {
        const Layer& layer = model.layers[id];
        const QString name =
            model.inputs.size() == 1 ? tr("Input") : tr("Input %1").arg(toQString(excerpt(layer.name)));
        inputs_.push_back(makePicker(name));
        form->addRow(plainLabel(name + ' ' + toQString(toString(layer.outputShapes.front()))), inputs_.back());
    }
    labels_ = makePicker(tr("Labels"));
    labels_->setToolTip(tr("Optional: one-hot rows, class indices, class names or regression targets. "
                           "They may be a column of the input's file."));
    form->addRow(tr("&Labels"), labels_);
    targets_ = makePicker(tr("Targets"));
    targets_->setToolTip(tr("Optional: what the output should be, for regression or anomaly detection."));
    form->addRow(tr("&Targets"), targets_);
    eventWeights_ = makePicker(tr("Event weights"));
    eventWeights_->setToolTip(tr("Optional: a weight for each sample, which may be negative."));
    form->addRow(tr("Event &weights"), eventWeights_);
    classNames_->setObjectName("classes");
    classNames_->setPlaceholderText(tr("Optional: in the order of the model's scores, or the background first"));
    form->addRow(tr("Class &names"), classNames_);

    output_->addItem(tr("The first that the labels fit"));
    for (const Operand& output : model.outputs) {
        output_->addItem(toQString(model.layers[output.layer].name + ' ' + toString(model.shapeOf(output))));
    }
    form->addRow(tr("Scored &output"), output_);
    form->setRowVisible(output_, model.outputs.size() > 1);

    connect(parts_, &PartList::edited, this, &DataDialog::onEdited);
    connect(parts_, &PartList::currentChanged, this, &DataDialog::showCurrentPart);
    connect(classNames_, &QLineEdit::textChanged, this, &DataDialog::onEdited);
    connect(output_, &QComboBox::currentIndexChanged, this, &DataDialog::onEdited);
    connect(preview_, &PreviewView::selectorPicked, this, [this](const std::string& selector) {
        current_->setSource(ArraySource{previewed().value_or(ArraySource()).path, selector});
    });
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->addWidget(parts_);
    layout->addLayout(form);
    layout->addWidget(preview_, 1);
    return page;
}

QWidget* DataDialog::makeRandomPage() {
    const RandomInputs defaults;
    samples_->setObjectName("samples");
    samples_->setRange(1, mostRandomSamples);
    samples_->setValue(defaults.samples);
    seed_->setRange(0, std::numeric_limits<int>::max());
    seed_->setValue(defaults.seed);
    connect(samples_, &QSpinBox::valueChanged, this, &DataDialog::onEdited);
    connect(seed_, &QSpinBox::valueChanged, this, &DataDialog::onEdited);

    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    form->setContentsMargins({});
    form->setFieldGrowthPolicy(QFormLayout::FieldsStayAtSizeHint);
    form->addRow(hintLabel(tr("Standard normal numbers show how closely fixed point follows float. Real data may reach "
                              "other ranges, so check the final design on it.")));
    form->addRow(tr("&Samples"), samples_);
    form->addRow(tr("S&eed"), seed_);
    return page;
}

ArrayPicker* DataDialog::makePicker(const QString& role) {
    auto* picker = new ArrayPicker(role);
    picker->setObjectName(role);
    connect(picker, &ArrayPicker::entered, this, [this, picker] { turnTo(picker); });
    connect(picker, &ArrayPicker::changed, this, &DataDialog::onArrayEdited);
    return picker;
}

DataSource DataDialog::source() const {
    DataSource result{.random = {samples_->value(), seed_->value()}};
    if (useRandom_->isChecked()) {
        return result;
    }
    for (const QString& name : classNames_->text().trimmed().split(',', Qt::SkipEmptyParts)) {
        result.classNames.push_back(name.trimmed().toStdString());
    }
    if (output_->currentIndex() > 0) {
        result.output = output_->currentIndex() - 1;
    }
    return withParts(result, parts_->parts());
}

void DataDialog::setSource(const DataSource& source) {
    (source.inputs.empty() ? useRandom_ : useFiles_)->setChecked(true);
    std::vector<DataSource> parts = partsOf(source);
    for (DataSource& part : parts) {
        part.inputs.resize(inputs_.size());
    }
    parts_->setParts(std::move(parts));
    classNames_->setText(toQString(join(source.classNames, ", ")));
    output_->setCurrentIndex(source.output.value_or(-1) + 1);
    samples_->setValue(source.random.samples);
    seed_->setValue(source.random.seed);
}

void DataDialog::addFiles(const std::vector<std::filesystem::path>& files) {
    useFiles_->setChecked(true);
    const auto holdsTables = [](const std::filesystem::path& file) {
        return file.extension() == ".root" || file.extension() == ".parquet";
    };
    if (std::ranges::all_of(files, holdsTables)) {
        parts_->addFiles(files);
        return;
    }
    std::vector<ArrayPicker*> pickers = inputs_;
    pickers.insert(pickers.end(), {labels_, targets_});
    auto file = files.begin();
    for (ArrayPicker* picker : pickers) {
        if (file != files.end() && !picker->source()) {
            picker->setSource(ArraySource{*file++});
        }
    }
}

void DataDialog::browseForParts() {
    std::vector<std::filesystem::path> files;
    for (const QString& name : QFileDialog::getOpenFileNames(this, tr("Add Files"), {}, ArrayPicker::fileFilter())) {
        files.push_back(toPath(name));
    }
    if (!files.empty()) {
        useFiles_->setChecked(true);
        parts_->addFiles(files);
    }
}

void DataDialog::showCurrentPart() {
    const QScopedValueRollback showing(isShowingPart_, true);
    const DataSource& part = parts_->current();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        inputs_[i]->setSource(part.inputs[i]);
    }
    labels_->setSource(part.labels);
    targets_->setSource(part.targets);
    eventWeights_->setSource(part.eventWeights);
    onEdited();
}

void DataDialog::onArrayEdited() {
    if (isShowingPart_) {
        return;
    }
    DataSource arrays;
    for (const ArrayPicker* picker : inputs_) {
        arrays.inputs.push_back(picker->source().value_or(ArraySource()));
    }
    arrays.labels = labels_->source();
    arrays.targets = targets_->source();
    arrays.eventWeights = eventWeights_->source();
    parts_->setCurrentArrays(std::move(arrays));
    onEdited();
}

void DataDialog::turnTo(ArrayPicker* picker) {
    if (picker != current_) {
        current_ = picker;
        // Until the new preview comes, a click in the old one would choose columns of the wrong file.
        preview_->setMessage(tr("Reading…"));
        askForPreview();
    }
}

void DataDialog::onEdited() {
    accept_->setEnabled(false);
    pause_->start();
}

std::optional<ArraySource> DataDialog::previewed() const {
    const std::optional<ArraySource> input = inputs_.front()->source();
    return current_->source() || !input ? current_->source() : ArraySource{input->path};
}

void DataDialog::askForPreview() {
    if (const auto file = previewed()) {
        emit previewWanted(*file);
    } else {
        preview_->setMessage(tr("%1: browse for a file, or drop one on its row.").arg(current_->role()));
    }
}

void DataDialog::ask() {
    if (useFiles_->isChecked()) {
        askForPreview();
        if (!std::all_of(inputs_.begin(), inputs_.end(), [](const ArrayPicker* row) { return row->source(); })) {
            showStatus(tr("Choose a file for each input. Labels and targets are optional."), theme::mutedText());
            return;
        }
    }
    // The messages keep their room, so that the dialog does not jump while the user types.
    const bool hadDetails = !details_->isHidden();
    showStatus(tr("Reading…"), theme::mutedText());
    details_->setVisible(hadDetails);
    emit loadWanted(source());
}

void DataDialog::showPreview(const ArraySource& source, Preview preview) {
    if (source == previewed()) {
        preview_->setPreview(current_->role(), std::move(preview));
    }
}

void DataDialog::showPreviewFailure(const ArraySource& source, const QString& message) {
    if (source == previewed()) {
        preview_->setMessage(message);
    }
}

void DataDialog::showLoaded(const DataSource& source, const DataSet& loaded) {
    if (source == this->source()) {
        showStatus(toQString(summaryOf(loaded)), theme::good(), toQString(join(loaded.notices, "\n")));
        accept_->setEnabled(true);
    }
}

void DataDialog::showLoadFailure(const DataSource& source, const QString& message) {
    if (source == this->source()) {
        showStatus(tr("This data cannot be used yet."), theme::danger(), message);
    }
}

void DataDialog::showStatus(const QString& headline, const QColor& colour, const QString& details) {
    QPalette colours = status_->palette();
    colours.setColor(QPalette::WindowText, colour);
    status_->setPalette(colours);
    status_->setText(headline);
    details_->setPlainText(details);
    details_->setHidden(details.isEmpty());
}

} // namespace lutra
