#pragma once

#include "core/read/data/preview.hpp"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QRadioButton;
class QSpinBox;
class QTimer;

namespace lutra {

class ArrayPicker;
class PartList;
class PreviewView;

/// Maps files to a model's inputs, labels, targets and event weights, or chooses seeded random inputs.
/// It reads nothing itself: it asks for previews and trial loads, and drops answers to questions that are outdated.
/// It can be accepted only once the source that it shows has loaded.
class DataDialog : public QDialog {
    Q_OBJECT

public:
    explicit DataDialog(const Model& model, QWidget* parent = nullptr);

    DataSource source() const;
    void setSource(const DataSource& source);
    /// Puts each file into the first row that has none. ROOT and Parquet files join the list of files instead.
    void addFiles(const std::vector<std::filesystem::path>& files);

    void showPreview(const ArraySource& source, Preview preview);
    void showPreviewFailure(const ArraySource& source, const QString& message);
    void showLoaded(const DataSource& source, const DataSet& loaded);
    void showLoadFailure(const DataSource& source, const QString& message);

signals:
    void previewWanted(const lutra::ArraySource& source);
    void loadWanted(const lutra::DataSource& source);

private:
    QWidget* makeFilesPage(const Model& model);
    QWidget* makeRandomPage();
    ArrayPicker* makePicker(const QString& role);
    void showCurrentPart();
    void onArrayEdited();
    void browseForParts();
    void turnTo(ArrayPicker* picker);
    void onEdited();
    /// A row without a file shows the first input's, which may hold its columns too.
    std::optional<ArraySource> previewed() const;
    void askForPreview();
    void ask();
    void showStatus(const QString& headline, const QColor& colour, const QString& details = {});

    std::vector<ArrayPicker*> inputs_;
    ArrayPicker* labels_ = nullptr;
    ArrayPicker* targets_ = nullptr;
    ArrayPicker* eventWeights_ = nullptr;
    /// The row whose file the preview shows.
    ArrayPicker* current_ = nullptr;
    bool isShowingPart_ = false;
    PartList* parts_;
    QRadioButton* useFiles_;
    QRadioButton* useRandom_;
    QLineEdit* classNames_;
    QComboBox* output_;
    QSpinBox* samples_;
    QSpinBox* seed_;
    PreviewView* preview_;
    QLabel* status_;
    QPlainTextEdit* details_;
    QPushButton* accept_ = nullptr;
    /// Lets the user finish typing before files are read.
    QTimer* pause_;
};

} // namespace lutra
