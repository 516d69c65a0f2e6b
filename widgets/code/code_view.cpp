#include "widgets/code/code_view.hpp"

#include "core/hardware/export/listing.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include <algorithm>
#include <utility>

namespace lutra {

CodeView::CodeView(const QList<QAction*>& commands, QWidget* parent)
    : QWidget(parent), files_(new QComboBox), search_(new QLineEdit), status_(hintLabel()), reason_(hintLabel()),
      source_(new SourceView) {
    files_->setObjectName("codeFile");
    files_->setAccessibleName(tr("File"));
    files_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    search_->setObjectName("codeSearch");
    search_->setAccessibleName(tr("Find"));
    search_->setPlaceholderText(tr("Find"));
    search_->setToolTip(tr("Enter finds the next match, and Shift+Enter the one before"));
    search_->setClearButtonEnabled(true);
    search_->setMaximumWidth(180);
    status_->setObjectName("codeStatus");
    status_->setWordWrap(false);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    reason_->setObjectName("codeReason");
    reason_->setAlignment(Qt::AlignCenter);

    auto* row = new QHBoxLayout;
    row->addWidget(files_);
    row->addWidget(search_);
    row->addWidget(status_, 1);
    for (QAction* command : commands) {
        auto* button = new QToolButton;
        button->setDefaultAction(command);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        row->addWidget(button);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addLayout(row);
    layout->addWidget(source_, 1);
    layout->addWidget(reason_, 1);

    connect(files_, &QComboBox::currentIndexChanged, this, [this] {
        revealIsDue_ = true;
        showFile();
    });
    connect(search_, &QLineEdit::textChanged, this, [this] { search(SourceView::Search::FromSelection); });
    connect(search_, &QLineEdit::returnPressed, this, [this] {
        const bool back = QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier);
        search(back ? SourceView::Search::Previous : SourceView::Search::Next);
    });
    connect(source_, &SourceView::layerClicked, this, [this](int layer) {
        // Noted first, so that the code does not scroll away from under the pointer.
        selection_ = {layer};
        source_->markLayers(selection_);
        showStatus();
        emit layerChosen(layer);
    });
    clear({});
}

void CodeView::setFirmware(std::shared_ptr<const FirmwareListing> firmware) {
    revealIsDue_ = revealIsDue_ || !firmware_;
    firmware_ = std::move(firmware);
    outdated_ = false;
    const QSignalBlocker blocker(files_);
    const QString current = files_->currentText();
    files_->clear();
    for (const Listing& file : firmware_->files) {
        files_->addItem(toQString(file.path()));
    }
    const int same = files_->findText(current);
    files_->setCurrentIndex(std::max(0, same));
    if (same < 0) {
        revealIsDue_ = true;
        turnToSelection();
    }
    showFile();
}

void CodeView::setOutdated() {
    outdated_ = true;
    reason_->setText(tr("Generating the code…"));
    source_->setOutdated(true);
    showStatus();
}

void CodeView::clear(const QString& reason) {
    firmware_.reset();
    reason_->setText(reason);
    showFile();
}

void CodeView::setSelection(const std::vector<int>& layers) {
    if (layers == selection_) {
        return;
    }
    selection_ = layers;
    source_->markLayers(selection_);
    revealIsDue_ = true;
    turnToSelection();
    showFile();
}

/// Verilog has a file for each layer, and in C++ the header and the kernels belong to none.
void CodeView::turnToSelection() {
    if (!firmware_ || selection_.empty()) {
        return;
    }
    const auto holdsSelection = [&](const Listing& file) {
        return std::ranges::any_of(selection_, [&](int layer) { return file.sectionOf(layer) != nullptr; });
    };
    if (!holdsSelection(firmware_->files[files_->currentIndex()])) {
        const auto found = std::ranges::find_if(firmware_->files, holdsSelection);
        files_->setCurrentIndex(found == firmware_->files.end() ? 0
                                                                : static_cast<int>(found - firmware_->files.begin()));
    }
}

void CodeView::showFile() {
    const Listing* file = firmware_ ? &firmware_->files[files_->currentIndex()] : nullptr;
    files_->setEnabled(file != nullptr);
    search_->setEnabled(file != nullptr);
    reason_->setVisible(file == nullptr);
    source_->setVisible(file != nullptr);
    if (file != source_->listing()) {
        source_->setListing(file != nullptr ? std::shared_ptr<const Listing>(firmware_, file) : nullptr);
    }
    source_->setOutdated(outdated_);
    if (file != nullptr && isVisible() && std::exchange(revealIsDue_, false)) {
        layout()->activate();
        source_->revealMarked();
    }
    showStatus();
}

void CodeView::showStatus() {
    if (!firmware_ || outdated_) {
        status_->setText(firmware_ ? tr("Generating the code…") : QString());
        return;
    }
    const QString unit = firmware_->files.front().isVerilog() ? tr("module") : tr("function");
    if (firmware_->isQuick) {
        status_->setText(tr("A first version. The search for smaller adder graphs is running…"));
    } else if (selection_.size() != 1) {
        status_->setText(tr("The top %1 is %2.").arg(unit, toQString(firmware_->top)));
    } else {
        const QString name = toQString(firmware_->layerNames.at(selection_.front()));
        const QString function = toQString(firmware_->layerFunctions.at(selection_.front()));
        status_->setText(function.isEmpty() ? tr("%1 has no %2 of its own.").arg(name, unit)
                                            : tr("%1 is the %2 %3.").arg(name, unit, function));
    }
}

void CodeView::search(SourceView::Search direction) {
    if (source_->find(search_->text(), direction)) {
        showStatus();
    } else {
        status_->setText(tr("This file has no match."));
    }
}

bool CodeView::event(QEvent* event) {
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (isKey && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Find)) {
        search_->setFocus();
        search_->selectAll();
        event->accept();
        return true;
    }
    if (event->type() == QEvent::Show) {
        showFile();
        emit shown();
    }
    return QWidget::event(event);
}

} // namespace lutra
