#pragma once

#include "core/explore/cluster/cluster_settings.hpp"
#include "core/explore/sweep/sweep.hpp"

#include <QDialog>

class QBoxLayout;
class QCheckBox;
class QLabel;
class QSpinBox;

namespace lutra {

class SlurmForm;

/// Asks what to vary, and says how many points that makes and how long they will take. It keeps its fields between
/// one opening and the next.
class SweepDialog : public QDialog {
    Q_OBJECT

public:
    explicit SweepDialog(std::shared_ptr<const Model> model, QWidget* parent = nullptr);

    /// `base` is the design that every point starts from. A draft cannot go to a cluster.
    void setContext(const Design& base, const std::vector<LayerId>& selection, bool isDraft);
    void setPace(const Pace& pace, int threads);

    /// Both throw an Error that says what is wrong; the dialog can be accepted only while neither does.
    SweepSpec spec() const;
    /// Nothing for this machine.
    std::optional<ClusterSettings> cluster() const;

private:
    class AxisRow;

    void addAxis(const std::string& knob);
    void addAnotherAxis();
    QBoxLayout* makeSamplingRow();
    void check();

    std::shared_ptr<const Model> model_;
    Design base_;
    std::vector<LayerId> selection_;
    bool isDraft_ = false;
    std::optional<Pace> pace_;
    int threads_ = 1;

    QList<AxisRow*> rows_;
    QBoxLayout* axes_;
    QCheckBox* random_ = nullptr;
    QSpinBox* samples_ = nullptr;
    QSpinBox* seed_ = nullptr;
    QCheckBox* onSlurm_;
    SlurmForm* slurm_;
    QLabel* forecast_;
    QPushButton* start_ = nullptr;
};

} // namespace lutra
