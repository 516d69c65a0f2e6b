#pragma once

#include <QDialog>

class QLabel;
class QSpinBox;

namespace lutra {

class LayerRows;
struct FitOptions;
struct FitPreview;
struct Model;

/// Asks for the widths of a fit, and shows its changes before they apply.
class FitDialog : public QDialog {
    Q_OBJECT

public:
    explicit FitDialog(QWidget* parent = nullptr);

    FitOptions options() const;
    /// There is nothing to apply for now, for this reason.
    void setStatus(const QString& text);
    void setPreview(const Model& model, const FitPreview& preview);

signals:
    void optionsChanged();

private:
    QSpinBox* valueBits_;
    QSpinBox* weightBits_;
    QLabel* status_;
    LayerRows* changes_;
    QPushButton* apply_;
};

} // namespace lutra
