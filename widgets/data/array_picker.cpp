#include "widgets/data/array_picker.hpp"

#include "widgets/theme/labels.hpp"

#include <QDropEvent>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>

namespace lutra {
namespace {

QString droppedFile(const QMimeData& mime) {
    return mime.urls().size() == 1 ? mime.urls().front().toLocalFile() : QString();
}

} // namespace

ArrayPicker::ArrayPicker(const QString& role, QWidget* parent)
    : QWidget(parent), role_(role), path_(new QLineEdit), selector_(new QLineEdit) {
    path_->setObjectName("path");
    path_->setAccessibleName(tr("%1: file").arg(role));
    path_->setPlaceholderText(tr(".npy, .npz, HDF5, ROOT, Parquet, CSV or .dat"));
    selector_->setObjectName("selector");
    selector_->setAccessibleName(tr("%1: array or columns").arg(role));
    selector_->setPlaceholderText(tr("Array, tree or columns"));
    selector_->setToolTip(
        tr("An array's name, or columns such as pt,eta or 1-16. You can also pick them in the preview. In ROOT and "
           "Parquet files, pt[:4] takes four values of each list, and pt+eta+phi[:4] four objects one after another."));
    auto* button = new QPushButton(tr("Browse…"));
    button->setAccessibleName(tr("%1: browse").arg(role));
    button->setAutoDefault(false);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(path_, 4);
    layout->addWidget(button);
    layout->addWidget(selector_, 3);
    setFocusProxy(path_);
    setAcceptDrops(true);

    for (QLineEdit* edit : {path_, selector_}) {
        edit->setClearButtonEnabled(true);
        edit->setAcceptDrops(false);
        edit->installEventFilter(this);
        connect(edit, &QLineEdit::textChanged, this, &ArrayPicker::changed);
    }
    connect(button, &QPushButton::clicked, this, &ArrayPicker::browse);
}

std::optional<ArraySource> ArrayPicker::source() const {
    if (path_->text().trimmed().isEmpty()) {
        return std::nullopt;
    }
    return ArraySource{toPath(path_->text().trimmed()), selector_->text().trimmed().toStdString()};
}

void ArrayPicker::setSource(const std::optional<ArraySource>& source) {
    path_->setText(source ? pathToQString(source->path) : QString());
    selector_->setText(source ? toQString(source->selector) : QString());
}

bool ArrayPicker::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusIn) {
        emit entered();
    }
    return QWidget::eventFilter(watched, event);
}

void ArrayPicker::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!droppedFile(*event->mimeData()).isEmpty());
}

void ArrayPicker::dropEvent(QDropEvent* event) {
    choose(droppedFile(*event->mimeData()));
}

void ArrayPicker::browse() {
    choose(QFileDialog::getOpenFileName(this, role_, path_->text(), fileFilter()));
}

QString ArrayPicker::fileFilter() {
    return tr("Data (*.npy *.npz *.h5 *.hdf5 *.hdf *.root *.parquet *.pq *.csv *.tsv *.dat *.txt);;All files (*)");
}

void ArrayPicker::choose(const QString& path) {
    if (!path.isEmpty()) {
        emit entered();
        setSource(ArraySource{toPath(path)});
    }
}

} // namespace lutra
