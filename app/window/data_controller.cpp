#include "app/window/data_controller.hpp"

#include "app/window/document.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/projects.hpp"
#include "widgets/data/data_dialog.hpp"

namespace lutra {

DataController::DataController(Shell& shell) : QObject(&shell), shell_(shell) {
    connect(&shell, &Shell::dataRequested, this, &DataController::open);
    connect(&shell.document(), &Document::changed, this, [this](const Document::Change& change) {
        if (change.project && dialog_) {
            dialog_->reject();
        }
    });
    connect(&previewer_, &JobRunner::failed, this,
            [this](const QString& message) { dialog_->showPreviewFailure(previewed_, message); });
    connect(&loader_, &JobRunner::failed, this,
            [this](const QString& message) { dialog_->showLoadFailure(tried_, message); });
}

void DataController::open(const std::vector<std::filesystem::path>& files) {
    const Document& document = shell_.document();
    if (!document.isOpen()) {
        return;
    }
    if (!dialog_) {
        dialog_ = new DataDialog(document.model(), &shell_);
        dialog_->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog_, &DataDialog::previewWanted, this, &DataController::preview);
        connect(dialog_, &DataDialog::loadWanted, this, &DataController::load);
        connect(dialog_, &QDialog::finished, this, &DataController::finish);
        // One file dropped on unlabelled data is most likely its labels; other drops start afresh.
        const std::optional<DataSource>& current = document.state().data;
        if (current && (files.empty() || (files.size() == 1 && !current->labels))) {
            dialog_->setSource(*current);
        }
        dialog_->open();
    }
    if (!files.empty()) {
        dialog_->addFiles(files);
    }
}

void DataController::preview(const ArraySource& source) {
    previewed_ = source;
    previewer_.start(
        [source, bench = shell_.document().bench()](const Job& job) {
            Preview preview;
            withDataFiles(bench, {.inputs = {source}},
                          [&](const DataSource& files) { preview = previewOf(files.inputs.front(), job); });
            return preview;
        },
        [this](Preview preview) { dialog_->showPreview(previewed_, std::move(preview)); });
}

void DataController::load(const DataSource& source) {
    tried_ = source;
    loaded_.reset();
    loader_.start(
        [source, bench = shell_.document().bench()](const Job& job) {
            LoadedData loaded;
            withDataFiles(bench, source, [&](const DataSource& files) { loaded = tryData(bench.model(), files, job); });
            loaded.source = source;
            return loaded;
        },
        [this](LoadedData loaded) {
            loaded_ = std::move(loaded);
            dialog_->showLoaded(loaded_->source, loaded_->data);
        });
}

void DataController::finish(int result) {
    previewer_.cancel();
    loader_.cancel();
    const bool accepted = result == QDialog::Accepted && loaded_ && loaded_->source == dialog_->source();
    dialog_->disconnect(this);
    dialog_.clear();
    if (accepted) {
        for (ArraySource* array : arraysOf(loaded_->source)) {
            array->path = std::filesystem::absolute(array->path);
        }
        shell_.document().attachData(loaded_->source, std::move(loaded_->data), loaded_->hash);
    }
    loaded_.reset();
}

} // namespace lutra
