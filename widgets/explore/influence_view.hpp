#pragma once

#include "core/explore/results/influence.hpp"

#include <QWidget>

class QComboBox;
class QLabel;

namespace lutra {

class TextTableView;

/// Which settings mattered, for one sweep or search at a time.
class InfluenceView : public QWidget {
    Q_OBJECT

public:
    explicit InfluenceView(QWidget* parent = nullptr);

    /// The same group stays on show, if it is among them. Their table must outlive the next call.
    void setInfluences(const std::vector<SettingInfluence>& influences);

private:
    void showChosen();

    std::vector<SettingInfluence> influences_;
    QComboBox* group_;
    TextTableView* table_;
    QLabel* note_;
};

} // namespace lutra
