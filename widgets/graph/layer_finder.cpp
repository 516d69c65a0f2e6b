#include "widgets/graph/layer_finder.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/theme/icons.hpp"

#include <QKeyEvent>

namespace lutra {

LayerFinder::LayerFinder(GraphView& view, QWidget* parent) : QLineEdit(parent), view_(view) {
    setPlaceholderText(tr("Find layer"));
    setAccessibleName(tr("Find layer"));
    setToolTip(tr("Part of a name or a kind. Enter goes to the next match, and Alt+Enter selects them all."));
    setClearButtonEnabled(true);
    addAction(icon("search"), LeadingPosition);
    connect(this, &QLineEdit::textChanged, this, [this] { goToMatch(0); });
}

void LayerFinder::keyPressEvent(QKeyEvent* event) {
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && event->modifiers().testFlag(Qt::AltModifier)) {
        view_.choose(matches());
    } else if (event->key() == Qt::Key_Up || (isEnter && event->modifiers().testFlag(Qt::ShiftModifier))) {
        goToMatch(index_ - 1);
    } else if (event->key() == Qt::Key_Down || isEnter) {
        goToMatch(index_ + 1);
    } else if (event->key() == Qt::Key_Escape) {
        clear();
        view_.setFocus();
    } else {
        QLineEdit::keyPressEvent(event);
    }
}

std::vector<int> LayerFinder::matches() const {
    return view_.scene().layersMatching(text().trimmed());
}

void LayerFinder::goToMatch(int index) {
    const std::vector<int> layers = matches();
    if (layers.empty()) {
        emit statusChanged(text().trimmed().isEmpty() ? QString() : tr("No match"));
        return;
    }
    const int count = sizeOf(layers);
    index_ = (index % count + count) % count;
    view_.goTo(layers[index_]);
    emit statusChanged(tr("%1 of %2").arg(index_ + 1).arg(count));
}

} // namespace lutra
