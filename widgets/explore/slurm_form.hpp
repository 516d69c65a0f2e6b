#pragma once

#include "core/explore/cluster/cluster_settings.hpp"

#include <QDialog>

class QLineEdit;
class QSpinBox;

namespace lutra {

/// What a job asks of a Slurm cluster. It starts from what the user last asked for the same purpose.
class SlurmForm : public QWidget {
    Q_OBJECT

public:
    enum class Purpose { Sweep, Synthesis };

    explicit SlurmForm(Purpose purpose, QWidget* parent = nullptr);

    /// Throws an Error that says what is wrong with a field.
    ClusterSettings settings() const;
    void remember() const;

signals:
    void edited();

private:
    QString keyOf(const QWidget& field) const;

    Purpose purpose_;
    QLineEdit* partition_ = nullptr;
    QLineEdit* time_ = nullptr;
    QLineEdit* memory_ = nullptr;
    QLineEdit* options_ = nullptr;
    QLineEdit* program_ = nullptr;
    QSpinBox* cpus_ = nullptr;
    QSpinBox* atOnce_ = nullptr;
    /// One of these two is null.
    QSpinBox* tasks_ = nullptr;
    QLineEdit* tool_ = nullptr;
};

/// Asks how to synthesise some designs on Slurm.
class SynthesisDialog : public QDialog {
    Q_OBJECT

public:
    explicit SynthesisDialog(int designs, QWidget* parent = nullptr);

    /// The dialog can be accepted only while they are valid.
    ClusterSettings settings() const { return form_->settings(); }

private:
    SlurmForm* form_;
};

} // namespace lutra
