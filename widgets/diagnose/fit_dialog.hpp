#pragma once

#include "core/explore/diagnosis/fit_preview.hpp"

#include <QDialog>

class QGridLayout;
class QLabel;
class QSpinBox;

namespace lutra {

class LayerRows;

/// Asks for the widths of a fit, and shows its changes before they apply.
class FitDialog : public QDialog {
    Q_OBJECT

public:
    explicit FitDialog(const FitOptions& options, QWidget* parent = nullptr);

    FitOptions options() const;
    /// The changes whose check marks the user has cleared.
    const std::set<TypeKey>& declined() const { return declined_; }
    /// There is nothing to apply for now, for this reason.
    void setStatus(const QString& text);
    void setProposal(const Model& model, const FitProposal& proposal);

signals:
    /// The options or the declined changes.
    void optionsChanged();

private:
    void showChanges(const Model& model, const FitProposal& proposal);
    void showOutcome(const FitProposal& proposal);

    /// One for each row.
    std::vector<TypeKey> keys_;
    std::set<TypeKey> declined_;
    QSpinBox* valueBits_;
    QSpinBox* weightBits_;
    QLabel* status_;
    LayerRows* changes_;
    QWidget* outcome_;
    QGridLayout* outcomeGrid_;
    QPushButton* apply_;
};

} // namespace lutra
