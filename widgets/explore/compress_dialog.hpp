#pragma once

#include "core/explore/compress/compression.hpp"

#include <QDialog>

class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace lutra {

/// Asks for the goal of a compression. It keeps its fields between one opening and the next.
class CompressDialog : public QDialog {
    Q_OBJECT

public:
    /// `metrics` are those that a compression can keep, the usual one first. `floatScores` may lack any of them.
    CompressDialog(const std::vector<const Metric*>& metrics, MetricValues floatScores, QWidget* parent = nullptr);

    /// The goal that the fields amend. The budget's field is replaced only if that goal's budget has changed.
    void setUsualGoal(const CompressionGoal& usual);
    /// Throws an Error that says what is wrong; the dialog can be accepted only while it does not.
    CompressionGoal goal() const;

private:
    struct LimitFields {
        QLineEdit* loss = nullptr;
        QComboBox* metric = nullptr;
    };

    LimitFields addLimitRow(QFormLayout& form, const QString& label, const QString& name,
                            const std::vector<const Metric*>& metrics);
    void addMethodRows(QFormLayout& form);
    void suggestLoss();
    void check();

    MetricValues floatScores_;
    CompressionGoal usual_;

    QComboBox* kind_;
    /// The second may stay empty.
    std::array<LimitFields, 2> limits_;
    QLineEdit* budget_;
    QDoubleSpinBox* effort_;
    QSpinBox* seed_;
    QSpinBox* minutes_;
    QLabel* locks_;
    QLabel* problem_;
    QPushButton* start_ = nullptr;
};

} // namespace lutra
