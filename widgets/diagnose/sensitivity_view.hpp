#pragma once

#include <QWidget>

#include <vector>

class QComboBox;
class QLabel;
class QPushButton;

namespace lutra {

class LayerRows;
struct Metric;
struct Model;
struct Sensitivity;

/// For each type, what one bit less costs and saves.
class SensitivityView : public QWidget {
    Q_OBJECT

public:
    explicit SensitivityView(QWidget* parent = nullptr);

    void setMetrics(const std::vector<const Metric*>& metrics, const Metric* chosen);
    /// The id of the chosen one.
    std::string metric() const;
    void setSensitivity(const Model& model, const Sensitivity& sensitivity);
    /// Empties the table, and says why.
    void setStatus(const QString& text);

signals:
    void measureRequested();
    void layerChosen(int layer);

private:
    QComboBox* metric_;
    QPushButton* measure_;
    QLabel* status_;
    LayerRows* rows_;
};

} // namespace lutra
